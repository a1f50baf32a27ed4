"""Arrays, DataFrames and AnnData as the API's tables. What the columns are used for is the server's decision."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from concord._errors import InvalidInput
from concord._text import TextColumn, Typing, stored_numbers
from concord.v1.table_pb2 import Column, Rows, Schema

if TYPE_CHECKING:
    from concord._datasets import Dataset

_CHUNK_BYTES = 1 << 20  # larger ones cost a page fault for every 4 KiB of each copy
_MESSAGE_BYTES = (4 << 20) - (4 << 10)  # leaves room for the rest of a request in gRPC's 4 MiB
_TEXT_BYTES = 16  # a guess at a cell; a chunk that turns out too large is halved
_SAMPLE_ROWS = 1000


@dataclass
class Table:
    """Data that is converted a chunk at a time, and never copied whole."""

    schema: Schema
    numbers: Any  # items × numeric columns: anything whose slices are arrays or sparse matrices
    texts: Sequence[Any] = field(default_factory=list)  # for each text column, an array of str
    ids: Any = None  # anything whose slices are sequences; only `chunks(ids=True)` sends them
    stored: "Dataset | None" = None  # if a server holds the rows, and this table only their number

    @property
    def count(self) -> int:
        return int(self.numbers.shape[0])

    def chunks(self, *, ids: bool = False, most: int | None = None) -> Iterator[tuple[int, Rows]]:
        """Yield consecutive rows, at most `most` at a time, each with the number of rows before them."""
        if self.stored:
            raise InvalidInput("only a job takes a stored dataset: pass the data itself")
        step = max(1, min(_CHUNK_BYTES // self._row_bytes(), most or self.count))
        for low in range(0, self.count, step):
            yield from self._fitting(low, min(self.count, low + step), ids and self.ids is not None)

    def withholding_text(self, references: Sequence[str]) -> "Table":
        """Return the table with no text but in the given columns, if all are plainly names or numbers from 1."""
        columns = self.schema.columns
        keys = [{column.name, str(j + 1)} for j, column in enumerate(columns)]
        if not self.texts or not set(references) <= set().union(*keys):
            return self
        wanted = [not key.isdisjoint(references) for key, column in zip(keys, columns, strict=True) if column.text]
        blank = np.broadcast_to(np.array(""), self.count)
        return replace(self, texts=[cells if sent else blank for cells, sent in zip(self.texts, wanted, strict=True)])

    def with_column(self, name: str, values: Any) -> "Table":
        """Return the table with a last column, of floats or of str. It has a name only if the others do."""
        if self.stored:
            raise InvalidInput(f"with a stored dataset, {name} must name one of its columns")
        if values.shape != (self.count,):
            raise InvalidInput(
                f"{name} must have a value for each of the {self.count} items, and has the shape {values.shape}"
            )
        names, text = {column.name for column in self.schema.columns}, values.dtype.kind != "f"
        while name in names:
            name += "_"
        schema = Schema()
        schema.CopyFrom(self.schema)
        schema.columns.add(name=name if any(names) else "", text=text)
        if text:
            return replace(self, schema=schema, texts=[*self.texts, values])
        return replace(self, schema=schema, numbers=_Widened(self.numbers, values))

    def estimated_bytes(self) -> int:
        return self.count * self._row_bytes()

    def _row_bytes(self) -> int:
        sample = self.numbers[:_SAMPLE_ROWS] if _is_sparse(self.numbers[:1]) else None
        if sample is not None:
            numbers = 4 + 8 * sample.nnz // sample.shape[0]
        else:
            numbers = self.numbers.shape[1] * _precision(self.numbers.dtype).itemsize
        return max(1, int(numbers) + _TEXT_BYTES * len(self.texts))

    def _fitting(self, low: int, high: int, ids: bool) -> Iterator[tuple[int, Rows]]:
        rows = Rows(count=high - low)
        for column in self.texts:
            rows.texts.add().cells.extend(column[low:high].tolist())
        if ids:
            names = self.ids[low:high]
            rows.ids.extend(map(str, names.tolist() if hasattr(names, "tolist") else names))
        size = rows.ByteSize()  # before the numbers are in, for it encodes the whole message
        size += _pack(self.numbers[low:high], rows)
        if size <= _MESSAGE_BYTES:
            yield low, rows
        elif rows.count == 1:
            raise InvalidInput(
                f"item {low + 1} takes {size} bytes, and the limit is {_MESSAGE_BYTES}", "INPUT_TOO_LARGE"
            )
        else:
            yield from self._fitting(low, (low + high) // 2, ids)
            yield from self._fitting((low + high) // 2, high, ids)


class _Widened:
    """Numbers and one more column, in their precision, which are joined a slice at a time."""

    def __init__(self, numbers: Any, column: Any) -> None:
        self.shape, self.dtype = (numbers.shape[0], numbers.shape[1] + 1), _precision(numbers.dtype)
        self._numbers, self._column = numbers, column.astype(self.dtype).reshape(-1, 1)

    def __getitem__(self, rows: slice) -> Any:
        block, column = self._numbers[rows], self._column[rows]
        if not _is_sparse(block):
            return np.hstack([block, column])
        from scipy import sparse

        return sparse.hstack([block, sparse.csr_matrix(column)], format="csr")


def array_table(data: Any, typing: Typing) -> Table:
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
        return _loose_table(data, typing)
    _precision(data.dtype)
    return Table(Schema(columns=[Column()] * data.shape[1]), data)


def check_shape(shape: tuple[int, ...]) -> None:
    if shape[1:] == (0,):  # in the words that scikit-learn's checks look for
        raise InvalidInput(f"the data has 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
    if len(shape) not in (1, 2) or 0 in shape:
        raise InvalidInput(f"the data must be items × features, and has the shape {shape}")


def _loose_table(cells: Any, typing: Typing) -> Table:
    """Take objects or strings, each column as numbers or as text."""
    columns = [None if typing.labels else stored_numbers(column) for column in cells.T]
    loose = [TextColumn("", j, _array_text(cells[:, j])) for j, numbers in enumerate(columns) if numbers is None]
    typed = iter(typing.apply(loose, len(columns)))
    schema, numbers, texts = Schema(), [np.empty((len(cells), 0))], []
    for stored in columns:
        column = next(typed) if stored is None else stored
        if column.dtype.kind == "f":
            numbers.append(column.reshape(len(cells), -1))
            schema.columns.extend([Column()] * numbers[-1].shape[1])
        else:
            texts.append(column)
            schema.columns.add(text=True)
    return Table(schema, np.hstack(numbers), texts)


def _array_text(column: Any) -> Any:
    text = np.char.strip(column.astype(str))
    text[np.isin(text, ["nan", "<NA>"]) | [cell is None for cell in column]] = ""
    return text


def anndata_table(data: Any, layer: str | None = None) -> Table:
    """Take X, which may be on disk, or a layer, as the command takes a 10x folder."""
    numbers = data.X if layer is None else data.layers[layer]
    if numbers is None or 0 in data.shape:
        raise InvalidInput("the AnnData has nothing in X: pass one of its layers, or an entry of its obsm")
    numbers = numbers.tocsr() if _is_sparse(numbers) else numbers
    # Beside gene expression, other kinds of feature, such as antibodies, are annotations.
    genes = np.asarray(data.var.get("feature_types", "") == "Gene Expression")
    features = genes if genes.any() else np.ones(data.shape[1], bool)
    sample = numbers[:_SAMPLE_ROWS][:, features]
    values = sample.data if _is_sparse(sample) else np.asarray(sample)
    counts = bool(np.all(values >= 0) and np.all(values % 1 == 0) and np.any(values > 1))
    columns = [Column(name=str(name), annotation=not used) for name, used in zip(data.var_names, features, strict=True)]
    return Table(Schema(columns=columns, holds="counts" if counts else ""), numbers, ids=data.obs_names)


def check_every_pair(table: Table) -> None:
    """Refuse sparse distances that leave out pairs, as a graph of neighbours does: those would be at distance 0."""
    items, width = table.numbers.shape
    if items != width or not _is_sparse(table.numbers[:1]):
        return
    listed = table.numbers[:].tocoo()
    listed.sum_duplicates()
    if np.count_nonzero(listed.row != listed.col) < items * (items - 1):
        raise InvalidInput(
            "the sparse matrix leaves out some pairs, which would be at distance 0: "
            "pass the observations, or toarray() if those pairs really are equal"
        )


def _is_sparse(data: Any) -> bool:
    return hasattr(data, "tocsr")


def _precision(dtype: Any) -> "np.dtype[Any]":
    """Return single precision if it holds every value of a type, and else double."""
    if dtype.kind not in "biuf":
        lead = "Complex data not supported: " if dtype.kind == "c" else ""  # as scikit-learn says it
        raise InvalidInput(f"{lead}the data must be real numbers, and has the type {dtype}")
    return np.dtype("<f4" if np.can_cast(dtype, np.float32) else "<f8")


def _pack(block: Any, rows: Rows) -> int:
    """Put a block's numbers into the message, and return how many bytes they take."""
    if not _is_sparse(block):
        numbers = np.asarray(block, _precision(block.dtype))
        setattr(rows, f"float{8 * numbers.itemsize}s", numbers.tobytes())
        return numbers.nbytes
    block = block.tocsr()
    if not block.has_canonical_format:
        block = block.copy()
        block.sum_duplicates()
    if block.dtype.itemsize > 4 and np.any(np.isfinite(block.data) & (np.abs(block.data) > np.finfo("f4").max)):
        raise InvalidInput("a sparse matrix travels in single precision, and this has a value beyond ±3.4e38")
    rows.sparse.starts = block.indptr.astype("<u4").tobytes()
    rows.sparse.columns = block.indices.astype("<u4").tobytes()
    rows.sparse.values = block.data.astype("<f4").tobytes()
    return 4 * len(block.indptr) + 8 * len(block.data)
