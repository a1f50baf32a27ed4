"""Arrays, DataFrames and AnnData as the API's tables. What the columns are used for is the server's decision."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from concord._errors import InvalidInput
from concord._text import spelled_numbers
from concord.v1.table_pb2 import Column, Rows, Schema

_CHUNK_BYTES = 1 << 20  # larger ones cost a page fault for every 4 KiB of each copy
_MESSAGE_BYTES = (4 << 20) - (4 << 10)  # leaves room for the rest of a request in gRPC's 4 MiB
_TEXT_BYTES = 16  # a guess at a cell; a chunk that turns out too large is halved
_SAMPLE_ROWS = 1000

# Says of a column, by its name, its place and the number of columns, whether the options let it be a measurement.
Measured = Callable[[str, int, int], bool]
Piece = tuple[int, Rows, NDArray[Any]]


@dataclass
class Table:
    """Data that is converted a chunk at a time, and never copied whole."""

    schema: Schema
    numbers: Any  # items × numeric columns: anything whose slices are arrays or sparse matrices
    texts: Sequence[Any] = field(default_factory=list)  # for each text column, an array of str
    ids: Any = None  # anything whose slices are sequences; only `chunks(ids=True)` sends them

    @property
    def count(self) -> int:
        return int(self.numbers.shape[0])

    def chunks(self, *, ids: bool = False, most: int | None = None) -> Iterator[tuple[int, Rows]]:
        """Yield consecutive rows, at most `most` at a time, each with the number of rows before them."""
        for first, rows, numbers in self.pieces(ids=ids, most=most):
            setattr(rows, f"float{8 * numbers.itemsize}s", numbers.tobytes())
            yield first, rows

    def pieces(self, *, ids: bool = False, most: int | None = None) -> Iterator[Piece]:
        """Yield the chunks with their dense numbers apart, which are then not copied if they can be sent as they lie."""
        step = max(1, min(_CHUNK_BYTES // self._row_bytes(), most or self.count))
        for low in range(0, self.count, step):
            yield from self._fitting(low, min(self.count, low + step), ids and self.ids is not None)

    def estimated_bytes(self) -> int:
        return self.count * self._row_bytes()

    def _row_bytes(self) -> int:
        sample = self.numbers[:_SAMPLE_ROWS] if _is_sparse(self.numbers[:1]) else None
        if sample is not None:
            numbers = 4 + 8 * sample.nnz // sample.shape[0]
        else:
            numbers = self.numbers.shape[1] * _precision(self.numbers.dtype).itemsize
        return max(1, int(numbers) + _TEXT_BYTES * len(self.texts))

    def _fitting(self, low: int, high: int, ids: bool) -> Iterator[Piece]:
        rows = Rows(count=high - low)
        numbers = _pack(self.numbers[low:high], rows)
        for column in self.texts:
            rows.texts.add().cells.extend(column[low:high].tolist())
        if ids:
            rows.ids.extend(map(str, self.ids[low:high]))
        if (size := rows.ByteSize() + numbers.nbytes) <= _MESSAGE_BYTES:
            yield low, rows, numbers
        elif rows.count == 1:
            raise InvalidInput(f"item {low + 1} takes {size} bytes, and the limit is {_MESSAGE_BYTES}")
        else:
            yield from self._fitting(low, (low + high) // 2, ids)
            yield from self._fitting((low + high) // 2, high, ids)


def array_table(data: Any, measured: Measured) -> Table:
    """Take numbers or text with an item in each row. One dimension is one column."""
    if isinstance(data, str | bytes | os.PathLike):
        raise TypeError(f"{data!r:.80} is no table: read a file first, with pandas or anndata, or use the command")
    if _is_sparse(data):
        data = data.tocsr()
    elif isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(_precision(data.dtype)), np.nan)
    else:
        try:
            data = np.asarray(data)
        except ValueError as error:
            raise InvalidInput(f"the rows must all have the same length: {error}") from None
    if data.ndim == 0:
        raise TypeError(
            f"the data must be an array, a sparse matrix, a DataFrame or an AnnData, and not {data.item()!r:.80}"
        )
    check_shape(data.shape)
    if data.ndim == 1:
        data = data.reshape(-1, 1)
    if data.dtype.kind in "OUS":
        return _loose_table(data, measured)
    _precision(data.dtype)
    return Table(Schema(columns=[Column()] * data.shape[1]), data)


def check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) not in (1, 2) or 0 in shape:
        raise InvalidInput(f"the data must be items × features, and has the shape {shape}")


def _loose_table(cells: Any, measured: Measured) -> Table:
    """Take objects or strings, each column as numbers or as text."""
    schema, numbers, texts = Schema(), [], []
    for j, column in enumerate(cells.T):
        text = np.char.strip(column.astype(str))
        text[np.isin(text, ["None", "nan", "<NA>"])] = ""
        spelled = spelled_numbers(text, f"column {j + 1}") if measured("", j, cells.shape[1]) else None
        schema.columns.add(text=spelled is None)
        if spelled is None:
            texts.append(text)
        else:
            numbers.append(spelled)
    return Table(schema, np.array(numbers).reshape(len(numbers), len(cells)).T, texts)


def anndata_table(data: Any) -> Table:
    """Take X, which may be on disk. Whole numbers from 0 up are raw counts, as in a 10x folder."""
    if data.X is None or 0 in data.shape:
        raise InvalidInput("the AnnData has nothing in X: pass one of its layers, or an entry of its obsm")
    numbers = data.X.tocsr() if _is_sparse(data.X) else data.X
    sample = numbers[:_SAMPLE_ROWS]
    values = sample.data if _is_sparse(sample) else np.asarray(sample)
    counts = bool(np.all(values >= 0) and np.all(values % 1 == 0) and np.any(values > 1))
    schema = Schema(columns=[Column(name=str(name)) for name in data.var_names], holds="counts" if counts else "")
    return Table(schema, numbers, ids=data.obs_names)


def _is_sparse(data: Any) -> bool:
    return hasattr(data, "tocsr")


def _precision(dtype: Any) -> "np.dtype[Any]":
    """Return single precision if it holds every value of a type, and else double."""
    if dtype.kind not in "biuf":
        raise InvalidInput(f"the data must be real numbers, and has the type {dtype}")
    return np.dtype("<f4" if np.can_cast(dtype, np.float32) else "<f8")


def _pack(block: Any, rows: Rows) -> NDArray[Any]:
    """Return a dense block's numbers row by row. A sparse one goes into the message, and leaves none."""
    if not _is_sparse(block):
        return np.ascontiguousarray(block, _precision(block.dtype)).reshape(-1)
    block = block.tocsr()
    if not block.has_canonical_format:
        block = block.copy()
        block.sum_duplicates()
    if block.dtype.itemsize > 4 and np.any(np.isfinite(block.data) & (np.abs(block.data) > np.finfo("f4").max)):
        raise InvalidInput("a sparse matrix travels in single precision, and this has a value beyond ±3.4e38")
    rows.sparse.starts = block.indptr.astype("<u4").tobytes()
    rows.sparse.columns = block.indices.astype("<u4").tobytes()
    rows.sparse.values = block.data.astype("<f4").tobytes()
    return np.empty(0)
