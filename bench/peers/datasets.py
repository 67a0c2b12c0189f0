"""The real data sets, read from where Slender looks for them."""

import contextlib
import gzip
import os
import tarfile
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "slender"
ROOTS = [Path(os.environ.get("SLENDER_DATA") or CACHE), CACHE, Path("/usr/share/datasets")]


def find(name: str, pattern: str) -> list[Path]:
    for root in ROOTS:
        if found := sorted((root / name).rglob(pattern)):
            return found
    raise FileNotFoundError(f"{name} was not found; set SLENDER_DATA")


def read(path: Path, skip: int) -> Tensor:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return torch.tensor(np.frombuffer(content, np.uint8, offset=skip))


def cifar_batch() -> bytes:
    with contextlib.suppress(FileNotFoundError):
        return find("cifar10", "data_batch_1.bin")[0].read_bytes()
    with tarfile.open(find("cifar10", "*.tar.gz")[0]) as archive:
        batch = archive.extractfile("cifar-10-batches-bin/data_batch_1.bin")
        return batch.read() if batch else b""


def training_samples(name: str, count: int = 10_000) -> tuple[Tensor, Tensor]:
    """Standardised images with their channels last, and labels."""
    if name == "cifar10":
        records = torch.tensor(np.frombuffer(cifar_batch(), np.uint8)).view(-1, 3073)
        pixels, labels = records[:, 1:].view(-1, 3, 32, 32).permute(0, 2, 3, 1), records[:, 0]
    else:
        pixels = read(find(name, "train-images*")[0], skip=16).view(-1, 28, 28, 1)
        labels = read(find(name, "train-labels*")[0], skip=8)
    images = pixels[:count].float().contiguous()
    deviation, mean = torch.std_mean(images, dim=(0, 1, 2))
    return images.sub_(mean).div_(deviation), labels[:count].long()
