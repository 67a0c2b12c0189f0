"""Writes the tables of bench/results/kernel-counts.md: the compiler's and the emulator's counts."""

import argparse
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from hot_loops import MULTIPLY_ADDS, Kernel, compiled, require, short_name
from tables import DOCS, markdown, replace_section

ROOT = DOCS.parent
PAGE = ROOT / "bench/results/kernel-counts.md"
# Resident warps, resident blocks, KiB of shared memory, and bytes of it reserved for each block.
MULTIPROCESSORS = {75: (32, 16, 64, 0), 80: (64, 32, 164, 1024), 90: (64, 32, 228, 1024)}
MULTIPROCESSORS[120] = (48, 24, 100, 1024)
LOOPS_ON = 90
MAIN_KERNELS = re.compile(
    r"dense_|head_|conv_(?!pack|pad)|erank_(short_gram|invert|eliminate|mix|product)"
    r"|batchnorm_(one_slab|moments|settle)|neighbours_(screen|scan|cut|measure)"
)


def counted(*command: str | Path) -> dict[str, list[int]]:
    """Threads, shared bytes, and the five counts of kernels/emulator/traffic.hpp, by kernel."""
    environment = os.environ | {"SLENDER_EMULATED_COUNTS": "1", "SLENDER_TEST_DEVICE": "cuda"}
    environment["SLENDER_SELF_CHECK"] = "off"  # whose launches would be counted too
    done = subprocess.run(command, check=True, capture_output=True, text=True, env=environment)
    lines = [line.split("\t") for line in done.stderr.splitlines() if line.startswith("counts")]
    return {short_name(line[-1]): [int(count) for count in line[1:-1]] for line in lines[1:]}


def occupancy(architecture: int, registers: int, threads: int, shared_bytes: int) -> float:
    most_warps, most_blocks, kibibytes, reserved = MULTIPROCESSORS[architecture]
    # The convolutions fit their stages to the card, and the emulator saw them on an H100.
    shared_bytes = min(shared_bytes, kibibytes * 1024 - reserved)
    warps = -(-threads // 32)
    by_registers = 16_384 // (-(-registers // 8) * 256) * 4 // warps
    by_shared = kibibytes * 1024 // max(-(-shared_bytes // 256) * 256 + reserved, 1)
    return min(most_warps // warps, most_blocks, by_registers, by_shared) * warps / most_warps


def compiled_kernels(architecture: int) -> dict[str, Kernel]:
    sources = sorted(ROOT.glob("kernels/*/*.cu"))
    sources = [source for source in sources if "__global__" in source.read_text()]
    build = partial(compiled, architecture=architecture, with_code=architecture == LOOPS_ON)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        by_source = pool.map(build, sources)
    return {name: kernel for found in by_source for name, kernel in found.items()}


def loop_table(kernels: dict[str, Kernel]) -> str:
    rows = []
    for name, kernel in sorted(kernels.items()):
        if not MAIN_KERNELS.match(name):
            continue
        loop = kernel.hot_loop()
        span = loop or range(len(kernel.code))
        opcodes = kernel.opcodes(span)
        useful = ", ".join(f"{opcodes[each]} {each}" for each in MULTIPLY_ADDS if opcodes[each])
        ratio = f"{len(span) / kernel.multiply_adds(span):.1f}" if useful else "–"
        size = f"{len(span)}" if loop else f"{len(span)} (whole kernel)"
        rows.append([f"`{name}`", size, useful or "–", ratio])
    return markdown(["Kernel", "Instructions", "Multiply-adds", "Instructions for each"], rows)


def resource_table(builds: dict[int, dict[str, Kernel]], launches: dict[str, list[int]]) -> str:
    kernels: dict[str, list[str]] = {}
    for architecture, found in builds.items():
        for name, kernel in found.items():
            shape = launches.get(name, [])[:2]
            cell = f"{kernel.registers}, {kernel.spilled_bytes}"
            cell += f", {occupancy(architecture, kernel.registers, *shape):.0%}" if shape else ""
            unused = architecture == 75 and re.search("tf32|bf16", name)
            kernels.setdefault(name, [*map(str, shape)] or ["–", "–"])
            kernels[name].append("–" if unused else cell)
    header = ["Kernel", "Threads", "Shared bytes", *(f"sm_{each}" for each in MULTIPROCESSORS)]
    return markdown(header, [[f"`{name}`", *cells] for name, cells in sorted(kernels.items())])


def traffic_table(hot: dict[str, list[int]]) -> str:
    header = ["Kernel", "Global requests", "Sectors each", "Least possible"]
    header += ["Shared requests", "Bank conflicts"]
    rows = [
        [
            f"`{name}`",
            str(asked),
            f"{sectors / asked:.1f}",
            f"{least / asked:.1f}",
            *map(str, shared),
        ]
        for name, (_, _, asked, sectors, least, *shared) in sorted(hot.items())
        if asked >= 200
    ]
    return markdown(header, rows)


def hot_kernels(programs: Path) -> dict[str, list[int]]:
    """One step of each of the paper's networks, and a search for neighbours."""
    program = programs / "slender-emulated"
    train = ["train", "--dataset=synthetic", "--max-steps=1", "--val-size=1", "--test-size=1"]
    cnn = [*train, "--model=cnn", "--train-size=4", "--method=standard"]
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as points:
        for row in range(512):
            print(*(hash((row, column)) % 9973 / 7 for column in range(128)), sep=",", file=points)
        points.flush()
        hot = counted(program, "dim", points.name)
    hot |= counted(program, *cnn, "--precision=fp32") | counted(program, *cnn)
    return hot | counted(program, *train, "--train-size=128")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=ROOT / "build/bin")
    parser.add_argument("--traffic-only", action="store_true", help="needs no CUDA toolkit")
    options = parser.parse_args()
    if not options.traffic_only:
        require("nvcc", "nvdisasm")
    hot = hot_kernels(options.programs)
    replace_section(PAGE, "traffic", traffic_table(hot))
    if not options.traffic_only:
        launches = counted(options.programs / "slender-tests-emulated", "[launches]") | hot
        builds = {architecture: compiled_kernels(architecture) for architecture in MULTIPROCESSORS}
        replace_section(PAGE, "loops", loop_table(builds[LOOPS_ON]))
        replace_section(PAGE, "resources", resource_table(builds, launches))


if __name__ == "__main__":
    main()
