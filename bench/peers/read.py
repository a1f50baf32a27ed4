"""Time a file's usual reader, and print the best of TIMES tries as JSON. With "make", write a Parquet file to time.

usage: read.py FILE TIMES | read.py make FILE
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np


def reader(path: str) -> tuple[Callable[[str], Any], Callable[[Any], float]]:
    """Return what reads the file, and what adds up the numbers in its result."""
    if path.endswith(".mtx"):
        from scipy import io

        return io.mmread, lambda matrix: matrix.sum()
    if path.endswith(".parquet"):
        from pyarrow import parquet, types

        def total(table: Any) -> float:
            chunks = [c.flatten() if types.is_list(c.type) else c for column in table for c in column.chunks]
            return sum(c.to_numpy().sum(dtype=float) for c in chunks if types.is_floating(c.type))

        return parquet.read_table, total
    import pandas as pd

    return pd.read_csv, lambda frame: frame.select_dtypes("number").to_numpy().sum()


def make(path: str) -> None:
    """Write about 600 MB with pyarrow's defaults: an id, and either one embedding or 64 columns of doubles."""
    import pyarrow as pa
    from pyarrow import parquet

    rng = np.random.default_rng(1)
    if "vectors" in path:
        rows, width = 400_000, 384
        cells = rng.standard_normal(rows * width, np.float32)
        columns = {"embedding": pa.ListArray.from_arrays(np.arange(rows + 1, dtype=np.int32) * width, cells)}
    else:
        rows = 1_200_000
        columns = {f"x{j}": rng.standard_normal(rows) for j in range(64)}
    parquet.write_table(pa.table({"id": [f"item {i}" for i in range(rows)], **columns}), path)


def measure(path: str, times: int) -> None:
    read, total = reader(path)
    best, table = float("inf"), None
    for _ in range(times):
        del table
        start = time.perf_counter()
        table = read(path)
        best = min(best, time.perf_counter() - start)
    assert table is not None
    print(json.dumps({"seconds": best, "rows": table.shape[0], "sum": float(total(table))}))


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make(sys.argv[2])
    else:
        measure(sys.argv[1], int(sys.argv[2]))
