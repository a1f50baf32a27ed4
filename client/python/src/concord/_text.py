"""Columns of text, some of which are really numbers. The server tells which, by the rules that the command uses."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from concord._errors import InvalidInput
from concord.v1.dataset_service_pb2 import ParseColumnsRequest, ParseColumnsResponse, ParsedColumn, UnparsedColumn

_CALL_CHARACTERS = 200_000  # each takes up to four bytes, of the 1,000 KiB that a call may have
_CELL_OVERHEAD = 4
_LEAST_SAMPLE_CHARACTERS = 2000


@dataclass
class TextColumn:
    name: str  # empty if the data has no names
    place: int
    cells: NDArray[Any]  # of str, with "" where there is no value


@dataclass
class Typing:
    """Gives columns of text their types, as the options allow."""

    parse: Callable[[ParseColumnsRequest], ParseColumnsResponse]
    used: Sequence[Any] = ()  # the option `columns`
    as_text: Sequence[Any] = ()  # `drop` and `categorical`
    labels: bool = False  # every cell is a name

    def may_measure(self, name: str, place: int, width: int) -> bool:
        """Say whether the options let a column hold numbers."""
        if self.labels or _is_among(self.as_text, name, place, width):
            return False
        return not self.used or _is_among(self.used, name, place, width)

    def apply(self, columns: Sequence[TextColumn], width: int) -> list[NDArray[Any]]:
        """Return each of a table's text columns as numbers, as a matrix of vectors, or as text with "" for its gaps."""
        typed = {column.place: column.cells for column in columns}
        if self.labels or not columns:
            return list(typed.values())
        doubtful = [column for column in columns if self.may_measure(column.name, column.place, width)]
        firsts, missing = self._parse_first_cells(doubtful)
        for column, (count, first) in zip(doubtful, firsts, strict=True):
            if first.HasField("form"):
                typed[column.place] = self._numbers(column, count, first)
        return [cells if cells.dtype.kind == "f" else _blanked(cells, missing) for cells in typed.values()]

    def _parse_first_cells(self, columns: Sequence[TextColumn]) -> tuple[list[tuple[int, ParsedColumn]], set[str]]:
        """Return how many cells of each column were sent, with the answer; and the spellings of a missing value."""
        share = max(_LEAST_SAMPLE_CHARACTERS, _CALL_CHARACTERS // max(1, len(columns)))
        requests, room = [ParseColumnsRequest()], _CALL_CHARACTERS
        for column in columns:
            cells = next(_batches(column.cells, np.flatnonzero(column.cells != ""), share), [])
            size = sum(len(text) + _CELL_OVERHEAD for text in (column.name, *cells))
            if size > room:
                requests.append(ParseColumnsRequest())
                room = _CALL_CHARACTERS
            room -= size
            requests[-1].columns.add(name=column.name, number=column.place + 1, cells=cells, used=bool(self.used))
        responses = [self.parse(request) for request in requests]
        counts = [len(column.cells) for request in requests for column in request.columns]
        answers = [answer for response in responses for answer in response.columns]
        return list(zip(counts, answers, strict=True)), set(responses[0].missing)

    def _numbers(self, column: TextColumn, count: int, first: ParsedColumn) -> NDArray[Any]:
        length = first.form.vector_length
        numbers = np.full((len(column.cells), max(1, length)), np.nan)
        rows = np.flatnonzero(column.cells != "")
        _store(numbers, column, rows[:count], first)
        for cells in _batches(column.cells, rows[count:], _CALL_CHARACTERS):
            (answer,) = self.parse(ParseColumnsRequest(columns=[UnparsedColumn(cells=cells, form=first.form)])).columns
            _store(numbers, column, rows[count : count + len(cells)], answer)
            count += len(cells)
        return numbers if length else numbers[:, 0]


def stored_numbers(objects: NDArray[Any]) -> NDArray[Any] | None:
    """Return a column of Python's numbers and None as floats, which need no parsing; and None for any other."""
    if objects.dtype.kind != "O" or not isinstance(objects[0], Real | None):
        return None
    kinds = set(map(type, objects)) - {type(None)}
    return objects.astype(np.float64) if all(issubclass(kind, Real) and kind is not bool for kind in kinds) else None


def _is_among(references: Sequence[Any], name: str, place: int, width: int) -> bool:
    own = {name.lower(), str(place), str(place - width)}
    return any(str(reference).lower() in own for reference in references)


def _batches(cells: NDArray[Any], rows: NDArray[Any], characters: int) -> Iterator[list[str]]:
    """Yield the cells of some rows, about so many characters at a time. A longer cell than a call holds is cut."""
    batch: list[str] = []
    size = 0
    for low in range(0, len(rows), 1000):
        for cell in cells[rows[low : low + 1000]].tolist():
            if batch and size + len(cell) + _CELL_OVERHEAD > characters:
                yield batch
                batch, size = [], 0
            batch.append(cell[:_CALL_CHARACTERS])
            size += len(cell) + _CELL_OVERHEAD
    if batch:
        yield batch


def _store(numbers: NDArray[Any], column: TextColumn, rows: NDArray[Any], answer: ParsedColumn) -> None:
    if answer.HasField("stray"):
        row, where = rows[answer.stray], f"the column {column.name!r}" if column.name else f"column {column.place + 1}"
        raise InvalidInput(
            f"item {row + 1} has {str(column.cells[row])!r:.80} in {where}, which otherwise holds finite numbers: "
            "mend it, or name the column in drop or categorical"
        )
    numbers[np.delete(rows, list(answer.gaps))] = np.frombuffer(answer.float64s, "<f8").reshape(-1, numbers.shape[1])


def _blanked(cells: NDArray[Any], missing: set[str]) -> NDArray[Any]:
    found = missing.intersection(cells.tolist()) - {""}
    return np.where(np.isin(cells, list(found)), "", cells) if found else cells
