"""The text of each generated section of the manual, from the CSV files in this folder."""

import math
import re
import statistics
from collections.abc import Callable

import runs
from runs import Row, distinct, grouped, mean, numbers, read

Cell = Callable[[list[Row]], str]


def table(header: list[str], rows: list[list[str]], text_columns: int = 1) -> str:
    rule = ["---"] * text_columns + ["--:"] * (len(header) - text_columns)
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def pivot(corner: str, rows: list[Row], down: str, across: str, cell: Cell) -> str:
    cells = grouped(rows, down, across)
    columns = distinct(rows, across)
    lines = [[name, *(cell(cells[name, c]) for c in columns)] for name in distinct(rows, down)]
    return table([corner, *columns], lines)


def spread(rows: list[Row], key: str) -> str:
    """The mean, and the standard deviation if there are several."""
    text = f"{mean(rows, key):.1f}"
    return f"{text} ± {statistics.stdev(numbers(rows, key)):.1f}" if len(rows) > 1 else text


def beside(ours: str, rows: list[Row], key: str, agrees: Callable[[list[Row]], bool]) -> str:
    if math.isnan(mean(rows, key)):
        return ours
    return f"{ours} ({rows[0][key]})" if agrees(rows) else f"**{ours}** ({rows[0][key]})"


def accuracy(rows: list[Row]) -> str:
    return beside(spread(rows, "Accuracy"), rows, "Paper", runs.accuracy_agrees)


def rank(rows: list[Row]) -> str:
    return beside(spread(rows, "Rank"), rows, "Paper's rank", runs.rank_agrees)


def twonn(rows: list[Row]) -> str:
    return beside(spread(rows, "TwoNN"), rows, "Paper", runs.dimension_agrees)


def by_method_and_data_set(name: str) -> str:
    accuracies = pivot("Accuracy, %", read(name), "Method", "Data set", accuracy)
    return accuracies + "\n" + pivot("Effective rank", read(name), "Method", "Data set", rank)


def accuracy_and_rank(name: str, *keys: str) -> str:
    cells = grouped(read(name), *keys)
    lines = [[*labels, accuracy(rows), rank(rows)] for labels, rows in cells.items()]
    return table([*keys, "Accuracy, %", "Effective rank"], lines, len(keys))


def paired_tests() -> str:
    def cell(rows: list[Row]) -> str:
        ours = f"{mean(rows, 'Gain'):+.1f}, p = {mean(rows, 'p'):.3f}"
        return beside(ours, rows, "Paper's p", runs.significance_agrees)

    return pivot("Against", read("table3"), "Baseline", "Data set", cell)


def claims(*parts: str) -> str:
    rows = [row for row in runs.papers_claims() if row["Part"] in parts]
    return table(["Claim", "Verdict"], [[row["Claim"], row["Verdict"]] for row in rows], 2)


def class_profiles() -> str:
    rows = read("pretrained", Study="per class")
    resnets = [row for row in rows if row["Network"].startswith("resnet")]
    vggs = [row for row in rows if row["Network"].startswith("vgg")]
    return "\n".join(pivot("TwoNN", own, "Network", "Layer", twonn) for own in [resnets, vggs])


def fine_tuned() -> str:
    rows = read("pretrained", Study="fine-tuned")
    held_out = f"\nIt gets {rows[0]['Test accuracy']}% of the held-out photos right.\n"
    return pivot("TwoNN", rows, "Network", "Layer", twonn) + held_out


def last_hidden() -> str:
    rows = runs.with_papers_value(read("pretrained", Study="trained"))
    rows.sort(key=lambda row: -float(row["Top-5 error"]))
    lines = [[row["Network"], row["Top-5 error"], twonn([row])] for row in rows]
    return table(["Network", "Top-5 error, %", "TwoNN of the last hidden layer"], lines)


def beside_pytorch() -> str:
    lines = []
    for (network,), rows in grouped(read("pytorch-twonn"), "Network").items():
        own = read("pretrained", Network=network, Study="per class", Class=rows[0]["Class"])
        pairs = zip(numbers(own, "TwoNN"), numbers(rows, "TwoNN"), strict=True)
        largest = max(abs(ours / theirs - 1) for ours, theirs in pairs)
        lines.append([network, f"{largest:.2%}"])
    return table(["Network", "Largest difference of a layer's TwoNN"], lines)


def small_net() -> str:
    rows = read("small-net", Network="small")
    lines = [
        [study, own[0]["Training accuracy"], own[0]["Test accuracy"], *(twonn([r]) for r in own)]
        for (study,), own in grouped(rows, "Study").items()
    ]
    return table(["", "Training, %", "Test, %", *distinct(rows, "Layer")], lines)


def rank_and_dimension() -> str:
    studies = grouped(read("small-net", Network="mlp", Layer="representation"), "Study")
    lines = [[name, spread(own, "Rank"), spread(own, "TwoNN")] for (name,), own in studies.items()]
    return table(["Method", "Effective rank", "TwoNN"], lines)


def by_rank_asked_for(corner: str, key: str, decimals: int) -> str:
    rows = [row | {"Case": f"{row['Data set']}, R = {row['R']}"} for row in read("rank")]
    return pivot(corner, rows, "Case", "Approach", lambda own: f"{mean(own, key):.{decimals}f}")


def beside_scikit_learn(name: str, measure: str) -> str:
    return pivot(measure, read(name), "Table", "Model", lambda own: f"{mean(own, measure):.3f}")


def named_misses(verdicts: dict[tuple[str, ...], bool]) -> str:
    """As "MNIST (Jacobian), Synthetic (all)"."""
    parts = []
    for group in dict.fromkeys(first for first, _ in verdicts):
        own = {second: agrees for (first, second), agrees in verdicts.items() if first == group}
        missed = [name for name, agrees in own.items() if not agrees]
        if len(own) == 1 and missed:
            parts.append(group)
        elif missed:
            parts.append(f"{group} ({'all' if len(missed) == len(own) else ', '.join(missed)})")
    return "; ".join(parts)


def scorecard() -> str:
    verdicts = {exhibit.title: exhibit.verdicts() for exhibit in runs.exhibits()}
    cells = [agrees for own in verdicts.values() for agrees in own.values()]
    lines = [
        [title, f"{sum(own.values())} of {len(own)}", named_misses(own)]
        for title, own in verdicts.items()
    ]
    judged = runs.papers_claims()
    others = [row for row in judged if row["Verdict"] != "Holds"]
    held = len(judged) - len(others)
    text = f"**{sum(cells)} of {len(cells)} cells reproduce, and {held} of {len(judged)} claims "
    text += "hold in every case.**\n\n"
    text += table(["", "Reproduce", "The rest"], lines, 3) + "\n"
    short = [[re.sub(r" \(.*?\)", "", row["Claim"]), row["Verdict"]] for row in others]
    return text + table(["The other claims", "Verdict"], short, 2)


def sections() -> dict[str, dict[str, str]]:
    """By the page, and by the name that stands in its <!-- comment -->."""
    return {
        "README.md": {"scorecard": scorecard()},
        "docs/results.md": {
            "table1": by_method_and_data_set("table1"),
            "table2": by_method_and_data_set("table2"),
            "table3": paired_tests(),
            "table4": accuracy_and_rank("table4", "Sweep", "Value"),
            "table5": accuracy_and_rank("table5", "Method"),
            "idrr-claims": claims("table1", "table4", "table5"),
            "classes": class_profiles(),
            "pytorch": beside_pytorch(),
            "fine-tuned": fine_tuned(),
            "last-hidden": last_hidden(),
            "small-net": small_net(),
            "ansuini-claims": claims("pretrained", "small-net"),
            "rank-and-dimension": rank_and_dimension(),
            "rank-reached": by_rank_asked_for("Rank reached", "Rank", 2),
            "rank-accuracy": by_rank_asked_for("Accuracy, %", "Neighbours on R", 1),
            "vit": accuracy_and_rank("vit", "Data set", "Method"),
            "classification": beside_scikit_learn("classification", "Log loss"),
            "regression": beside_scikit_learn("regression", "R²"),
        },
    }
