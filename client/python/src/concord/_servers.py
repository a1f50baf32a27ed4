"""Calls that go to whichever server answers."""

import contextlib
import math
import threading
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Any

import grpc
from google.protobuf import descriptor_pool, message_factory
from grpc import StatusCode

from concord._errors import ConcordError, reason_in, status_error
from concord._line import Line
from concord._private import PrivateServer

FIRST_SILENCE = 3.0  # three missed heartbeats; it doubles with each silence in a row
_FIRST_CONTACT = 5.0  # the patience of a client whose addresses may be mistyped
_PAUSE = 0.1


class _Silence(Exception):
    """A paused or cut-off server leaves its connections open, and says nothing."""


def request_id() -> str:
    return uuid.uuid4().hex


class Servers:
    """The coordinators of one cluster, or a private server, which is never given up on while it runs."""

    def __init__(
        self, lines: Sequence[Line], token: str, patience: float, private: PrivateServer | None = None
    ) -> None:
        self.private = private
        self._lines, self._patience = lines, patience
        self._metadata = [("authorization", f"Bearer {token}")] if token else []
        self._turn = 0  # picks the line in use
        self._contacted = False
        self._slowest = 0.0  # how long recent answers took

    def close(self) -> None:
        for line in self._lines:
            line.close()
        if self.private:
            self.private.close()

    def call(self, method: str, request: Any, patience: float | None = None) -> Any:
        """Make a call that has one response. Of a streaming request, `request` makes the messages."""
        (response,) = self.stream(method, request if callable(request) else lambda: request, patience)
        return response

    def tidy(self, method: str, request: Any, patience: float = 10) -> None:
        """Remove what is no longer needed. A failure costs only space, so it does not spoil the caller's outcome."""
        request.request_id = request_id()
        with contextlib.suppress(ConcordError):
            self.call(method, request, patience)

    def stream(
        self, method: str, request: Callable[[], Any], patience: float | None = None
    ) -> Generator[Any, None, None]:
        """Yield a call's responses. While it ends with UNAVAILABLE, make it at the next server with a new `request()`."""
        last_heard, failures, silences = time.monotonic(), 0, 0
        while True:
            turn = self._turn
            limit = None if self.private else max(FIRST_SILENCE * 2 ** min(silences, 5), 3 * self._slowest)
            try:
                with self._lines[turn % len(self._lines)].channel() as channel:
                    for response in self._attempt(channel, method, request(), limit):
                        self._contacted = True
                        yield response
                        last_heard, failures, silences = time.monotonic(), 0, 0
                return
            except _Silence:
                failure, silences = ConcordError("the server does not answer", StatusCode.UNAVAILABLE), silences + 1
            except grpc.RpcError as error:
                failure = self._explain(error)
            channel = None  # an error that the caller keeps must not keep gRPC open across a fork
            if failure.code != StatusCode.UNAVAILABLE:
                raise failure
            if self._turn == turn:
                self._turn += 1
            failures += 1
            if failures % len(self._lines) == 0:
                allowed = self._patience if patience is None else min(patience, self._patience)
                if time.monotonic() - last_heard > (allowed if self._contacted else min(allowed, _FIRST_CONTACT)):
                    reason = failure.reason or "UNREACHABLE"
                    raise ConcordError(f"no server is available: {failure}", StatusCode.UNAVAILABLE, reason=reason)
                time.sleep(_PAUSE)

    def _explain(self, error: grpc.RpcError) -> ConcordError:
        message, status = error.details(), dict(error.trailing_metadata() or ()).get("grpc-status-details-bin", b"")
        # A status with details is a server's own, such as "no leader yet".
        if error.code() != StatusCode.UNAVAILABLE or status:
            self._contacted = True
        elif self.private:
            return self.private.loss()
        elif not self._contacted and "refused" not in message:
            message += "; if the server uses TLS, give its certificates"
        return status_error(error.code(), message, reason_in(status))

    def _attempt(self, channel: grpc.Channel, name: str, request: Any, limit: float | None) -> Iterator[Any]:
        method = descriptor_pool.Default().FindMethodByName("concord.v1." + name.replace("/", "."))
        shape = "_".join(
            "stream" if streams else "unary" for streams in (method.client_streaming, method.server_streaming)
        )
        invoke = getattr(channel, shape)(
            "/concord.v1." + name,
            message_factory.GetMessageClass(method.input_type).SerializeToString,
            message_factory.GetMessageClass(method.output_type).FromString,
        )
        if not method.server_streaming:
            yield self._answer(lambda: invoke(request, metadata=self._metadata, timeout=limit))
            return
        call = invoke(request, metadata=self._metadata)
        try:
            yield from call if limit is None else _watched(call, limit)
        finally:
            call.cancel()

    def _answer(self, call: Callable[[], Any]) -> Any:
        start = time.monotonic()
        try:
            response = call()
        except grpc.RpcError as error:
            if error.code() == StatusCode.DEADLINE_EXCEEDED:
                raise _Silence from None
            raise
        self._slowest = max(time.monotonic() - start, self._slowest * 7 / 8)
        return response


def _watched(call: Any, limit: float) -> Iterable[Any]:
    """Yield a call's responses until one takes over `limit` seconds. The caller's own time does not count."""
    deadline, ended, silent = time.monotonic() + limit, threading.Event(), threading.Event()

    def watch() -> None:
        while not ended.wait(min(limit, deadline - time.monotonic())):
            if time.monotonic() >= deadline:
                silent.set()
                call.cancel()
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        for response in call:
            deadline = math.inf
            yield response
            deadline = time.monotonic() + limit
    except grpc.RpcError:
        if silent.is_set():
            raise _Silence from None
        raise
    finally:
        ended.set()
