"""Effective rank, nearest neighbours and intrinsic dimension."""

import functools
import json
import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slender import _jobs
from slender._arrays import matrix_of, plain_numbers
from slender._loading import core
from slender._tables import add_labels, as_frame, given_frame, names_of, one_for_each_row

Pool = Literal["mean", "first", "last", "tokens"]
POOLS = ("mean", "first", "last", "tokens")


class Neighbours(NamedTuple):
    """Both have the shape (rows, k), with the nearest first."""

    distances: NDArray[np.float64]
    indices: NDArray[np.int64]


class Dimension:
    """What `slender dim --json` prints, with its keys as attributes.

    `dimension` is the figure to report, and lies between `dimension_low` and `dimension_high`.
    `plateau` says whether it holds at coarser scales, and `dimension_caveat` whether it is capped
    or beyond the calibration. Whatever could not be measured is None, and `dimension_reason`,
    `reason` or `spectrum_reason` says why.
    """

    dimension: float | None
    dimension_low: float | None
    dimension_high: float | None
    plateau: bool
    dimension_scale: dict[str, Any] | None
    other_plateau: dict[str, Any] | None
    dimension_caveat: str | None
    dimension_reason: str | None
    rows: int
    columns: int
    duplicates: int
    near_copies: int
    incomplete_rows: int
    tied_share: float | None
    pool: str | None
    padding_tokens: int | None
    distances: bool
    doubt: str | None
    overlap: float | None
    within_to_between: float | None
    erank: float | None
    pc_id: int | None
    participation_ratio: float | None
    stable_rank: float | None
    rankme: float | None
    twonn: float | None
    twonn_sd: float | None
    twonn_likelihood: float | None
    mle: float | None
    reason: str | None
    spectrum_reason: str | None
    gride: list[dict[str, Any]]
    scales: list[dict[str, Any]] | None
    decimation: list[dict[str, Any]] | None
    gaussian_control: list[dict[str, Any]] | None

    def __init__(self, **measures: Any) -> None:
        vars(self).update(measures)

    def __getattr__(self, name: str) -> Any:
        """A measure that does not apply has no key in the JSON."""
        if not core.is_measure(name):
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return None

    def to_dict(self) -> dict[str, Any]:
        """The same as the program's JSON."""
        return dict(vars(self))

    def __repr__(self) -> str:
        def shown(value: Any) -> str:
            return f"{value:.4g}" if isinstance(value, float) else repr(value)

        keys = """name dimension dimension_low dimension_high plateau dimension_caveat
            dimension_reason twonn erank rows""".split()
        present = [key for key in keys if key == "dimension" or vars(self).get(key) is not None]
        fields = ", ".join(f"{key}={shown(vars(self)[key])}" for key in present)
        return f"{type(self).__name__}({fields})"


def put_on_one_scale(layers: Sequence[Dimension]) -> None:
    """Takes every layer's `dimension` at the same scale, as the program's profiles do."""
    moved = json.loads(core.on_one_scale(json.dumps([layer.to_dict() for layer in layers])))
    for layer, measures in zip(layers, moved, strict=True):
        others = {key: value for key, value in vars(layer).items() if not core.is_measure(key)}
        layer.__dict__ = others | measures


def erank(
    x: Any, *, center: bool = True, device: str | None = None, threads: int | None = None
) -> float:
    """The effective rank of x: exp of the entropy of its singular values, once it is centred.

    With `center=False` it is RankMe, which also sees a collapse towards one point.

    x has a sample in each row, and further axes are flattened. It is measured where it lies,
    unless `device` is "cpu", "cuda" or "cuda:N". For a gradient, use `slender.torch.erank`.
    """
    matrix = matrix_of(x, "x", device, threads)
    small_array = isinstance(matrix.values, np.ndarray) and matrix.values.size <= _jobs.FEW_VALUES
    return _jobs.run(
        lambda job: core.erank(matrix.values, bool(center), matrix.open_device(job), job),
        brief=small_array and device in (None, "cpu"),
    )


def neighbours(
    x: Any, k: int, *, device: str | None = None, threads: int | None = None
) -> Neighbours:
    """The exact Euclidean distances from each row of x to its k nearest others, and their indices.

    A row is not its own neighbour, and of equally distant rows the earlier comes first. The other
    arguments are as for `erank`.
    """
    k = operator.index(k)
    matrix = matrix_of(x, "x", device, threads)
    if not 1 <= k < matrix.rows:
        raise ValueError(f"k is {k}, but a row of x has from 1 to {matrix.rows - 1} neighbours")
    distances, indices = _jobs.run(
        lambda job: core.neighbours(matrix.values, k, matrix.open_device(job), job)
    )
    return Neighbours(distances, indices.astype(np.int64))


def measures_of(
    given: core.Given,
    open_device: Callable[[core.Job], core.Device],
    stored_as: str | None,
    mask: Any = None,
    **options: Any,
) -> dict[str, Any]:
    usual: dict[str, Any] = {"pool": None, "distances": False, "columns": [], "scales": False}
    settings = _jobs.as_json({**usual, **options, "stored_as": stored_as})
    text = _jobs.run(lambda job: core.dimension(given, settings, mask, open_device(job), job))
    return dict(json.loads(text))


def dimension(
    x: Any,
    labels: Any = None,
    *,
    pool: Pool | None = None,
    mask: Any = None,
    distances: bool | None = None,
    columns: Sequence[str] | str | None = None,
    scales: bool = False,
    device: str | None = None,
    threads: int | None = None,
) -> Dimension:
    """The intrinsic dimension of the rows of x, and every other measure of `slender dim`.

    x: an array with a sample in each row, or a data frame. Of a frame, text and identifiers are
        left out, and so are rows with gaps.
    labels: a class for each sample, which adds `overlap` and `within_to_between`.
    pool: how samples x tokens x width become rows. Without it, each sample is flattened.
    mask: samples x tokens, with 0 for the padding that `pool` is to pass over.
    distances: whether x holds the distances between samples. By default its values tell.
    columns: the columns of a frame to measure.
    scales: adds the slower `decimation` and `gaussian_control`.
    device, threads: as for `erank`.
    """
    if pool not in (None, *POOLS):
        raise ValueError(f"pool is one of {', '.join(POOLS)}, and not {pool!r}")
    if mask is not None and pool is None:
        raise ValueError("a mask needs `pool`, which says what to do with the other tokens")
    frame = as_frame(x)
    if frame is not None:
        given, rows, stored_as = given_frame(frame, "x"), len(frame), None
        open_device: Any = functools.partial(core.open_device, str(device or "cpu"), threads)
    elif columns is not None:
        raise ValueError("`columns` is for a data frame; of an array, pass the slice to measure")
    else:
        matrix = matrix_of(x, "x", device, threads)
        given, rows, stored_as = core.Given("x", matrix.values), matrix.rows, matrix.stored_as
        open_device = matrix.open_device
    if labels is not None:
        taken = [] if frame is None else names_of(frame)
        add_labels(given, one_for_each_row(labels, rows, "labels"), "labels", taken)

    measures = measures_of(
        given,
        open_device,
        stored_as,
        mask=None if mask is None else plain_numbers(mask, "mask"),
        pool=pool,
        distances=None if distances is None else bool(distances),
        columns=columns.split(",") if isinstance(columns, str) else as_texts(columns),
        scales=bool(scales),
    )
    found = Dimension(**measures)
    if found.doubt:
        _jobs.note(found.doubt)
    if found.pool == "flatten":
        _jobs.note("Each sample is flattened, as suits images. For tokens, give `pool`.")
    return found


def as_texts(names: Sequence[str] | None) -> list[str]:
    return [] if names is None else [str(name) for name in names]
