"""Channels that let a process fork.

gRPC hangs in a child that inherits it running or still shutting down, and multiprocessing forks by default. So a
channel is opened only for a call, and a fork between calls closes every channel and waits for gRPC to end.
"""

import contextlib
import gc
import os
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path

import grpc

from concord._errors import ConcordError

_GRPC_THREADS = (b"grpc", b"event_engine", b"lifeguard")  # how their names begin
_SHUTDOWN_SECONDS = 3  # it takes about 0.1, but never comes in a program that has channels of its own

_lines: "weakref.WeakSet[Line]" = weakref.WeakSet()
_lock = threading.RLock()  # a generator that is collected may leave its line at any moment
_dialled = False  # since the last fork that shut gRPC down
_forked_in_call = False


class Line:
    """The way to one server."""

    def __init__(self, dial: Callable[[], grpc.Channel]) -> None:
        self._dial, self._calls = dial, 0
        self._channel: grpc.Channel | None = None
        with _lock:
            _lines.add(self)

    @contextlib.contextmanager
    def channel(self) -> Iterator[grpc.Channel]:
        global _dialled
        if _forked_in_call:
            raise ConcordError('this process was forked during a call, which gRPC cannot bear: start it with "spawn"')
        with _lock:
            channel = self._channel = self._channel or self._dial()
            self._calls, _dialled = self._calls + 1, True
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


def _in_call() -> bool:
    return any(line._calls for line in _lines)


def _shut_down() -> None:
    global _dialled
    _lock.acquire()
    if not _dialled or _in_call():
        return
    for line in list(_lines):
        line.close()
    gc.collect()  # gRPC shuts down after its last object, on threads that it gives no way to join
    deadline, _dialled = time.monotonic() + _SHUTDOWN_SECONDS, False
    while _grpc_has_threads() and time.monotonic() < deadline:
        time.sleep(0.002)


def _grpc_has_threads() -> bool:
    """Only Linux tells, and only there does multiprocessing fork by default."""
    try:
        return any(name.read_bytes().startswith(_GRPC_THREADS) for name in Path("/proc/self/task").glob("*/comm"))
    except OSError:  # one has just ended
        return True


def _begin_child() -> None:
    global _forked_in_call, _lock
    _forked_in_call, _lock = _in_call(), threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_shut_down, after_in_parent=lambda: _lock.release(), after_in_child=_begin_child)
