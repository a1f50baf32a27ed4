"""A job on a private server, over a bare socket: server/plain.go has the protocol.

gRPC would copy each number several times. Here they go straight from and into their arrays.
"""

import socket
import struct
from collections.abc import Generator, Mapping
from typing import Any

from concord._errors import failure_error
from concord._private import PrivateServer
from concord._result import Collector
from concord._table import Table
from concord.v1.job_service_pb2 import Failure, RunRequest, RunResponse

_HEADER = struct.Struct("<3I")  # the bytes of the message, of the numbers that follow it, and of each number


def run_plainly(
    server: PrivateServer, request: RunRequest, tables: Mapping[str, Table], ids: bool, collector: Collector
) -> Generator[RunResponse, None, None]:
    """Send a request and the rows of its tables. Yield the responses, but for numbers, which go into the collector."""
    try:
        with socket.create_connection(server.plain_address, timeout=None) as line:
            line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            line.sendall(server.token.encode() + _frame(request))
            for role in sorted(tables):
                for _, rows, numbers in tables[role].pieces(ids=ids):
                    line.sendall(_frame(rows, numbers.nbytes, numbers.itemsize))
                    line.sendall(numbers.data)
                line.sendall(_HEADER.pack(0, 0, 0))
            while (frame := _receive(line))[0]:
                message, size, precision = frame
                response = RunResponse.FromString(message)
                if size:
                    _fill(line, collector.room(response.output, response.chunk.numbers, size // precision, precision))
                else:
                    yield response
            failure = Failure.FromString(_receive(line)[0])
    except ConnectionError:
        raise server.loss() from None
    if failure.code:
        raise failure_error(failure)


def _frame(message: Any, size: int = 0, precision: int = 0) -> bytes:
    data: bytes = message.SerializeToString()
    return _HEADER.pack(len(data), size, precision) + data


def _receive(line: socket.socket) -> tuple[bytes, int, int]:
    """Read a frame up to its numbers."""
    _fill(line, header := bytearray(_HEADER.size))
    length, size, precision = _HEADER.unpack(header)
    _fill(line, message := bytearray(length))
    return bytes(message), size, precision


def _fill(line: socket.socket, buffer: Any) -> None:
    rest = memoryview(buffer).cast("B")
    while rest:
        if not (count := line.recv_into(rest)):
            raise ConnectionError
        rest = rest[count:]
