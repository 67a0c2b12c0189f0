"""The library's trained model, with what Python adds: pickling, and the shapes of its inputs."""

import json
import math
import os
import tempfile
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from slender import _jobs
from slender._arrays import as_numpy, plain_numbers, require_rows
from slender._loading import core
from slender._tables import as_frame, given_cells, given_frame, is_numbered, names_of


def given_array(x: Any, name: str) -> tuple[core.Given, tuple[int, ...]]:
    """For a network, to which a NaN is a gap. Also returns the shape."""
    values = plain_numbers(x, name, keep_bytes=True)
    require_rows(values.shape, name)
    return core.Given(name, values), values.shape


class StoredRun:
    def __init__(self, model: core.Model) -> None:
        self.model = model
        self.about: dict[str, Any] = json.loads(model.details())
        self.encodings: list[dict[str, Any]] = self.about.get("reading", {}).get("encodings", [])
        self.copies: dict[tuple[str, int | None], core.Model] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the run's files, which every later release opens."""
        with tempfile.TemporaryDirectory(prefix="slender-") as folder:
            self.save(folder)
            return {"files": {file.name: file.read_bytes() for file in Path(folder).iterdir()}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with tempfile.TemporaryDirectory(prefix="slender-") as folder:
            for name, content in state["files"].items():
                Path(folder, name).write_bytes(content)
            StoredRun.__init__(self, core.load(folder))

    def save(self, folder: str | os.PathLike[str]) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name in core.RUN_FILES:
            if Path(folder, name).exists():
                raise FileExistsError(f"{folder} already holds {name}; choose another folder")
        _jobs.run(lambda _: self.model.save(os.fspath(folder)), shared=True)

    def on(self, device: str, threads: int | None, job: core.Job) -> core.Model:
        if (device, threads) not in self.copies:
            self.copies[device, threads] = self.model.to(core.open_device(device, threads, job))
        return self.copies[device, threads]

    def input_width(self) -> int:
        """The columns of a table that were used, or else the values of a sample."""
        extra = sum(max(len(each["categories"]) - 1, 0) for each in self.encodings)
        return math.prod(map(int, self.about["sample_shape"])) - extra

    def given(self, x: Any, names: list[str], who: str) -> core.Given:
        """A frame's columns are found by name. An array's are taken to have these `names`."""
        has_the_runs_numbers = is_numbered(x) and set(names_of(x)) == set(names)
        frame = x if has_the_runs_numbers else as_frame(x)
        if frame is not None and self.about["columns"]:
            return given_frame(frame, "X")
        if is_numbered(x) and not x.columns.is_monotonic_increasing:
            raise ValueError(
                f"the columns of X are numbered out of order, and {who} has no names to match them "
                "by; pass X.sort_index(axis=1), or X.to_numpy() to take them as they stand"
            )

        cells = as_numpy(x if frame is None else frame, "X")
        require_rows(cells.shape, "X")
        width = len(names) or self.input_width()
        takes_rows = len(self.about["sample_shape"]) == 1
        if takes_rows and cells.shape[1:] != (width,):
            found = " x ".join(map(str, cells.shape[1:]))
            raise ValueError(
                f"X has {found} features, but {who} is expecting {width} features as input"
            )
        takes_text = any(each["categories"] or each["date"] for each in self.encodings)
        if takes_text or names != self.about["columns"]:
            return given_cells(cells, names, "X")
        return given_array(cells, "X")[0]

    def features(self, x: Any, names: list[str], who: str) -> NDArray[Any]:
        given = self.given(x, names, who)
        return _jobs.run(lambda job: self.model.encode(given, job), shared=True)
