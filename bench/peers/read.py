"""Time a file's usual reader, and print the best of TIMES tries as JSON. With "make", write a Parquet file to time.

usage: read.py FILE TIMES | read.py make FILE
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np


def reader(path: str) -> tuple[Callable[[str], Any], Callable[[Any], Any]]:
    """Return what reads the file, and what gives the numbers in its result by rows, as Concord's reader does."""
    if path.endswith(".mtx"):
        from scipy import io

        return lambda path: io.mmread(path, spmatrix=False), lambda matrix: matrix.tocsr()
    if path.endswith(".parquet"):
        from pyarrow import parquet

        def rows(table: Any) -> Any:
            if "embedding" in table.column_names:
                return table["embedding"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
            return table.drop_columns("id").combine_chunks().to_batches()[0].to_tensor().to_numpy()

        return parquet.read_table, rows
    import pandas as pd

    return pd.read_csv, lambda frame: frame.select_dtypes("number").to_numpy()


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
    read, by_rows = reader(path)
    reading = whole = float("inf")
    for _ in range(times):
        start = time.perf_counter()
        table = read(path)
        reading = min(reading, time.perf_counter() - start)
        numbers = by_rows(table)
        whole = min(whole, time.perf_counter() - start)
        rows, total = numbers.shape[0], float(numbers.sum(dtype=float))
        del table, numbers
    print(json.dumps({"seconds": reading, "byRows": whole, "rows": rows, "sum": total}))


if __name__ == "__main__":
    if sys.argv[1] == "make":
        make(sys.argv[2])
    else:
        measure(sys.argv[1], int(sys.argv[2]))
