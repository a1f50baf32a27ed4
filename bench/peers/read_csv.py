"""Time pandas.read_csv on FILE, and print the best of TIMES tries as JSON."""

import json
import sys
import time

import pandas as pd


def main(path: str, times: int) -> None:
    best = float("inf")
    for _ in range(times):
        start = time.perf_counter()
        frame = pd.read_csv(path)
        best = min(best, time.perf_counter() - start)
    total = float(frame.select_dtypes("number").to_numpy().sum())
    print(json.dumps({"seconds": best, "rows": len(frame), "sum": total}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
