"""Rows that a stream cannot take."""

import csv
import io
import json
import os
from collections.abc import Callable, Collection, Iterable
from typing import Any

import numpy as np

from concord._result import Labels
from concord.v1.table_pb2 import Schema


def new_columns(frame: Any, schema: Schema) -> list[Any]:
    """Return the columns of a frame that a stream does not have, if it has all those that the stream has."""
    known = {column.name for column in schema.columns}
    kept = {name for name in frame.columns if str(name) in known or f"{name}_1" in known}
    covered = set(map(str, kept))
    if not known or not all(name in covered or name.rpartition("_")[0] in covered for name in known):
        return []
    return [name for name in frame.columns if name not in kept]


def mark_stray_words(frame: Any, schema: Schema, missing: Callable[[], Collection[str]]) -> tuple[Any, dict[int, str]]:
    """Make each word in a column of numbers infinite, so that the server leaves its row out. Return why, by row.

    Until a stream has columns, a column holds numbers if most of its cells do.
    """
    import pandas as pd

    numeric = {column.name for column in schema.columns if not column.text}
    frame, problems = frame.copy(deep=False), {}
    for j, name in enumerate(frame.columns):
        if frame.dtypes.iloc[j].kind != "O" or schema.columns and str(name) not in numeric:
            continue
        cells = frame.iloc[:, j].astype(object)
        texts = cells.map(str).str.strip()
        numbers = pd.to_numeric(texts, errors="coerce").to_numpy(float, copy=True)
        unread = np.isnan(numbers)
        words = unread & cells.notna().to_numpy() & ~texts.isin(["", *missing()]).to_numpy()
        if not words.any() or not schema.columns and words.sum() > (~unread).sum():
            continue
        for row in np.flatnonzero(words).tolist():
            problems[row] = f"{texts.iloc[row]!r:.60} is not a number, but the column {name!r} is numeric"
        numbers[words] = np.inf
        frame.isetitem(j, numbers)
    return frame, problems


def write_rejects(path: str | os.PathLike[str], data: Any, rejects: Iterable[tuple[int, int, str]]) -> None:
    """Append a line of JSON for each row, sequence number and problem, as the command does."""
    with open(path, "a", encoding="utf-8") as file:
        for row, sequence, problem in rejects:
            record = {"sequence": sequence, "problem": problem, "row": _row_text(data, row)}
            file.write(json.dumps(record) + "\n")


def _row_text(data: Any, row: int) -> str:
    cells = data.iloc[row] if hasattr(data, "iloc") else getattr(data, "X", data)[row]
    if hasattr(cells, "toarray"):
        cells = cells.toarray()
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(np.ravel(np.asarray(cells, object)).tolist())
    return line.getvalue()


def with_gaps(labels: Labels, count: int, rejected: Collection[int]) -> Labels:
    """Give the rejected rows their places among the labels, with no cluster."""
    kept = np.ones(count, bool)
    kept[list(rejected)] = False

    def spread(values: Any, gap: Any) -> Any:
        column = np.full(count, gap)
        column[kept] = [] if values is None else values
        return column

    none = np.float32("nan")
    return Labels(spread(labels.labels, np.int32(-1)), spread(labels.confidence, none), spread(labels.novelty, none))
