"""TwoNN of each layer on one class of photos, by torchvision and NumPy alone.

Prints docs/results/pytorch-twonn.csv. The weights are those that `./run papers` downloads.
"""

import argparse
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torchvision import datasets, models, transforms

RESNET = {name: name for name in ["maxpool", "layer1", "layer2", "layer3", "layer4", "avgpool"]}
RESNET |= {"output": "fc"}
VGG16 = {f"pool{n + 1}": f"features.{place}" for n, place in enumerate([4, 9, 16, 23, 30])}
VGG16 |= {"fc1": "classifier.1", "fc2": "classifier.4", "output": "classifier.6"}
TIMM_NAMES = {"pre_logits.fc1": "classifier.0", "pre_logits.fc2": "classifier.3"}
TIMM_NAMES |= {"head.fc": "classifier.6"}


def load(folder: Path) -> nn.Module:
    net: nn.Module = models.get_model(folder.name).eval()
    state = net.state_dict()
    for key, tensor in load_file(folder / "model.safetensors").items():
        layer, _, kind = key.rpartition(".")
        name = f"{TIMM_NAMES.get(layer, layer)}.{kind}"
        state[name] = tensor.reshape(state[name].shape)
    net.load_state_dict(state)
    return net


def twonn(rows: Tensor) -> float:
    gram = np.zeros((len(rows), len(rows)))
    for columns in rows.split(16_384, dim=1):
        wide = columns.numpy().astype(np.float64)
        gram += wide @ wide.T
    squares = gram.diagonal()[:, None] + gram.diagonal() - 2 * gram
    np.fill_diagonal(squares, np.inf)
    nearest = np.sqrt(np.sort(squares)[:, :2])
    x = np.sort(np.log(nearest[:, 1] / nearest[:, 0]))[: int(0.9 * len(rows))]
    y = -np.log(1 - np.arange(1, len(x) + 1) / len(rows))
    return float(x @ y / (x @ x))


def profile(net: nn.Module, layers: dict[str, str], photos: Tensor) -> dict[str, float]:
    kept: dict[str, list[Tensor]] = defaultdict(list, input=[photos.flatten(1)])

    def keep(name: str, _module: nn.Module, _inputs: object, output: Tensor) -> None:
        kept[name].append(output.flatten(1))

    for name, module in layers.items():
        net.get_submodule(module).register_forward_hook(partial(keep, name))
    with torch.inference_mode():
        for batch in photos.split(10):
            net(batch.contiguous(memory_format=torch.channels_last))
    return {name: twonn(torch.cat(kept.pop(name))) for name in list(kept)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder of one class")
    parser.add_argument("networks", type=Path, nargs="+", help="folders named resnetN or vgg16")
    options = parser.parse_args()
    standardise = transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    steps = [transforms.Resize(256), transforms.CenterCrop(224), transforms.ToTensor(), standardise]
    read = transforms.Compose([datasets.folder.pil_loader, *steps])
    photos = torch.stack([read(file) for file in sorted(options.photos.iterdir())])
    print("Network,Class,Layer,TwoNN")
    for folder in options.networks:
        layers = VGG16 if folder.name == "vgg16" else RESNET
        for layer, value in profile(load(folder), layers, photos).items():
            print(f"{folder.name},{options.photos.name},{layer},{value:.4f}", flush=True)


if __name__ == "__main__":
    main()
