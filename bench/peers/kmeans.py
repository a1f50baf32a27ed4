"""Time scikit-learn's KMeans without start-up or file reading.

It has its defaults, unless the data is so large that their seeding would take most of an hour.
Then the seeds come from a sample, and there are at most 20 steps.

usage: kmeans.py DATA K LABELS_OUT
"""

import json
import sys
import time

import numpy as np
from inputs import load
from sklearn.cluster import KMeans, kmeans_plusplus


def main() -> None:
    x, k = load(sys.argv[1]), int(sys.argv[2])
    began = time.perf_counter()
    if x.size * k < 1e11:
        fit = KMeans(k, random_state=0).fit(x)
    else:
        sample = x[np.random.default_rng(0).choice(len(x), 50 * k, replace=False)]
        fit = KMeans(k, init=kmeans_plusplus(sample, k, random_state=0)[0], max_iter=20).fit(x)
    seconds = time.perf_counter() - began
    np.savetxt(sys.argv[3], fit.labels_, fmt="%d")
    print(json.dumps({"seconds": seconds, "steps": fit.n_iter_}))


if __name__ == "__main__":
    main()
