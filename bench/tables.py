"""Turns the JSON of `./run bench` into the tables and the roofline plot of docs/performance.md."""

import argparse
import json
import math
import re
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from pairing import WIDEST_PUBLISHED, relative_width

DOCS = Path(__file__).parents[1] / "docs"
RESULTS = Path(__file__).parent / "results"
Results = dict[str, Any]
GROUPS = {
    "CNN step, 28 x 28": "step/cnn/fashion",
    "CNN step, CIFAR-10": "step/cnn/cifar10",
    "MLP step, 28 x 28": "step/mlp/fashion",
    "MLP step, CIFAR-10": "step/mlp/cifar10",
    "ViT step": "step/vit/",
    "IDRR's Table 1": "table1",
    "Training on a table, in each task": "(program|python)/train/",
    "`eval`, `predict` and `embed`": "(program|python)/(eval|predict|embed)/",
    "Start-up": "(program|python)/start",
    "Reading photos": "program/read/",
    "`dim` and its neighbour search": "(program/|python/)?(dim|neighbours)/",
    "Profile of ResNet-18": "program/profile/resnet18",
    "Profile of VGG-16": "program/profile/vgg16",
    "`slender.torch.profile` and `RankMonitor`": "python/(profile|monitor)/",
    "Rank and gradient, up to 2,048 x 2,048": "(python/)?erank/",
    "`slender.erank` of an array": "python/erank-value/",
    "Convolutions, with and without batch norm": "(conv|block)/",
    "Matrix products": "matmul/",
    "Attention, at 16 to 2,048 tokens": "attention/",
    "The other ops": "adamw|batchnorm|copy|cross|dropout|embedding|gelu|layernorm|pool|softmax|sum",
}


def duration(microseconds: float) -> str:
    if microseconds >= 1e6:
        return f"{microseconds / 1e6:.2f} s"
    return f"{microseconds / 1e3:.2f} ms" if microseconds >= 1e3 else f"{microseconds:.1f} µs"


def markdown(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(header) - 1)
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, rule, *rows])


def replace_section(page: Path, name: str, text: str) -> None:
    """Rewrites what stands between <!-- NAME --> and <!-- end -->."""
    pattern = re.compile(f"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    page.write_text(pattern.sub(lambda found: found[1] + text + found[2], page.read_text()))


def show_table(section: str, header: list[str], rows: list[list[str]], publish: bool) -> None:
    """For the scripts that time whole programs."""
    print(markdown(header, rows))
    if publish:
        replace_section(DOCS / "performance.md", section, markdown(header, rows))


def own_time(entry: dict[str, Any]) -> float:
    return float(statistics.median(entry["us"]["Slender"]))


def ceilings(results: Results) -> dict[str, float]:
    """Bytes or operations a microsecond, in the fastest repetition."""
    return {
        name.removeprefix("ceiling/"): (entry["bytes"] or entry["flops"])
        / min(entry["us"]["Slender"])
        for name, entry in results["benchmarks"].items()
        if name.startswith("ceiling/")
    }


def update_rates(limits: dict[str, float]) -> dict[int, float]:
    """The rate of an update in place, by the bytes that it goes over."""
    named = {re.fullmatch(r"update/(\d+)KiB", name): rate for name, rate in limits.items()}
    return {1024 * int(size[1]): rate for size, rate in named.items() if size}


def bandwidth_for(moved: float, limits: dict[str, float]) -> float:
    """The best rate of any cache that the data could fit in, or of main memory."""
    held = moved / 4  # no kernel here moves each of its bytes more often than that
    rates = update_rates(limits)
    smallest = max((size for size in rates if size <= held), default=0)
    return max([limits.get("copy", 0), *(rates[size] for size in rates if size >= smallest)])


def share_of_ceiling(name: str, entry: dict[str, Any], limits: dict[str, float]) -> str:
    precision = "tf32" if name.startswith("block") and "tf32" in limits else name.split("/")[-1]
    arithmetic = limits.get(precision, limits.get("fp32"))
    if arithmetic is None or not update_rates(limits) or not entry.get("bytes"):
        return "–"
    bounds = [
        (entry["flops"] / arithmetic, "arithmetic"),
        (entry["bytes"] / bandwidth_for(entry["bytes"], limits), "bandwidth"),
    ]
    least_time, bound = max(bounds)
    return f"{least_time / own_time(entry):.0%} of {bound}"


def is_bandwidth(ceiling: str) -> bool:
    return ceiling.startswith(("copy", "update"))


def lead_text(lead: dict[str, Any]) -> str:
    return f"{lead['median']:.2f}x ({lead['low']:.2f} to {lead['high']:.2f})"


def row_of(name: str, entry: dict[str, Any], limits: dict[str, float]) -> list[str]:
    times = {who: statistics.median(values) for who, values in entry["us"].items()}
    ours = times.pop("Slender")
    peers = sorted(times, key=lambda who: times[who])
    listed = "; ".join(f"{who} {duration(times[who])}" for who in peers) or "–"
    lead = lead_text(entry["lead"]) if "lead" in entry else "–"
    return [name, duration(ours), lead, listed, share_of_ceiling(name, entry, limits)]


def machine_of(results: Results) -> str:
    context = results["context"]
    versions = ", ".join(f"{name} {version}" for name, version in context["versions"].items())
    return f"{context['processor']}; {context['device']} ({context['hardware']}). {versions}.\n"


def tables(results: Results, pattern: str = ".") -> str:
    """Every benchmark whose name has the pattern."""
    limits = ceilings(results)
    rates = [
        f"{name} {rate / 1e3:,.0f} {'GB/s' if is_bandwidth(name) else 'GFLOP/s'}"
        for name, rate in limits.items()
    ]
    text = machine_of(results) + f"Measured ceilings: {', '.join(rates) or 'none'}.\n\n"
    rows = [
        row_of(name, entry, limits)
        for name, entry in results["benchmarks"].items()
        if re.search(pattern, name) and not name.startswith("ceiling/")
    ]
    return text + markdown(
        ["Benchmark", "Slender", "Lead", "Peers, fastest first", "Ceiling"], rows
    )


def table_of_leads(results: Results) -> str:
    """A row for each group of benchmarks, about the one with the least lead."""
    compared = {name: entry for name, entry in results["benchmarks"].items() if "lead" in entry}
    unsure = [
        n for n, entry in compared.items() if relative_width(entry["lead"]) > WIDEST_PUBLISHED
    ]
    if unsure:
        sys.exit(f"error: too wide an interval; time these again with --add: {' '.join(unsure)}")
    rows = []
    for title, pattern in GROUPS.items():
        group = [entry for name, entry in compared.items() if re.match(pattern, name)]
        group.sort(key=lambda entry: entry["lead"]["median"])
        if not group:
            continue
        least, most = group[0], group[-1]
        ours = f"{duration(own_time(least))}, {least['precision']}"
        greatest = f"{most['lead']['median']:.1f}x" if len(group) > 1 else ""
        rows.append([title, lead_text(least["lead"]), ours, least["lead"]["peer"], greatest])
    header = ["Work", "Least lead", "Its time", "Its fastest peer", "Greatest lead"]
    return f"{machine_of(results)}\n{markdown(header, rows)}"


def draw_roofline(results: Results, figure: Path) -> bool:
    limits = ceilings(results)
    groups: dict[str, str] = {}
    for name, entry in results["benchmarks"].items():
        if entry.get("flops") and entry.get("bytes"):
            point = f"{entry['flops'] / entry['bytes']} {entry['flops'] / own_time(entry) / 1e3}\n"
            groups[name.split("/")[0]] = groups.get(name.split("/")[0], "") + point
    if not groups or not update_rates(limits):
        return False
    memory = bandwidth_for(math.inf, limits) / 1e3
    arithmetic = {name: rate for name, rate in limits.items() if not is_bandwidth(name)}
    plots = [
        f"lesser(x * {memory}, {rate / 1e3}) dt {n + 1} lc 'black' title '{name}'"
        for n, (name, rate) in enumerate(arithmetic.items())
    ]
    colours = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
    plots += [
        f"${kind} pt {2 * n + 5} ps 0.7 lc '{colours[n % 6]}' title '{kind}'"
        for n, kind in enumerate(groups)
    ]
    script = "".join(f"${kind} << END\n{points}END\n" for kind, points in groups.items())
    script += "set terminal svg size 720,420 font 'sans-serif,13' noenhanced background 'white'\n"
    script += "lesser(a, b) = a < b ? a : b\n"
    script += "set logscale\nset grid\nset key outside\nset xrange [1:10000]\nset samples 400\n"
    script += f"set xlabel 'operations a byte'\nset ylabel 'GFLOP/s'\nplot {', '.join(plots)}\n"
    drawn = subprocess.run(
        ["gnuplot", "-d"], input=script.encode(), capture_output=True, check=True
    )
    figure.write_bytes(drawn.stdout)
    return True


def differences(before: Results, after: Results) -> str:
    rows = []
    for name, entry in after["benchmarks"].items():
        if "Slender" in entry["us"] and name in before["benchmarks"]:
            old, new = before["benchmarks"][name]["us"]["Slender"], entry["us"]["Slender"]
            overlap = min(old) <= max(new) and min(new) <= max(old)
            times = [statistics.median(old), statistics.median(new)]
            change = f"{times[1] / times[0] - 1:+.1%}" + (" (within the spread)" if overlap else "")
            rows.append([name, *map(duration, times), change])
    return markdown(["Benchmark", "Before", "After", "Change"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--against", type=Path, metavar="EARLIER", help="compare two files instead")
    parser.add_argument("--publish", action="store_true", help="write them into docs/")
    options = parser.parse_args()
    results = json.loads(options.file.read_text())
    if options.against:
        return print(differences(json.loads(options.against.read_text()), results))
    kind = results["context"]["device"].partition(":")[0]
    leads = table_of_leads(results) if options.publish else ""
    figure = (DOCS / "figures" if options.publish else options.file.parent) / f"roofline-{kind}.svg"
    picture = f"\n![Roofline](figures/{figure.name})\n" if draw_roofline(results, figure) else ""
    if options.publish:
        replace_section(DOCS / "performance.md", kind, leads + picture)
        RESULTS.mkdir(exist_ok=True)
        (RESULTS / f"{kind}.json").write_text(json.dumps(results) + "\n")
    return print(tables(results))


if __name__ == "__main__":
    main()
