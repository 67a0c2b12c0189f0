"""Reads the CSV files in this folder, and judges each cell of the papers by its runs."""

import csv
import math
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent
Row = dict[str, str]

ACCURACY_MARGIN = 1.5  # in points, unless the paper's own interval is wider
RELATIVE_MARGIN = 0.15  # of a rank or a dimension
SIGNIFICANCE = 0.05


def read(name: str, **only: str) -> list[Row]:
    with open(FOLDER / f"{name}.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [row for row in rows if all(row[key] == value for key, value in only.items())]


def grouped(rows: list[Row], *keys: str) -> dict[tuple[str, ...], list[Row]]:
    """In the order of first appearance."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[key] for key in keys)].append(row)
    return groups


def distinct(rows: list[Row], key: str) -> list[str]:
    return [value for (value,) in grouped(rows, key)]


def numbers(rows: list[Row], key: str) -> list[float]:
    """A dash stands for no number."""
    return [math.nan if row[key] == "–" else float(row[key]) for row in rows]


def mean(rows: list[Row], key: str) -> float:
    return statistics.fmean(numbers(rows, key))


def accuracy_agrees(runs: list[Row]) -> bool:
    interval = mean(runs, "Paper's interval")
    margin = interval if interval > ACCURACY_MARGIN else ACCURACY_MARGIN
    return abs(mean(runs, "Accuracy") - mean(runs, "Paper")) <= margin


def rank_agrees(runs: list[Row]) -> bool:
    return abs(mean(runs, "Rank") / mean(runs, "Paper's rank") - 1) <= RELATIVE_MARGIN


def dimension_agrees(runs: list[Row]) -> bool:
    return abs(mean(runs, "TwoNN") / mean(runs, "Paper") - 1) <= RELATIVE_MARGIN


def significance_agrees(tests: list[Row]) -> bool:
    return (mean(tests, "p") < SIGNIFICANCE) == (mean(tests, "Paper's p") < SIGNIFICANCE)


def cell_agrees(runs: list[Row]) -> bool:
    if "TwoNN" in runs[0]:
        return dimension_agrees(runs)
    if "p" in runs[0]:
        return significance_agrees(runs)
    return accuracy_agrees(runs) and rank_agrees(runs)


@dataclass
class Exhibit:
    """A table or a figure of a paper. Two columns of its rows name a cell."""

    title: str
    rows: list[Row]
    keys: tuple[str, str]
    # The cells that one of our settings was chosen to match. They cannot confirm it.
    fitted: tuple[tuple[str, str], ...] = ()

    def verdicts(self) -> dict[tuple[str, ...], bool]:
        cells = grouped(self.rows, *self.keys)
        return {name: cell_agrees(runs) for name, runs in cells.items() if name not in self.fitted}


def with_papers_value(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["Paper"] != "–"]


def marked(title: str, part: str) -> str:
    return title if read("sizes", Part=part, Size="in full") else f"{title}, shortened"


def exhibits() -> list[Exhibit]:
    by_method = ("Data set", "Method")
    fashion = (("Fashion-MNIST", "Standard"),)
    small_lambdas = (("lambda", "0.01"), ("lambda", "0.02"), ("lambda", "0.05"))
    fine_tuned = read("pretrained", Study="fine-tuned")
    last_hidden = with_papers_value(read("pretrained", Study="trained"))
    small_net = with_papers_value(read("small-net"))
    return [
        Exhibit("IDRR, Table 1", read("table1"), by_method, fashion),
        Exhibit(marked("Table 2", "table2"), read("table2"), by_method, fashion),
        Exhibit("Table 3", read("table3"), ("Data set", "Baseline")),
        Exhibit("Table 4", read("table4"), ("Sweep", "Value"), small_lambdas),
        Exhibit("Table 5", read("table5"), by_method, (("MNIST", "Bottleneck-64"),)),
        Exhibit("Ansuini et al., Figure 2, on other images", fine_tuned, ("Network", "Layer")),
        Exhibit("Figure 4, on other images", last_hidden, ("Network", "Layer")),
        Exhibit(
            marked("Figure 6", "small-net"),
            small_net,
            ("Study", "Layer"),
            (("luminance", "input"),),
        ),
    ]


def papers_claims() -> list[Row]:
    """The reports judge a few claims of our own too. Table 2's repeat Table 1's, on one seed."""
    own = ("In neither paper", "Not tested in the paper")
    claims = read("claims")
    return [
        row for row in claims if "table2" not in row["Part"] and not row["Claim"].startswith(own)
    ]
