"""The manual's links resolve, its `console` commands run, and its C++ is the product's."""

import importlib
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path
from unittest import mock

from programs import BIN, ProgramTest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
FOLDERS = "docs bench tests models data engine kernels".split()
MODEL_FOLDERS = "apps python papers report runs grid run spec analysis training nets".split()


def blocks(page, language):
    return re.findall(f"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings}


def source_files():
    suffixes = {".cpp", ".hpp", ".cu", ".cuh"}
    return [path for top in FOLDERS for path in (ROOT / top).rglob("*") if path.suffix in suffixes]


def squeezed(code):
    return re.sub(r"//.*|#pragma.*|\s", "", code)


class DocsTest(ProgramTest):
    def test_links_and_paths_resolve(self):
        for page in PAGES:
            for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
                with self.subTest(page=page.name, link=link):
                    name, _, anchor = link.partition("#")
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))
        for file in PAGES + source_files():
            text = prose(file) if file.suffix == ".md" else file.read_text()
            for name in re.findall(rf"(?<![\w/])(?:{'|'.join(FOLDERS)})/[\w/.-]+\.[a-z]+\b", text):
                self.assertTrue((ROOT / name).exists() or "softsign" in name, f"{name} in {file}")

    def test_console_commands_run(self):
        (self.folder / "build").mkdir()
        (self.folder / "build/bin").symlink_to(BIN)
        environment = self.environment | {"PATH": f"{BIN}:{os.environ['PATH']}"}
        # tests/lessons/course.py runs those of the lessons, and compares their outputs.
        pages = [page for page in PAGES if page.parent.name != "lessons"]
        scripts = [(page, block) for page in pages for block in blocks(page, "console")]
        self.assertGreater(len(scripts), 3)
        for page, script in scripts:
            with self.subTest(page=page.name, script=script):
                done = subprocess.run(
                    ["bash", "-ec", script],
                    cwd=self.folder,
                    env=environment,
                    capture_output=True,
                    text=True,
                    check=False,
                )
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_the_tables_of_results_are_those_of_the_kept_runs(self):
        with mock.patch("sys.path", [str(ROOT / "docs/results"), *sys.path]):
            pages = importlib.import_module("publish").pages()
        self.assertEqual(len(pages), 2)
        for page, text in pages.items():
            self.assertEqual(page.read_text(), text, "./run papers publish rewrites them")

    def test_quoted_code_is_the_code_that_ships(self):
        """Whole files and programs are compiled instead; see tests/CMakeLists.txt."""
        shipped = squeezed("".join(path.read_text() for path in source_files()))
        for page in PAGES:
            for code in blocks(page, "cpp"):
                if not re.match(r"// \S+\.(cpp|hpp|cu)\n", code):
                    self.assertTrue(squeezed(code) in shipped, f"{page.name} quotes:\n{code}")

    def test_every_example_and_exercise_belongs_to_a_lesson(self):
        lessons = "".join(page.read_text() for page in PAGES if page.parent.name == "lessons")
        for program in ROOT.glob("docs/lessons/examples/*.cu"):
            self.assertTrue(f"./run cuda {program.relative_to(ROOT)}" in lessons, program.name)
        for program in ROOT.glob("docs/lessons/exercises/*.cu"):
            self.assertTrue(f"](exercises/{program.name})" in lessons, program.name)

    def test_includes_point_down_the_layout(self):
        for file in source_files():
            own = FOLDERS.index(file.relative_to(ROOT).parts[0])
            for top in re.findall(r'#include "(\w+)/', file.read_text()):
                self.assertGreaterEqual(FOLDERS.index(top), own, f"{file} includes from {top}/")

    def test_includes_point_down_the_folders_of_models(self):
        for file in (ROOT / "models").glob("*/**/*.[ch]pp"):
            own = MODEL_FOLDERS.index(file.relative_to(ROOT).parts[1])
            for inner in re.findall(r'#include "models/(\w+)/', file.read_text()):
                self.assertGreaterEqual(
                    MODEL_FOLDERS.index(inner), own, f"{file} includes from {inner}/"
                )


if __name__ == "__main__":
    unittest.main()
