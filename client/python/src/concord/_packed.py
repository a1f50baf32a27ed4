"""Repeated numbers as arrays. Protobuf would make an object of each, which takes longer than many a job."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def packed_fields(message: Any) -> dict[str, NDArray[Any]]:
    """Return the fields of a message that holds only repeated floats, doubles and int32s that are not negative."""
    data, bodies, at = message.SerializeToString(), {}, 0
    while at < len(data):  # a field is its tag, its length and its values
        number, length, shift = data[at] >> 3, 0, 0
        while shift == 0 or data[at] >= 0x80:
            at += 1
            length, shift = length | (data[at] & 0x7F) << shift, shift + 7
        bodies[number], at = memoryview(data)[at + 1 : at + 1 + length], at + 1 + length
    arrays = {}
    for field in message.DESCRIPTOR.fields:
        body, fixed = bodies.get(field.number, b""), {field.TYPE_FLOAT: "<f4", field.TYPE_DOUBLE: "<f8"}.get(field.type)
        arrays[field.name] = np.frombuffer(body, fixed) if fixed else _varints(np.frombuffer(body, np.uint8))
    return arrays


def _varints(data: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Each byte holds seven bits, the lowest first, and only a number's last byte is under 128."""
    if data.max(initial=0) < 0x80:
        return data.astype(np.int32)
    ends = np.flatnonzero(data < 0x80)
    values, lengths = data[ends].astype(np.int32), np.diff(ends, prepend=-1)
    for back in range(1, lengths.max()):
        values = np.where(lengths > back, values << 7 | data[ends - back] & 0x7F, values)
    return values
