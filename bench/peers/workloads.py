"""PyTorch's counterpart of each of slender-bench's benchmarks, chosen by the benchmark's name."""

import itertools
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import torch
from datasets import training_samples
from nets import METHODS, MODELS, autocast, erank, loss_of
from torch import Tensor
from torch.nn import functional

Function = Callable[..., Tensor]
# Queues one unit of work, each time on the next input.
Work = Callable[[], Any]


@dataclass(frozen=True)
class Setting:
    device: str
    compiled: bool
    capturable: bool
    bf16: bool

    def prepare(self, function: Function) -> Function:
        chosen = torch.compile(function) if self.compiled else function

        def in_bf16(*arguments: Tensor) -> Tensor:
            with autocast(self.device, bf16=True):
                return chosen(*arguments)

        return in_bf16 if self.bf16 else chosen

    @property
    def on_gpu(self) -> bool:
        return self.device != "cpu"

    def normal(self, *shape: int) -> Tensor:
        """Images are given with their channels last, and stay so in memory."""
        values = torch.randn(shape, device=self.device)
        return values.permute(0, 3, 1, 2) if len(shape) == 4 else values

    def rotating_inputs(self, *shape: int) -> list[Tensor]:
        """As many as Context::rotating_inputs gives Slender, in bench/harness.cpp."""
        most = 32 if self.on_gpu else 4
        count = min(max((most << 20) // math.prod(shape), 2), most)
        return [self.normal(*shape) for _ in range(count)]

    def both_passes(
        self,
        function: Function,
        inputs: list[Tensor],
        *parameters: Tensor,
        gradient_each: bool = False,
    ) -> Work:
        """`gradient_each` gives each input its own gradient from above, where Slender's has one."""
        leaves = [parameter.requires_grad_() for parameter in parameters]
        turns = itertools.cycle([x.requires_grad_() for x in inputs])
        with autocast(self.device, self.bf16):
            output = function(inputs[0], *leaves)
        count = len(inputs) if gradient_each else 1
        gradients = itertools.cycle([torch.randn_like(output) for _ in range(count)])
        prepared = self.prepare(function)

        def launch() -> Any:
            x = next(turns)
            return torch.autograd.grad(prepared(x, *leaves), [x, *leaves], next(gradients))

        return launch


def sizes(text: str) -> list[int]:
    return [int(size) for size in text.split("x")]


def step(setting: Setting, model: str, dataset: str, method_name: str) -> Work:
    """Batches are sliced from standardised data on the device, which costs nothing."""
    images, labels = (part.to(setting.device) for part in training_samples(dataset))
    method = METHODS[method_name]
    net = MODELS[model](images.shape[1], images.shape[3], 10, method.dropout).to(setting.device)
    optimizer = torch.optim.AdamW(
        net.parameters(), lr=1e-3, weight_decay=0, fused=True, capturable=setting.capturable
    )
    loss = setting.prepare(lambda x, y: loss_of(net, method, (7.5, 17), x, y))
    batches = itertools.cycle(list(zip(images.split(128), labels.split(128), strict=True))[:-1])

    def launch() -> None:
        optimizer.zero_grad()
        torch.autograd.backward(loss(*next(batches)))
        optimizer.step()

    return launch


def effective_rank(setting: Setting, shape: str) -> Work:
    """On spectra over three decades, as IDRR leaves them."""

    def batch() -> Tensor:
        left, _, right = torch.linalg.svd(setting.normal(*sizes(shape)), full_matrices=False)
        spectrum = torch.logspace(1, -2, len(right), device=setting.device)
        return torch.matmul(left * spectrum, right)

    return setting.both_passes(erank, [batch() for _ in range(16 if sizes(shape)[0] == 128 else 1)])


def conv(setting: Setting, layer: str, which: str, precision: str) -> Work:
    side, inputs, outputs = sizes(layer)
    shapes = [(128, side, side, inputs), (outputs, 3, 3, inputs), (128, side, side, outputs)]
    dtype = torch.bfloat16 if precision == "bf16" else torch.float32
    turns = 8 if setting.on_gpu else 2
    operands = itertools.cycle(
        [[setting.normal(*shape).to(dtype) for shape in shapes] for _ in range(turns)]
    )
    wanted = [which == "input", which == "weight", False]
    options = (None, [1, 1], [1, 1], [1, 1], False, [0, 0], 1, wanted)
    # Slender writes each turn's result to a place of its own; a freed one would stay in L2.
    results: deque[Any] = deque(maxlen=turns - 1 if setting.on_gpu else 0)

    def launch() -> None:
        x, weight, dy = next(operands)
        with torch.backends.cudnn.flags(True, benchmark=True, allow_tf32=precision == "tf32"):
            if which == "forward":
                results.append(functional.conv2d(x, weight, padding=1))
            else:
                results.append(torch.ops.aten.convolution_backward(dy, x, weight, *options))

    return launch


def normalised(x: Tensor, gammas: Tensor, betas: Tensor) -> Tensor:
    return functional.batch_norm(x, None, None, gammas, betas, training=True).relu_()


def batchnorm(setting: Setting, shape: str) -> Work:
    scaling = (setting.normal(sizes(shape)[-1]) for _ in range(2))
    inputs = setting.rotating_inputs(*sizes(shape))
    return setting.both_passes(normalised, inputs, *scaling, gradient_each=True)


def block(setting: Setting, layer: str) -> Work:
    def forward(x: Tensor, weight: Tensor, gammas: Tensor, betas: Tensor) -> Tensor:
        convolved = functional.conv2d(x, weight, padding=1)
        return functional.max_pool2d(normalised(convolved, gammas, betas), 2)

    side, inputs, outputs = sizes(layer)
    parameters = [setting.normal(outputs, 3, 3, inputs), *map(setting.normal, [outputs] * 2)]
    images = setting.rotating_inputs(128, side, side, inputs)
    return setting.both_passes(forward, images, *parameters)


def dropout(setting: Setting, shape: str) -> Work:
    inputs = setting.rotating_inputs(*sizes(shape))
    return setting.both_passes(lambda x: functional.dropout(x, 0.25), inputs, gradient_each=True)


def pooling(setting: Setting, shape: str) -> Work:
    inputs = setting.rotating_inputs(*sizes(shape))
    return setting.both_passes(lambda x: functional.max_pool2d(x, 2), inputs)


def cross_entropy(setting: Setting, shape: str) -> Work:
    labels = torch.full(sizes(shape)[:1], 3, device=setting.device)
    inputs = setting.rotating_inputs(*sizes(shape))
    return setting.both_passes(lambda x: functional.cross_entropy(x, labels), inputs)


def matmul(setting: Setting, shape: str, precision: str) -> Work:
    setting = replace(setting, bf16=precision == "bf16")
    rows, inputs, outputs = sizes(shape)
    weight = setting.normal(outputs, inputs)
    return setting.both_passes(functional.linear, setting.rotating_inputs(rows, inputs), weight)


def adamw(setting: Setting, count: str) -> Work:
    parameters = setting.normal(int(count)).requires_grad_()
    gradients = setting.rotating_inputs(int(count))
    turns = itertools.cycle(gradients)
    optimizer = torch.optim.AdamW([parameters], fused=True, capturable=setting.capturable)

    def launch() -> None:
        parameters.grad = next(turns)
        optimizer.step()

    return launch


def copy(setting: Setting, shape: str) -> Work:
    """The gradient is copied too, as it is for any op that needs it contiguous."""
    inputs = setting.rotating_inputs(math.prod(sizes(shape)))
    turns = itertools.cycle(x.view(sizes(shape)) for x in inputs)

    def launch() -> Tensor:
        return next(turns).transpose(1, 2).contiguous().transpose(1, 2).contiguous()

    return launch


def softmax(setting: Setting, shape: str) -> Work:
    inputs = setting.rotating_inputs(*sizes(shape))
    return setting.both_passes(lambda x: x.softmax(1), inputs, gradient_each=True)


def row_sums(setting: Setting, shape: str) -> Work:
    """The gradient is written out, as it is for any op that needs it contiguous."""
    inputs = setting.rotating_inputs(*sizes(shape))
    passes = setting.both_passes(lambda x: x.sum(1), inputs, gradient_each=True)
    return lambda: passes()[0].contiguous()


def gelu(setting: Setting, shape: str) -> Work:
    inputs = setting.rotating_inputs(*sizes(shape))
    return setting.both_passes(functional.gelu, inputs, gradient_each=True)


def layernorm(setting: Setting, shape: str) -> Work:
    def forward(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return functional.layer_norm(x, weight.shape, weight, bias)

    scaling = (setting.normal(sizes(shape)[-1]) for _ in range(2))
    inputs = setting.rotating_inputs(*sizes(shape))
    return setting.both_passes(forward, inputs, *scaling, gradient_each=True)


def embedding(setting: Setting, shape: str) -> Work:
    entries, width, count = sizes(shape)
    indices = torch.randint(entries, [count], device=setting.device)
    tables = [setting.normal(entries, width)]
    return setting.both_passes(lambda table: functional.embedding(indices, table), tables)


def attention(setting: Setting, shape: str) -> Work:
    q, k, v = (torch.randn(sizes(shape), device=setting.device) for _ in range(3))
    return setting.both_passes(functional.scaled_dot_product_attention, [q], k, v)


WORKLOADS: dict[str, Callable[..., Work]] = {
    "erank": effective_rank,
    "step": step,
    "conv": conv,
    "batchnorm": batchnorm,
    "block": block,
    "dropout": dropout,
    "pooling": pooling,
    "cross_entropy": cross_entropy,
    "matmul": matmul,
    "adamw": adamw,
    "copy": copy,
    "softmax": softmax,
    "sum": row_sums,
    "gelu": gelu,
    "layernorm": layernorm,
    "embedding": embedding,
    "attention": attention,
}
# Each of these spends its time in one call into a library, which leaves a compiler nothing to fuse.
NOTHING_TO_COMPILE = {"conv", "matmul", "adamw", "copy", "attention", "erank"}
# Autocast changes only products. A `conv` or a `matmul` has its precision in its name.
AUTOCAST_APPLIES = {"step", "block", "attention"}
