"""Runs slender-bench and its peers one after the other, and prints them side by side."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent


def time_slender(options: argparse.Namespace) -> dict[str, Any]:
    command = [options.program, "--json", f"--device={options.device}"]
    command += [f"--threads={options.threads}", f"--benchmark_filter={options.filter}"]
    command += ["--benchmark_repetitions=5", "--benchmark_min_time=0.1"]
    raw = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout or "{}")
    if not raw.get("benchmarks"):
        sys.exit(f"error: slender-bench timed nothing for '{options.filter}'")
    results: dict[str, Any] = {"context": raw["context"], "benchmarks": {}, "failures": {}}
    for run in raw["benchmarks"]:
        name = re.sub(r"(/iterations:\d+)?/manual_time$", "", run["run_name"])
        if run.get("error_occurred") and not run["error_message"].startswith("skipped"):
            results["failures"][name] = run["error_message"]
        if run["run_type"] == "iteration" and not run.get("error_occurred"):
            name, _, peer = name.partition("/peer:")
            entry = results["benchmarks"].setdefault(name, {"us": {}})
            entry["us"].setdefault(peer or "Slender", []).append(run["real_time"])
            if not peer:
                entry.update(flops=run["flops"], bytes=run["bytes"])
    return results


def add_pytorch(results: dict[str, Any], options: argparse.Namespace) -> None:
    device = results["context"]["device"]
    modes = options.modes or ("eager,compile" if device == "cpu" else "eager,graph,compile")
    command = [sys.executable, str(HERE / "peers/time_pytorch.py"), *results["benchmarks"]]
    command += [f"--device={device}", f"--threads={options.threads}", f"--modes={modes}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as peer:
        for line in map(json.loads, peer.stdout or []):
            results["benchmarks"][line["name"]]["us"][line["peer"]] = line["us"]
            results["context"]["pytorch"] = line["version"]
            options.out.write_text(json.dumps(results))  # a time limit may end us at any point
    if peer.returncode != 0:
        results["failures"]["PyTorch"] = f"its script exited with {peer.returncode}"


def summary(name: str, times: dict[str, list[float]]) -> str:
    medians = {who: statistics.median(values) for who, values in times.items()}
    ours = medians.pop("Slender", float("nan"))
    peers = "; ".join(f"{who} {time:.1f} us, {time / ours:.2f}x" for who, time in medians.items())
    return f"{name:<44}{ours:>10.1f} us   {peers}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True, help="the path of slender-bench")
    parser.add_argument("--out", type=Path, required=True, help="the JSON file to write")
    parser.add_argument("--filter", default=".", help="a regular expression for benchmark names")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--modes", help="PyTorch's: any of eager,compile,graph (default: all)")
    options = parser.parse_args()

    results = time_slender(options)
    options.out.write_text(json.dumps(results))
    add_pytorch(results, options)
    options.out.write_text(json.dumps(results))
    for name, entry in results["benchmarks"].items():
        print(summary(name, entry["us"]))
    for name, cause in results["failures"].items():
        print(f"{name} FAILED: {cause}")
    sys.exit(1 if results["failures"] else 0)


if __name__ == "__main__":
    main()
