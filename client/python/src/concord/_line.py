"""Channels that let a process fork.

gRPC hangs in a child that inherits an open channel, and multiprocessing forks by default. So channels that are not in
use are closed before a fork, and opened again at their next call.
"""

import contextlib
import gc
import os
import threading
import weakref
from collections.abc import Callable, Iterator

import grpc

from concord._errors import ConcordError

_lines: "weakref.WeakSet[Line]" = weakref.WeakSet()
_lock = threading.RLock()  # a generator that is collected may leave its line at any moment
_forked_in_call = False


class Line:
    """The way to one server."""

    def __init__(self, dial: Callable[[], grpc.Channel]) -> None:
        self._dial, self._channel, self._calls = dial, dial(), 0
        with _lock:
            _lines.add(self)

    @contextlib.contextmanager
    def channel(self) -> Iterator[grpc.Channel]:
        if _forked_in_call:
            raise ConcordError('this process was forked during a call, which gRPC cannot bear: start it with "spawn"')
        with _lock:
            channel = self._channel = self._channel or self._dial()
            self._calls += 1
        try:
            yield channel
        finally:
            with _lock:
                self._calls -= 1

    def close(self) -> None:
        with _lock:
            channel, self._channel = self._channel, None
        if channel:
            channel.close()


def _close_idle() -> None:
    _lock.acquire()
    if idle := [line for line in _lines if line._channel and not line._calls]:
        for line in idle:
            line.close()
        gc.collect()  # gRPC shuts down with its last object


def _begin_child() -> None:
    global _forked_in_call, _lock
    _forked_in_call, _lock = any(line._calls for line in _lines), threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close_idle, after_in_parent=lambda: _lock.release(), after_in_child=_begin_child)
