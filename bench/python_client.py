"""Time one function of the Python client, with its server up and its data in memory.

usage: python_client.py BINARY TIMES FUNCTION DATA [OPTION=VALUE...]
"""

import json
import os
import statistics
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np


def main() -> None:
    os.environ["CONCORD_BINARY"], times, function, path, *words = sys.argv[1:]
    options = {name: int(value) if value.isdigit() else value for name, value in (word.split("=") for word in words)}
    data = np.load(path) if path.endswith(".npy") else import_module("pandas").read_csv(path, index_col=0)
    sys.path.insert(0, str(Path(__file__).parents[1] / "client" / "python" / "src"))
    concord = import_module("concord")
    began = time.perf_counter()
    concord.pdist([[0], [1]])
    start, seconds = time.perf_counter() - began, []
    for _ in range(int(times)):
        began = time.perf_counter()
        getattr(concord, function)(data, **options)
        seconds.append(time.perf_counter() - began)
    print(json.dumps({"seconds": statistics.median(seconds), "start": start}))


if __name__ == "__main__":
    main()
