"""Puts any array into the layout that the kernels take, with no copy if it has that already."""

import functools
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slender._cards import may_use, pytorchs_allocator
from slender._loading import core

ALIGNMENT = 16
LARGEST = 1e30
DLPACK_CPU = 1
DLPACK_CUDA = 2
CUDA_DEFAULT_STREAM = 1  # as both DLPack and the CUDA runtime number it


def is_tensor(x: Any) -> bool:
    return "torch" in sys.modules and isinstance(x, sys.modules["torch"].Tensor)


def is_on_a_card(x: Any) -> bool:
    if is_tensor(x):
        return bool(x.is_cuda)
    return hasattr(x, "__dlpack_device__") and x.__dlpack_device__()[0] == DLPACK_CUDA


def card_of(x: Any) -> int:
    return int(x.device.index if is_tensor(x) else x.__dlpack_device__()[1])


@dataclass
class HostCopy:
    """Asks an array on a card for a copy on the host, which NumPy itself does only from 2.1."""

    on_card: Any

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_CPU, 0

    def __dlpack__(self, **options: Any) -> Any:
        return self.on_card.__dlpack__(**options | {"dl_device": self.__dlpack_device__()})


def storage_of(dtype: Any) -> str:
    """How finely the values were rounded, which tells repeated rows from near ones."""
    name = str(dtype).removeprefix("torch.") if not isinstance(dtype, np.dtype) else dtype.name
    if name.startswith(("int", "uint", "bool")):
        return "integers"
    return name if name in ("float16", "bfloat16", "float32") else "float64"


def exact_tensor(x: Any, name: str) -> Any:
    """A dense tensor as float32 or float64, whichever holds its values."""
    torch = sys.modules["torch"]
    if x.is_nested or x.layout != torch.strided:
        raise TypeError(f"{name} is a sparse or nested tensor; make it dense first")
    if x.is_complex():
        raise ValueError(f"Complex data not supported: {name} has the type {x.dtype}")
    narrow = x.dtype == torch.float32 or x.element_size() <= 2
    return x.detach().to(torch.float32 if narrow else torch.float64).resolve_neg()


def aligned_tensor(x: Any) -> Any:
    x = x.contiguous()
    return x.clone() if x.data_ptr() % ALIGNMENT else x


def as_numpy(x: Any, name: str) -> NDArray[Any]:
    """On the host, in whatever type it has."""
    if is_tensor(x):
        known_to_numpy = not x.is_floating_point() and not x.is_sparse
        return np.asarray((x if known_to_numpy else exact_tensor(x, name)).numpy(force=True))
    if hasattr(x, "toarray") or hasattr(x, "todense"):
        raise TypeError(f"{name} is a sparse matrix, and Slender takes dense ones; use .toarray()")
    if isinstance(x, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(x), np.nan, x.data)
    if is_on_a_card(x):
        # CuPy had `get` long before DLPack could ask for a copy.
        return np.asarray(x.get()) if hasattr(x, "get") else np.from_dlpack(HostCopy(x))
    if hasattr(x, "__dlpack__") and not hasattr(x, "__array__"):
        return np.from_dlpack(x)
    if x is None or isinstance(x, str | bytes | dict) or hasattr(x, "__fspath__"):
        raise TypeError(f"{name} is a {type(x).__name__}, and not an array")
    return np.asarray(x)


def exact_type(dtype: np.dtype[Any], keep_bytes: bool) -> type:
    if keep_bytes and dtype.type in (np.uint8, np.bool_):
        return np.uint8
    narrow = dtype.type is np.float32 or dtype.itemsize <= 2
    return np.float32 if narrow else np.float64


def plain_numbers(x: Any, name: str, keep_bytes: bool = False) -> NDArray[Any]:
    """Contiguous and aligned, as float32 or float64, or as uint8 if that is allowed."""
    array = as_numpy(x, name)
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} has the type {array.dtype}")
    if array.dtype.kind in "SUMm" or array.dtype.names:
        raise ValueError(f"{name} has the type {array.dtype}, and not numbers; use a data frame")
    try:
        array = array.astype(exact_type(array.dtype, keep_bytes), order="C", copy=False)
    except ValueError as error:
        raise ValueError(f"{name} does not hold only numbers: {error}") from None
    return array.copy() if array.ctypes.data % ALIGNMENT else array


def require_rows(shape: tuple[int, ...], name: str) -> None:
    if len(shape) < 2:
        raise ValueError(
            f"{name} has the shape {shape}, and not a row for each sample. Reshape your data with "
            ".reshape(-1, 1) if it has one feature, or .reshape(1, -1) if it is one sample."
        )
    if 0 in shape:
        lacking = "sample" if shape[0] == 0 else "feature"
        raise ValueError(
            f"{name} has 0 {lacking}(s) (shape={shape}) while a minimum of 1 is required."
        )


def require_finite(values: Any, name: str) -> None:
    largest = max(abs(float(values.min())), abs(float(values.max())))
    if not largest <= LARGEST:
        usable = (abs(values) <= LARGEST).reshape(values.shape[0], -1).all(1)
        raise ValueError(
            f"{name}[{usable.tolist().index(False)}] holds a NaN, an infinity or a magnitude over "
            "the limit of 1e30"
        )
    if 0 < largest < 1 / LARGEST:
        raise ValueError(f"every magnitude in {name} is under the limit of 1e-30; scale it up")


@dataclass
class Matrix:
    """Finite values to measure, and the way to the device that will measure them."""

    values: Any  # a NumPy array, or DLPack's capsule
    rows: int
    stored_as: str
    open_device: Callable[[core.Job], core.Device]


def matrix_on_its_card(x: Any, name: str) -> Matrix:
    stored_as = storage_of(x.dtype)
    require_rows(tuple(x.shape), name)
    card = card_of(x)
    if is_tensor(x):
        torch = sys.modules["torch"]
        x = exact_tensor(x, name).contiguous()
        require_finite(x, name)
        stream = torch.cuda.current_stream(x.device).cuda_stream
        allocator = pytorchs_allocator(card, stream)
        capsule = torch.utils.dlpack.to_dlpack(x)
        return Matrix(capsule, len(x), stored_as, lambda _: core.on_stream(card, stream, allocator))

    if x.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} has the type {x.dtype}")
    wanted = exact_type(x.dtype, keep_bytes=False)
    x = (x if x.dtype == wanted else x.astype(wanted)).ravel().reshape(x.shape)
    require_finite(x, name)
    stream = CUDA_DEFAULT_STREAM
    capsule = x.__dlpack__(stream=stream)
    return Matrix(capsule, len(x), stored_as, lambda _: core.on_stream(card, stream, None))


def matrix_of(x: Any, name: str, device: str | None, threads: int | None) -> Matrix:
    if device is None and is_on_a_card(x) and may_use(card_of(x)):
        return matrix_on_its_card(x, name)
    if not is_tensor(x):
        x = as_numpy(x, name)
    values = plain_numbers(x, name)
    require_rows(values.shape, name)
    require_finite(values, name)
    opener = functools.partial(core.open_device, str(device or "cpu"), threads)
    return Matrix(values, len(values), storage_of(x.dtype), opener)
