"""PyTorch's counterpart of each of slender-bench's benchmarks, chosen by the benchmark's name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from datasets import training_samples
from nets import METHODS, MODELS, erank, loss_of
from torch import Tensor

Function = Callable[..., Tensor]


@dataclass(frozen=True)
class Setting:
    device: str
    # The identity, or torch.compile.
    prepare: Callable[[Function], Function]
    capturable: bool


def step(setting: Setting, model: str, dataset: str, method_name: str) -> Callable[[], Any]:
    """Batches are sliced from shuffled, standardised data on the device, which costs nothing."""
    images, labels = (part.to(setting.device) for part in training_samples(dataset))
    method = METHODS[method_name]
    net = MODELS[model](images.shape[1], images.shape[3], 10, method.dropout).to(setting.device)
    optimizer = torch.optim.AdamW(
        net.parameters(), lr=1e-3, weight_decay=0, fused=True, capturable=setting.capturable
    )
    loss = setting.prepare(lambda x, y: loss_of(net, method, (7.5, 17), x, y))
    batches = list(zip(images.split(128), labels.split(128), strict=True))[:-1]

    def launch() -> None:
        batches.append(batches.pop(0))
        optimizer.zero_grad()
        torch.autograd.backward(loss(*batches[0]))
        optimizer.step()

    return launch


def effective_rank(setting: Setting, shape: str, _start: str) -> Callable[[], Any]:
    """On a spectrum over three decades, as IDRR leaves it."""
    rows, columns = map(int, shape.split("x"))
    left, _, right = torch.linalg.svd(torch.randn(rows, columns), full_matrices=False)
    z = (left * torch.logspace(1, -2, len(right)) @ right).to(setting.device).requires_grad_()
    rank = setting.prepare(erank)
    return lambda: torch.autograd.grad(rank(z), z)


def conv(setting: Setting, layer: str, which: str, precision: str) -> Callable[[], Any]:
    side, inputs, outputs = map(int, layer.split("x"))
    dtype = torch.bfloat16 if precision == "bf16" else torch.float32
    x, weight, dy = (
        torch.randn(shape, device=setting.device, dtype=dtype).permute(0, 3, 1, 2)
        for shape in [(128, side, side, inputs), (outputs, 3, 3, inputs), (128, side, side, outputs)]
    )
    wanted = [which == "input", which == "weight", False]
    backward = (dy, x, weight, None, [1, 1], [1, 1], [1, 1], False, [0, 0], 1, wanted)

    def launch() -> Any:
        with torch.backends.cudnn.flags(True, benchmark=True, allow_tf32=precision == "tf32"):
            if which == "forward":
                return torch.nn.functional.conv2d(x, weight, padding=1)
            return torch.ops.aten.convolution_backward(*backward)

    return launch


WORKLOADS: dict[str, Callable[..., Callable[[], Any]]] = {
    "step": step,
    "erank": effective_rank,
    "conv": conv,
}
