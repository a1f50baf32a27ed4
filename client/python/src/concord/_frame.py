"""A pandas DataFrame as a table. This module is imported only once one is met."""

from typing import Any

import numpy as np
import pandas as pd

from concord._errors import InvalidInput, warn
from concord._table import Table, check_shape
from concord._text import TextColumn, Typing, stored_numbers
from concord.v1.table_pb2 import Column, Schema


def frame_table(frame: Any, typing: Typing) -> Table:
    """Take each column as the command would take it from a file."""
    frame = frame.to_frame(name=frame.name or "") if frame.ndim == 1 else frame.copy(deep=False)
    check_shape(frame.shape)
    frame = _spread_vectors(frame)
    _type_columns(frame, typing)
    frame = _spread_vectors(frame)  # those that were written as text
    names, dtypes = _names(frame), list(frame.dtypes)
    schema = Schema(columns=[Column(name=name) for name in names])
    bits = all(dtype.kind == "b" for dtype in dtypes)
    texts, numeric, flags = [], [], []
    for j, dtype in enumerate(dtypes):
        if bits or dtype.kind in "iuf":
            numeric.append(j)
            continue
        schema.columns[j].text = True
        texts.append(frame.iloc[:, j].to_numpy() if _is_loose(dtype) else _text(frame.iloc[:, j]))
        if dtype.kind == "b" and typing.may_measure(names[j], j, len(names)):
            flags.append(frame.columns[j])
    if flags and numeric:
        warn(
            f"True and False are text, so {flags!r:.200} may be left out: name them in categorical, or make them numbers"
        )
    ids = None if frame.index.equals(pd.RangeIndex(len(frame))) else frame.index
    return Table(schema, _Numbers(frame.iloc[:, numeric] if texts else frame), texts, ids)


def _names(frame: Any) -> list[str]:
    unnamed = frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    return [""] * frame.shape[1] if unnamed else [str(name) for name in frame.columns]


def _is_loose(dtype: Any) -> bool:
    return bool(dtype == np.dtype(object) or isinstance(dtype, pd.StringDtype))


def _type_columns(frame: Any, typing: Typing) -> None:
    """Replace each column of objects or strings by one of numbers, of vectors, or of str."""
    names, loose = _names(frame), []
    for j, dtype in enumerate(frame.dtypes):
        numbers = stored_numbers(frame.iloc[:, j].to_numpy()) if dtype == np.dtype(object) else None
        if numbers is not None and not typing.labels:
            frame.isetitem(j, numbers)
        elif _is_loose(dtype):
            loose.append(TextColumn(names[j], j, _text(frame.iloc[:, j])))
    for column, cells in zip(loose, typing.apply(loose, len(names)), strict=True):
        values = list(cells) if cells.ndim == 2 else cells
        frame.isetitem(column.place, pd.Series(values, frame.index, object if cells.ndim == 2 else cells.dtype))


def _spread_vectors(frame: Any) -> Any:
    """Make the columns name_1, name_2, … of each column of vectors, such as embeddings."""
    parts: list[Any] = []
    done = 0
    for j in np.flatnonzero(frame.dtypes == np.dtype(object)).tolist():
        name, present = frame.columns[j], frame.iloc[:, j].notna().to_numpy()
        cells = frame.iloc[:, j].to_numpy()[present]
        if len(cells) == 0 or np.ndim(cells[0]) != 1:
            continue
        try:
            vectors = np.stack(cells)
        except ValueError:
            raise InvalidInput(f"the vectors in the column {name!r} differ in length") from None
        names = [f"{name}_{i + 1}" for i in range(vectors.shape[1])]
        spread = pd.DataFrame(vectors, np.flatnonzero(present), names).reindex(range(len(frame)))
        parts, done = [*parts, frame.iloc[:, done:j].reset_index(drop=True), spread], j + 1
    if not parts:
        return frame
    return pd.concat([*parts, frame.iloc[:, done:].reset_index(drop=True)], axis=1).set_axis(frame.index)


def mark_ids(frame: Any, schema: Schema) -> None:
    """Among clusterings, set aside each column that would put every item alone."""
    if frame.ndim == 2 and len(frame) > 2 and frame.shape[1] == len(schema.columns) > 1:
        for j, described in enumerate(schema.columns):
            described.annotation = frame.iloc[:1000, j].is_unique and frame.iloc[:, j].is_unique


class _Numbers:
    """The numeric columns of a frame, as an array that is made a slice at a time."""

    def __init__(self, frame: Any) -> None:
        dtypes = set(frame.dtypes)
        self._frame, self.shape = frame, frame.shape
        self._nullable = not all(isinstance(dtype, np.dtype) for dtype in dtypes)
        single = not self._nullable and all(np.can_cast(dtype, np.float32) for dtype in dtypes)
        self.dtype = np.dtype(np.float32 if single else np.float64)

    def __getitem__(self, rows: slice) -> Any:
        block = self._frame.iloc[rows]
        return block.to_numpy(self.dtype, na_value=np.nan) if self._nullable else block.to_numpy(self.dtype)


def _text(column: Any) -> Any:
    """Return a column as an array of str, with "" where it has no value."""
    codes, values = pd.factorize(column)
    return np.array([*map(str.strip, map(str, values.tolist())), ""], dtype=object)[codes]
