"""Streams batches of 1,000 through scikit-learn's MiniBatchKMeans, in memory: learn from each, then label it."""

import json
import sys
import time

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.metrics import adjusted_rand_score

BATCH, SCORED = 1000, 100


def main(cells_path: str, truth_path: str, k: str, rows: str) -> None:
    truth = np.fromfile(truth_path, np.int32)
    cells = np.fromfile(cells_path, np.float32).reshape(len(truth), -1)
    model = MiniBatchKMeans(int(k), batch_size=BATCH, random_state=0)
    firsts = [first % len(truth) for first in range(0, int(rows), BATCH)]
    labels = []
    start = time.perf_counter()
    for first in firsts:
        labels.append(model.partial_fit(cells[first : first + BATCH]).labels_)
    seconds = time.perf_counter() - start
    known = np.concatenate([truth[first : first + BATCH] for first in firsts[-SCORED:]])
    print(json.dumps({"seconds": seconds, "ari": adjusted_rand_score(known, np.concatenate(labels[-SCORED:]))}))


if __name__ == "__main__":
    main(*sys.argv[1:])
