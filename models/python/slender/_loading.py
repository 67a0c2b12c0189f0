"""Loads the extension module, once it is safe to."""

import ctypes
import importlib.util
import json
from pathlib import Path

BUILD: dict[str, str] = json.loads(Path(__file__).with_name("build.json").read_text())


def require_instructions() -> None:
    """Code for a newer CPU would end the interpreter."""
    if not BUILD["instructions"]:
        return
    with open("/proc/cpuinfo") as lines:
        present = next(line for line in lines if line.startswith("flags")).split()
    missing = [name for name in BUILD["instructions"].split() if name not in present]
    if missing:
        raise ImportError(
            f"this build of Slender uses {', '.join(missing)}, which this CPU lacks; build it "
            "with pip's option -Ccmake.define.SLENDER_MARCH=native"
        )


def has_nvidia_driver() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def prefer_pytorchs_nvidia_libraries() -> None:
    """A process keeps the first copy of a library, and PyTorch cannot do with an older one."""
    will_be_needed = BUILD["nvidia"] and has_nvidia_driver()
    packages = importlib.util.find_spec("nvidia") if will_be_needed else None
    for folder in (packages and packages.submodule_search_locations) or []:
        for name in BUILD["nvidia"].split():
            for library in Path(folder).glob(f"*/lib/{name}"):
                ctypes.CDLL(str(library))


require_instructions()
prefer_pytorchs_nvidia_libraries()

import slender._core as core  # noqa: E402

__all__ = ["BUILD", "core"]
