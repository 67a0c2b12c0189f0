"""Long calls run on a thread of their own, so that the caller's can answer Ctrl-C."""

import atexit
import inspect
import json
import os
import re
import sys
import threading
import warnings
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from slender._loading import core

Result = TypeVar("Result")

FEW_VALUES = 8192  # a job on no more than these is brief
POLL_SECONDS = 0.1
SECONDS_TO_STOP = 1  # an eigensolver cannot be stopped, and then ends in the background
PYTHON_NAMES = {"label": "y", "group": "groups", "lambda": "lambda_"}


class Note(UserWarning):
    """What Slender left out of the data or assumed about it, or a target that it missed."""


def note(text: str) -> None:
    """Warns at the first line outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(os.path.dirname(__file__)):
        frame, level = frame.f_back, level + 1
    warnings.warn(as_keywords(text), Note, stacklevel=level)


def as_keywords(message: str) -> str:
    """The library's `rank-loss hold` becomes `rank_loss="hold"`."""

    def keyword(found: re.Match[str]) -> str:
        name = PYTHON_NAMES.get(found[1], found[1].replace("-", "_"))
        if found[2] is None:
            return f"`{name}`"
        value = {"yes": "True", "no": "False"}.get(found[2], f'"{found[2]}"')
        return f"`{name}={value}`"

    return re.sub(r"`([a-z][a-z-]*)(?: ([^` ]+))?`", keyword, message)


def as_json(settings: dict[str, Any]) -> str:
    def plain(value: Any) -> Any:
        if not hasattr(value, "tolist"):
            raise TypeError(f"a setting is a number, a text or a list, and not {value!r}")
        return value.tolist()

    return json.dumps(settings, default=plain, allow_nan=False)


def show_messages(job: core.Job, verbose: bool) -> None:
    for kind, text in job.take_messages():
        if kind == "note":
            note(text)
        elif verbose:
            print(text, file=sys.stderr, flush=True)


class Worker(threading.Thread, Generic[Result]):
    """A daemon, so that it never keeps a process alive that its caller would not."""

    starting = threading.RLock()
    exiting = False

    def __init__(self, work: Callable[[core.Job], Result], shared: bool) -> None:
        super().__init__(name="slender", daemon=True)
        self.work, self.shared = work, shared
        self.job = core.Job()
        self.done = threading.Event()
        self.failure: BaseException | None = None

    def start(self, brief: bool = False) -> None:
        with Worker.starting:
            leave_if_abandoned()
            if brief:
                self.run()  # under the lock, for which a fork and the interpreter's end wait
                return
            try:
                super().start()
                return
            except RuntimeError:  # Python 3.12 starts no thread once the main one has ended
                pass
        self.run()

    def run(self) -> None:
        try:
            self.result = self.work(self.job)
        except BaseException as error:
            self.failure = error
        self.done.set()


def workers() -> list[Worker[Any]]:
    return [thread for thread in threading.enumerate() if isinstance(thread, Worker)]


def leave_if_abandoned() -> None:
    """Ends a daemon thread, silently, when the interpreter is about to."""
    if Worker.exiting and threading.current_thread().daemon:
        raise SystemExit


@atexit.register
def stop_workers() -> None:
    """A thread that was still in C++ when the interpreter ended would crash the process."""
    with Worker.starting:
        Worker.exiting = True
        for worker in workers():
            worker.job.stop()
            worker.join()


def prepare_to_fork() -> None:
    """The child would inherit a model whose lock is held by a thread that it does not have."""
    Worker.starting.acquire()
    for worker in workers():
        if worker.shared:
            worker.done.wait()


os.register_at_fork(
    before=prepare_to_fork,
    after_in_parent=Worker.starting.release,
    after_in_child=Worker.starting.release,
)


def run(
    work: Callable[[core.Job], Result],
    verbose: bool = False,
    shared: bool = False,
    brief: bool = False,
) -> Result:
    """shared: the work uses a model that outlives it, so a fork waits until it is done.

    brief: it takes less time than starting a thread would, so the caller's does it.
    """
    worker = Worker(work, shared)
    try:
        worker.start(brief)
        while not worker.done.wait(POLL_SECONDS):
            show_messages(worker.job, verbose)
    except BaseException:
        worker.job.stop()
        if worker.is_alive():
            worker.done.wait(SECONDS_TO_STOP)
        raise
    leave_if_abandoned()
    show_messages(worker.job, verbose)
    if isinstance(worker.failure, ValueError):
        raise ValueError(as_keywords(str(worker.failure))) from None
    if worker.failure is not None:
        raise worker.failure
    return worker.result
