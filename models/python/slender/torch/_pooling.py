"""How a layer's outputs become a bounded number of rows. Only the rows leave the device."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from slender._arrays import exact_tensor
from slender._loading import core


@dataclass
class Rows:
    values: NDArray[Any]
    labels: Tensor | None
    dtype: torch.dtype  # that the model computed in
    pool: str | None = None
    padding: int | None = None


def flattened(states: Tensor, labels: Tensor | None, name: str) -> Rows:
    # A copy, since the next layer may work in place.
    values = exact_tensor(states, name).reshape(len(states), -1).to("cpu", copy=True)
    had_more_axes = sum(size > 1 for size in states.shape[1:]) > 1
    return Rows(values.numpy(), labels, states.dtype, "flatten" if had_more_axes else None)


def pooled(states: Tensor, real: Tensor, pool: str, labels: Tensor | None, name: str) -> Rows:
    """The engine chooses each row's tokens, as for a stored array, and PyTorch takes their mean."""
    groups = core.group_tokens(np.ascontiguousarray(real.numpy(), np.uint8), pool)
    tokens, bounds, samples = map(torch.from_numpy, groups)
    table = exact_tensor(states, name).flatten(0, 1).contiguous()
    means = F.embedding_bag(tokens.to(table.device), table, bounds[:-1].to(table.device))
    labels = None if labels is None else labels[samples]
    return Rows(means.cpu().numpy(), labels, states.dtype, pool, int((~real).sum()))


class Reservoir:
    """A uniform sample of all the rows that were added, by Vitter's algorithm R.

    Every layer draws the same numbers, and so keeps the rows of the same samples.
    """

    def __init__(self, name: str, first: Rows, capacity: int) -> None:
        self.name, self.dtype, self.pool = name, first.dtype, first.pool
        self.values = np.empty((capacity, first.values.shape[1]), first.values.dtype)
        self.labels = np.empty(capacity, np.int64)
        self.all_labelled = True
        self.padding = None if first.padding is None else 0
        self.seen = 0
        self.random = np.random.default_rng(0)

    def add(self, rows: Rows) -> None:
        capacity, width = self.values.shape
        if rows.values.shape[1] != width:
            raise ValueError(
                f"{self.name} gave {width} values for a sample, and now {rows.values.shape[1]}"
            )
        numbers = self.seen + np.arange(len(rows.values))
        places = np.where(numbers < capacity, numbers, self.random.integers(numbers + 1))
        taken = places < capacity
        self.values[places[taken]] = rows.values if taken.all() else rows.values[taken]
        if rows.labels is None:
            self.all_labelled = False
        else:
            self.labels[places[taken]] = rows.labels.numpy()[taken]
        self.seen += len(numbers)
        if self.padding is not None:
            self.padding += rows.padding or 0

    def contents(self) -> tuple[NDArray[Any], NDArray[Any] | None]:
        return self.values[: self.seen], self.labels[: self.seen] if self.all_labelled else None

    def pooling(self) -> dict[str, Any]:
        """Under the keys of `dim --json`."""
        facts = {"pool": self.pool, "padding_tokens": self.padding}
        return {key: value for key, value in facts.items() if value is not None}
