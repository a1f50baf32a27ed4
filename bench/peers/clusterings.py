"""Write an input for combine.

usage: clusterings.py runs DATA.npy ITEMS RUNS K OUT.csv | noisy TRUTH RUNS OUT.npy
"""

import sys
from collections.abc import Callable

import numpy as np
from sklearn.cluster import KMeans


def runs(data: str, items: str, count: str, k: str, out: str) -> None:
    """Save the labels of short K-means runs on the first items."""
    x = np.load(data)[: int(items)]
    fits = (KMeans(int(k), init="random", n_init=1, max_iter=2, random_state=run) for run in range(int(count)))
    np.savetxt(out, np.column_stack([fit.fit_predict(x) for fit in fits]), fmt="%d", delimiter=",")


def noisy(truth: str, count: str, out: str) -> None:
    """Save copies of the true labels, each with a fifth of them drawn afresh."""
    y, rng = np.loadtxt(truth, dtype=np.int16), np.random.default_rng(1)
    copies = [np.where(rng.random(len(y)) < 0.2, rng.permutation(y), y) for _ in range(int(count))]
    np.save(out, np.column_stack(copies))


if __name__ == "__main__":
    makers: list[Callable[..., None]] = [runs, noisy]
    {make.__name__: make for make in makers}[sys.argv[1]](*sys.argv[2:])
