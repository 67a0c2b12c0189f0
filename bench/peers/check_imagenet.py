"""Compares Slender's ImageNet networks with torchvision's, and prints each largest difference.

With no ARCH=FILE, all fourteen are compared on random weights. Real weights are compared on photos.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from philox import Purpose, Sequence
from safetensors.torch import load_file
from torch import Tensor
from torchvision import datasets, models, transforms

RECORDED = Path(__file__).parents[2] / "tests/models/nets/torchvision_logits.json"
VGGS = [f"vgg{depth}{norm}" for depth in (11, 13, 16, 19) for norm in ("", "_bn")]
ARCHITECTURES = ["alexnet", *VGGS, *(f"resnet{depth}" for depth in (18, 34, 50, 101, 152))]


def both_logits(
    program: str, name: str, files: list[Path], images: Tensor
) -> tuple[Tensor, Tensor]:
    printed = subprocess.run([program, name, *files], check=True, capture_output=True).stdout
    with torch.device("meta"):
        net = models.get_model(name).eval()
    stored = {key: torch.tensor(0) for key in net.state_dict() if key.endswith("tracked")}
    net.load_state_dict(stored | load_file(files[0]), assign=True)
    with torch.no_grad():
        return torch.tensor(json.loads(printed)), net(images).flatten()


def photos(folder: Path) -> Tensor:
    standardise = transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    steps = [transforms.Resize(256), transforms.CenterCrop(224), transforms.ToTensor(), standardise]
    files = sorted(folder.iterdir())[:8]
    load = transforms.Compose([datasets.folder.pil_loader, *steps])
    return torch.stack([load(file) for file in files])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nets", nargs="*", metavar="ARCH=FILE")
    parser.add_argument("--program", default="build/bin/imagenet-logits")
    parser.add_argument("--images", type=Path, help="a folder of photos, for real weights")
    parser.add_argument("--record", action="store_true", help="rewrite the tests' logits")
    options = parser.parse_args()
    image = torch.tensor(Sequence(1, Purpose.NOISE).normal(64 * 64 * 3)).float().view(1, 64, 64, 3)
    errors, recorded = [], {}
    with tempfile.TemporaryDirectory() as folder:
        for net in options.nets or ARCHITECTURES:
            name, _, weights = net.partition("=")
            images = photos(options.images) if weights else image.permute(0, 3, 1, 2)
            np.save(f"{folder}/images.npy", images.numpy())
            files = [Path(weights), Path(folder, "images.npy")] if weights else [Path(folder, "w")]
            ours, theirs = both_logits(options.program, name, files, images)
            errors.append(
                float((ours - theirs).abs().max() / (1 if weights else theirs.abs().max()))
            )
            print(f"{name}: {errors[-1]:.1e} {'absolute' if weights else 'of the largest logit'}")
            if name in ("alexnet", "vgg11_bn", "resnet18", "resnet50"):
                recorded[name] = [float(f"{value:.7g}") for value in theirs[:8]]
    if options.record:
        RECORDED.write_text(json.dumps(recorded).replace("], ", "],\n ") + "\n")
    sys.exit(not all(error < 1e-3 for error in errors))


if __name__ == "__main__":
    main()
