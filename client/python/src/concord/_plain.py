"""A job on a private server, over a bare socket: server/plain.go has the protocol.

gRPC would copy each number several times. Here they go straight from and into their arrays.
"""

import socket
import struct
from collections.abc import Callable, Generator, Mapping
from typing import Any

from concord._errors import failure_error
from concord._private import PrivateServer
from concord._result import Collector
from concord._table import Table
from concord.v1.job_service_pb2 import Failure, RunRequest, RunResponse
from concord.v1.table_pb2 import Rows

_HEADER = struct.Struct("<3I")  # the bytes of the message, of the numbers that follow it, and of each number


def run_plainly(
    server: PrivateServer, request: RunRequest, tables: Mapping[str, Table], ids: bool, collector: Collector
) -> Generator[RunResponse, None, None]:
    """Send a request and the rows of its tables. Yield the responses, but for numbers, which go into the collector."""
    with socket.socket() as connection:
        line = _Frames(server, connection)
        line.send(request)
        for role in sorted(tables):
            for _, rows, numbers in tables[role].pieces(ids=ids):
                line.send(rows, numbers.data)
            line.send(Rows())
        while (frame := line.receive())[0]:
            message, size, precision = frame
            response = RunResponse.FromString(message)
            if size:
                line.fill(collector.room(response.output, response.chunk.numbers, size // precision, precision))
            else:
                yield response
        failure = Failure.FromString(line.receive()[0])
    if failure.code:
        raise failure_error(failure)


class _Frames:
    def __init__(self, server: PrivateServer, connection: socket.socket) -> None:
        self._server, self._socket = server, connection
        connection.settimeout(None)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._do(connection.connect, server.plain_address)
        self._do(connection.sendall, server.token.encode())

    def send(self, message: Any, numbers: memoryview | None = None) -> None:
        data = message.SerializeToString()
        size, precision = (numbers.nbytes, numbers.itemsize) if numbers else (0, 0)
        self._do(self._socket.sendall, _HEADER.pack(len(data), size, precision) + data)
        if numbers:
            self._do(self._socket.sendall, numbers)

    def receive(self) -> tuple[bytes, int, int]:
        """Read a frame up to its numbers."""
        self.fill(header := bytearray(_HEADER.size))
        length, size, precision = _HEADER.unpack(header)
        self.fill(message := bytearray(length))
        return bytes(message), size, precision

    def fill(self, buffer: Any) -> None:
        rest = memoryview(buffer).cast("B")
        while rest:
            if not (count := self._do(self._socket.recv_into, rest)):
                raise self._server.loss()
            rest = rest[count:]

    def _do(self, operation: Callable[[Any], Any], argument: Any) -> Any:
        try:
            return operation(argument)
        except ConnectionError:
            raise self._server.loss() from None
