"""Time scikit-learn's KMeans with its defaults, without start-up or file reading.

usage: kmeans.py DATA.npy K
"""

import json
import sys
import time

import numpy as np
from sklearn.cluster import KMeans


def main() -> None:
    x = np.load(sys.argv[1])
    began = time.perf_counter()
    labels = KMeans(int(sys.argv[2]), random_state=0).fit(x).labels_
    seconds = time.perf_counter() - began
    clusters = (x[labels == label].astype(np.float64) for label in np.unique(labels))
    sse = sum(float(np.square(rows - rows.mean(axis=0)).sum()) for rows in clusters)
    print(json.dumps({"seconds": seconds, "sse": sse}))


if __name__ == "__main__":
    main()
