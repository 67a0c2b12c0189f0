"""Keeps the runs of `./run papers` as CSV files here, and writes the manual's tables from those."""

import argparse
import csv
import json
import re
from pathlib import Path
from typing import Any

import figures
from runs import FOLDER
from sections import sections

ROOT = FOLDER.parents[1]
SHORT_PARTS = {"table2", "small-net", "vit"}


def write_csv(name: str, header: list[str], rows: list[list[str]]) -> None:
    with open(FOLDER / f"{name}.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def is_whole(tables: dict[str, Any]) -> bool:
    """Every part must be there, at least at the size of the short preset."""
    sizes = {part: size for part, _, _, size in tables["contents"]["rows"]}
    del sizes["table2-stated"]
    too_small = any(re.search("not run|quick|instead of", size) for size in sizes.values())
    reduced = {part for part, size in sizes.items() if size != "in full"}
    if too_small or "missing" in tables or not reduced <= SHORT_PARTS:
        return False
    return any("fine-tuned" in row for row in tables["pretrained-each-run"]["rows"])


def keep_runs(folder: Path) -> None:
    report = folder / "report.json"
    blocks = json.loads(report.read_text())["blocks"] if report.exists() else []
    tables = {block["name"]: block for block in blocks if "header" in block}
    if "contents" not in tables or not is_whole(tables):
        raise SystemExit(f"error: {folder} is not that of a whole ./run papers, with photos")
    claims = []
    for name, table in tables.items():
        if name.endswith("-each-run"):
            write_csv(name.removesuffix("-each-run"), table["header"], table["rows"])
        if name.endswith("-claims"):
            claims += [[name.removesuffix("-claims"), *row] for row in table["rows"]]
    write_csv("claims", ["Part", "Claim", "Verdict", "Evidence"], claims)
    write_csv("table3", tables["table1-table3"]["header"], tables["table1-table3"]["rows"])
    write_csv("sizes", tables["contents"]["header"], tables["contents"]["rows"])


def pages() -> dict[Path, str]:
    """Each page as it should be. A section stands between <!-- NAME --> and <!-- end -->."""
    texts = {}
    for page, own in sections().items():
        text = (ROOT / page).read_text(encoding="utf-8")
        for name, section in own.items():
            before, _, after = re.split(
                f"<!-- {name} -->\n(.*?)<!-- end -->", text, flags=re.DOTALL
            )
            text = f"{before}<!-- {name} -->\n{section}<!-- end -->{after}"
        texts[ROOT / page] = text
    return texts


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run papers publish", description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="without it, the kept runs are used")
    folder = parser.parse_args().folder
    if folder:
        keep_runs(folder)
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
    figures.draw_all(ROOT / "docs/figures")


if __name__ == "__main__":
    main()
