"""A bar that shows how far a job has come."""

import contextlib
import html
import sys
import time
from collections.abc import Iterator
from typing import Any

from concord._keywords import OnProgress
from concord.v1.job_service_pb2 import Progress

_DELAY = 0.5  # seconds; a job that ends sooner shows no bar
_INTERVAL = 0.1
_WIDTH = 24


@contextlib.contextmanager
def showing(progress: OnProgress | bool) -> Iterator[OnProgress]:
    """Give the function that hears of a job's progress: the caller's, or a bar's. None means a bar only in a notebook."""
    if callable(progress):
        yield progress
    elif progress is not False and _in_notebook():
        with contextlib.closing(_NotebookBar()) as bar:
            yield bar.update
    elif progress:
        with contextlib.closing(_Bar()) as text:
            yield text.update
    else:
        yield None


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class _Bar:
    """A line on standard error, which is wiped at the end."""

    def __init__(self) -> None:
        self._due, self._length = time.monotonic() + _DELAY, 0

    def update(self, progress: Progress) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _INTERVAL
            self._draw(progress.tasks_done / max(progress.tasks, 1), progress.waiting or progress.stage)

    def _draw(self, share: float, text: str) -> None:
        line = f"[{'=' * round(share * _WIDTH):{_WIDTH}}] {text}".ljust(self._length)
        print("\r" + line, end="", file=sys.stderr, flush=True)
        self._length = len(line)

    def close(self) -> None:
        if self._length:
            print("\r" + " " * self._length, end="\r", file=sys.stderr, flush=True)


class _NotebookBar(_Bar):
    """Plain HTML, so that it needs no widgets."""

    _handle: Any = None

    def _draw(self, share: float, text: str) -> None:
        from IPython.display import display

        bar = {"text/html": f'<progress value="{share:.3f}"></progress> {html.escape(text)}', "text/plain": text}
        if self._handle is None:
            self._handle = display(bar, raw=True, display_id=True)
        else:
            self._handle.update(bar, raw=True)

    def close(self) -> None:
        if self._handle is not None:
            self._handle.update({"text/plain": ""}, raw=True)
