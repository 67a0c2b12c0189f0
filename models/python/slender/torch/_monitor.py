"""Measures of collapse over a stream of batches. docs/collapse.md has their sources.

All of them follow from the rows' moments, which are one float64 matrix. Products are summed about
the mean. About the origin, a large mean would round away the little spread that a collapse leaves.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, distributed, nn

try:
    from torchmetrics import Metric
except ImportError:

    class Metric(nn.Module):  # type: ignore[no-redef]
        """The little of TorchMetrics that the monitor needs."""

        def __init__(self, **options: Any) -> None:
            super().__init__()

        def add_state(self, name: str, default: Tensor, dist_reduce_fx: Any) -> None:
            setattr(self, name, default)  # no buffer, since DDP would overwrite it with rank 0's

        def reset(self) -> None:
            self.moments: Tensor = torch.zeros_like(self.moments)


# The rows of the moments. Each has a value for each unit.
COUNT = 0
MEAN = 1
MAGNITUDE = 2  # the sum of the absolute values
SCATTER = 3  # from here on, width rows: the sums of the products of the distances from the mean

MEASURES = ("erank", "rankme", "alpha", "srank", "dead_share")
NOISE = 1e-14  # an eigenvalue under this share of the largest is float64's rounding
SRANK_SHARE = 0.99
ALPHA_LAST = 100


def add_rows(moments: Tensor, rows: Tensor) -> None:
    """The batch's own scatter, and the part that comes from its mean lying off the earlier one."""
    z = rows.to(torch.float64, copy=True)  # which is centred in place; autocast leaves it alone
    moments[MAGNITUDE] += torch.linalg.vector_norm(z, ord=1, dim=0)
    first = z[0].clone()
    from_first = z.sub_(first).mean(0)  # exactly 0 if the rows are equal
    centred = z.sub_(from_first)
    offset = first + from_first - moments[MEAN]
    new_share = len(z) / (moments[COUNT] + len(z))
    moments[SCATTER:].addmm_(centred.T, centred)
    moments[SCATTER:].addr_(moments[COUNT] * new_share * offset, offset)
    moments[MEAN] += new_share * offset
    moments[COUNT] += len(z)


def pooled(parts: Tensor, total: Callable[[Tensor], Tensor] = lambda stack: stack.sum(0)) -> Tensor:
    """The moments of all rows, from a stack of those of some. `total` sums over the parts."""
    counts, means = parts[:, COUNT], parts[:, MEAN]
    mean = total(counts * means) / total(counts).clamp(min=1)
    offsets = means - mean
    about_one_mean = parts.clone()
    about_one_mean[:, SCATTER:] += (counts * offsets)[:, :, None] * offsets[:, None, :]
    moments = total(about_one_mean)
    moments[MEAN] = mean
    return moments


def pooled_over_processes(moments: Tensor, group: Any) -> Tensor:
    def total(own: Tensor) -> Tensor:
        summed = own.sum(0)
        distributed.all_reduce(summed, group=group)
        return summed

    if distributed.get_backend(group) == "nccl" and not moments.is_cuda:
        moments = moments.cuda()  # as for a process that has had no rows
    return pooled(moments[None], total)


def centred_eigenvalues(moments: Tensor) -> Tensor:
    """Largest first."""
    ascending = torch.linalg.eigvalsh(moments[SCATTER:])
    return torch.where(ascending > NOISE * ascending[-1], ascending, 0).flip(0)


def uncentred_eigenvalues(moments: Tensor, centred: Tensor) -> Tensor:
    """A large mean rounds the small ones away, but each must lie between two of the centred."""
    about_origin = moments[SCATTER:].addr(moments[COUNT] * moments[MEAN], moments[MEAN])
    found = torch.linalg.eigvalsh(about_origin).flip(0)
    return found.clamp(centred, torch.cat([found[:1], centred[:-1]]))


def effective_rank(singular: Tensor) -> Tensor:
    shares = singular / singular.sum() if singular.any() else singular
    return torch.special.entr(shares).sum().exp()


def decay_exponent(eigenvalues: Tensor) -> Tensor:
    """The alpha of i^-alpha: a line in the logarithms, in which eigenvalue i weighs 1 / i."""
    last = min(ALPHA_LAST, int(eigenvalues.count_nonzero()))
    skipped = last // 10
    if last < 2:
        return eigenvalues.new_tensor(math.nan)
    places = torch.arange(skipped + 1, last + 1).to(eigenvalues)
    weights = places.reciprocal()
    x, y = places.log(), eigenvalues[skipped:last].log()
    from_mean = x - weights @ x / weights.sum()
    return -(weights * from_mean) @ y / ((weights * from_mean) @ x)


def measures_of(moments: Tensor, dead_below: float) -> dict[str, Tensor]:
    if not (moments[COUNT].all() and moments.isfinite().all()):
        return {name: moments.new_tensor(math.nan) for name in MEASURES}
    eigenvalues = centred_eigenvalues(moments)
    centred, uncentred = eigenvalues.sqrt(), uncentred_eigenvalues(moments, eigenvalues).sqrt()
    falls_short = uncentred.cumsum(0) < SRANK_SHARE * uncentred.sum()
    dead = moments[MAGNITUDE] <= dead_below * moments[MAGNITUDE].mean()
    return {
        "erank": effective_rank(centred),
        "rankme": effective_rank(uncentred),
        "alpha": decay_exponent(eigenvalues),
        "srank": falls_short.double().sum() + 1,
        "dead_share": dead.double().mean(),
    }


class RankMonitor(Metric):
    """Watches a representation for collapse. It is a TorchMetrics metric, if that is installed.

        monitor = RankMonitor(512)
        monitor.update(z)  # for each batch
        print(monitor.compute())  # of all the rows since monitor.reset()

    width: the number of units. The memory is that of width x width in float64, on z's device.
    dead_below: a unit counts as dead if its mean magnitude is at most this share of the layer's.
    sync_on_compute: whether `compute` covers the rows of every process of torch.distributed. If
        so, all of them must call it.
    process_group: those processes, if they are not all.
    """

    is_differentiable = False
    full_state_update = False
    moments: Tensor

    def __init__(
        self,
        width: int,
        *,
        dead_below: float = 0.0,
        sync_on_compute: bool = True,
        process_group: Any = None,
    ) -> None:
        # TorchMetrics would gather every process's matrix on each, where we need only their sum.
        super().__init__(sync_on_compute=False, compute_with_cache=False)
        self.width, self.dead_below = operator.index(width), dead_below
        if not (width >= 1 and dead_below >= 0):
            raise ValueError(
                f"width {width} must be positive, and dead_below {dead_below} no less than 0"
            )
        self.sums_processes, self.process_group = sync_on_compute, process_group
        empty = torch.zeros(SCATTER + width, width, dtype=torch.float64)
        self.add_state("moments", empty, dist_reduce_fx=pooled)

    def update(self, z: Tensor, mask: Tensor | None = None) -> None:
        """Adds z, which is samples x width, or samples x tokens x width with a row for each token.

        mask: the shape of z without its width, and 0 for the rows to leave out, such as padding.
        """
        self.moments = self._with_rows(self.moments, z, mask)

    def compute(self) -> dict[str, Tensor]:
        """`erank`, `rankme`, `alpha`, `srank` and `dead_share`, as scalar tensors.

        All are NaN if there have been no rows, or if one held a NaN or an infinity.
        """
        moments = self.moments
        if self.sums_processes and distributed.is_available() and distributed.is_initialized():
            moments = pooled_over_processes(moments, self.process_group)
        return measures_of(moments, self.dead_below)

    def forward(self, z: Tensor, mask: Tensor | None = None) -> dict[str, Tensor]:
        """`update`, and then the measures of this batch alone, which cost far more."""
        self.update(z, mask)
        alone = self._with_rows(torch.zeros_like(self.moments), z, mask)
        return measures_of(alone, self.dead_below)

    def extra_repr(self) -> str:
        return f"width={self.width}"

    def _with_rows(self, moments: Tensor, z: Tensor, mask: Tensor | None) -> Tensor:
        if not isinstance(z, Tensor) or z.is_complex():
            raise TypeError("z is not a tensor of real numbers")
        if z.dim() not in (2, 3) or z.shape[-1] != self.width:
            raise ValueError(
                f"z has the shape {tuple(z.shape)}, and not samples x {self.width} or samples x "
                f"tokens x {self.width}. For feature maps, use z.mean((2, 3))."
            )
        if mask is not None and mask.shape != z.shape[:-1]:
            raise ValueError(f"mask has the shape {tuple(mask.shape)}, not {tuple(z.shape[:-1])}")
        rows = z.detach().flatten(0, -2) if mask is None else z.detach()[mask != 0]
        # A copy, since what was made in inference mode cannot be changed outside it.
        moments = moments.to(z.device, copy=True)
        if len(rows) > 0:
            add_rows(moments, rows)
        return moments

    def _apply(self, change: Callable[[Tensor], Tensor], *_: Any, **__: Any) -> Any:
        """The moments move with a model, but are not rounded with it."""
        return super()._apply(lambda state: state.to(change(state).device))
