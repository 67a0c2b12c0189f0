"""Trains in float32 and in the default precision from the same seeds, and compares the results."""

import argparse
import json
import math
import os
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tables import show_table

TRAIN = "train --method=idrr+dropout --device=cpu --threads=1 --json --quiet"
TRAININGS = {
    "MLP, MNIST": "--dataset=mnist --init=he",
    "MLP, Fashion-MNIST": "--dataset=fashion-mnist --init=he",
    "MLP, CIFAR-10": "--dataset=cifar10 --init=he --epochs=15",
    "CNN, Fashion-MNIST": "--dataset=fashion-mnist --model=cnn --epochs=3",
}


def paired_difference(plain: list[float], rounded: list[float]) -> str:
    """The mean change from the same seed, and its standard error."""
    changes = [after - before for before, after in zip(plain, rounded, strict=True)]
    error = statistics.stdev(changes) / math.sqrt(len(changes))
    return f"{statistics.mean(changes):+.2f} ± {error:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/bin/slender")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=TRAININGS, default=list(TRAININGS))
    parser.add_argument("--publish", action="store_true", help="write the table into docs/")
    options = parser.parse_args()

    def results_of(flags: str) -> list[dict[str, float]]:
        def train(seed: int) -> dict[str, float]:
            command = [options.program, *TRAIN.split(), *flags.split(), f"--seed={seed}"]
            return dict(json.loads(subprocess.check_output(command)))

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return list(
                pool.map(train, range(options.first_seed, options.first_seed + options.seeds))
            )

    rows = []
    for name in options.only:
        flags = TRAININGS[name]
        both = [results_of(f"{flags} --precision=fp32"), results_of(flags)]
        if str(both[1][0]["precision"]) != "bf16":
            raise SystemExit("error: this CPU has no bf16 products, so its default is float32")
        row = [name]
        for key in ["val_accuracy", "erank"]:
            plain, rounded = ([result[key] for result in results] for results in both)
            row += [f"{statistics.mean(plain):.2f}", paired_difference(plain, rounded)]
        rows.append(row)
    header = ["IDRR+Dropout", "Accuracy in float32, %", "Change", "Rank in float32", "Change"]
    show_table("precisions", header, rows, options.publish)


if __name__ == "__main__":
    main()
