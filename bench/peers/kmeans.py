"""Time scikit-learn's KMeans with its defaults, without start-up or file reading.

usage: kmeans.py DATA K [LABELS_OUT]
"""

import json
import sys
import time
from typing import Any

import numpy as np
from inputs import load
from scipy import sparse
from sklearn.cluster import KMeans


def squared_error(rows: Any) -> float:
    if sparse.issparse(rows):
        return float(rows.power(2).sum() - np.square(rows.sum(axis=0)).sum() / rows.shape[0])
    return float(np.square(rows - rows.mean(axis=0)).sum())


def main() -> None:
    x = load(sys.argv[1])
    began = time.perf_counter()
    fit = KMeans(int(sys.argv[2]), random_state=0).fit(x)
    seconds = time.perf_counter() - began
    sse = sum(squared_error(x[fit.labels_ == label].astype(np.float64)) for label in np.unique(fit.labels_))
    for out in sys.argv[3:]:
        np.savetxt(out, fit.labels_, fmt="%d")
    print(json.dumps({"seconds": seconds, "sse": sse, "steps": fit.n_iter_}))


if __name__ == "__main__":
    main()
