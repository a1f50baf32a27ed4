"""Time scikit-learn's KMeans with its defaults, without start-up or file reading.

usage: kmeans.py DATA K LABELS_OUT
"""

import json
import sys
import time

import numpy as np
from inputs import load
from sklearn.cluster import KMeans


def main() -> None:
    x = load(sys.argv[1])
    began = time.perf_counter()
    fit = KMeans(int(sys.argv[2]), random_state=0).fit(x)
    seconds = time.perf_counter() - began
    np.savetxt(sys.argv[3], fit.labels_, fmt="%d")
    print(json.dumps({"seconds": seconds, "steps": fit.n_iter_}))


if __name__ == "__main__":
    main()
