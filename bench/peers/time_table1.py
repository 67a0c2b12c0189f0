"""One epoch of each of Table 1's 28 cells, a run to a core, in exp-mlp and in PyTorch.

Each epoch ends with validation accuracy and rank, and test accuracy. Set-up is not counted.
"""

import argparse
import itertools
import json
import multiprocessing
import os
import subprocess
import tempfile
import time
from pathlib import Path

import torch
from datasets import training_samples
from nets import METHODS, erank, loss_of, mlp

DATASETS = ["synthetic", "mnist", "fashion-mnist", "cifar10"]


def pytorch_epoch(dataset: str, name: str) -> float:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    if dataset == "synthetic":  # the time does not depend on the values
        images, labels, held_out = torch.randn(5000, 10, 10, 1), torch.arange(5000) % 5, 1000
    else:
        (images, labels), held_out = training_samples(dataset), 2000
    method = METHODS[name]
    net = mlp(images.shape[1], images.shape[3], int(labels.max()) + 1, method.dropout)
    optimizer = torch.optim.AdamW(net.parameters(), weight_decay=method.weight_decay, fused=True)

    def train_on(batches: list[torch.Tensor]) -> None:
        for rows in batches:
            optimizer.zero_grad()
            torch.autograd.backward(loss_of(net, method, (7.5, 17), images[rows], labels[rows]))
            optimizer.step()

    train_on([torch.arange(128)] * 2)
    start = time.perf_counter()
    train_on(list(torch.randperm(len(labels)).split(128))[:-1])
    with torch.no_grad():
        z = net.eval().encoder(images[:held_out])
        float(erank(z) + (net.head(z).argmax(1) == labels[:held_out]).sum())
        float((net.head(net.encoder(images[-2000:])).argmax(1) == labels[-2000:]).sum())
    return time.perf_counter() - start


def slender_epochs(program: str, cores: int) -> dict[str, float]:
    """The second epoch, whose time includes the test accuracy logged after the first."""
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--seeds=1", "--epochs=2", "--device=cpu", f"--threads={cores}", "--quiet"]
        subprocess.run([program, *flags, f"--out={folder}"], check=True, capture_output=True)
        seconds = dict.fromkeys(DATASETS, 0.0)
        for run in json.loads(Path(folder, "plan.json").read_text())["runs"]:
            result = json.loads(Path(folder, "runs", run["key"] + ".json").read_text())["result"]
            seconds[run["labels"]["dataset"]] += result["epoch_seconds"][1]
        return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bin/exp-mlp")
    cores = len(os.sched_getaffinity(0))
    ours = slender_epochs(parser.parse_args().program, cores)
    cells = list(itertools.product(DATASETS, METHODS))
    theirs = dict.fromkeys(DATASETS, 0.0)
    with multiprocessing.get_context("spawn").Pool(cores) as pool:
        for cell, seconds in zip(cells, pool.starmap(pytorch_epoch, cells, 1), strict=True):
            theirs[cell[0]] += seconds
    for times in (ours, theirs):
        times["Table 1"] = sum(times[name] * (3 if name == "cifar10" else 5) for name in DATASETS)
    print(
        "Core-seconds for an epoch of the seven methods; the last row weighs them by their seeds."
    )
    for name, own in ours.items():
        peer = theirs[name]
        print(f"{name:<16}Slender {own:7.2f}   PyTorch {peer:7.2f}   {peer / own:.2f}x")


if __name__ == "__main__":
    main()
