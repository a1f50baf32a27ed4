"""Peers and inputs for the combine cases. Prints JSON; times leave out start-up."""

import json
import subprocess
import sys
import time
from collections.abc import Callable

import fastcluster
import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans

Report = dict[str, float]


def ensemble(data: str, items: str, runs: str, k: str, out: str) -> Report:
    """Save the labels of short K-means runs on the first items."""
    x = np.load(data)[: int(items)]
    fits = (KMeans(int(k), init="random", n_init=1, max_iter=2, random_state=run) for run in range(int(runs)))
    np.savetxt(out, np.column_stack([fit.fit_predict(x) for fit in fits]), fmt="%d", delimiter=",")
    return {}


def noisy(truth: str, runs: str, out: str) -> Report:
    """Save copies of the true labels, each with a fifth of them drawn afresh."""
    y, rng = np.loadtxt(truth, dtype=np.int16), np.random.default_rng(1)
    copies = [np.where(rng.random(len(y)) < 0.2, rng.permutation(y), y) for _ in range(int(runs))]
    np.save(out, np.column_stack(copies))
    return {}


def coassociation(path: str) -> tuple[sparse.csr_array, int]:
    """Return the runs that label each pair alike, and the number of runs."""
    labels = np.loadtxt(path, dtype=np.int32, delimiter=",")
    n, runs = labels.shape
    columns = (labels + np.arange(runs) * (labels.max() + 1)).ravel()
    incidence = sparse.csr_array((np.ones(n * runs, np.int32), columns, np.arange(n + 1) * runs))
    return incidence @ incidence.T, runs


def average(path: str, k: str, out: str) -> Report:
    counts, runs = coassociation(path)
    tree = fastcluster.linkage(1 - squareform(counts.toarray(), checks=False) / runs, "average", preserve_input=False)
    np.savetxt(out, fcluster(tree, int(k), "maxclust"), fmt="%d")
    return {}


def metis(path: str, k: str, ours: str, graph: str) -> Report:
    """Compare our cut of the co-association graph with that of gpmetis at a balance of 3%."""
    counts, _ = coassociation(path)
    counts.setdiag(0)
    counts.eliminate_zeros()
    with open(graph, "w") as file:
        print(counts.shape[0], counts.nnz // 2, "001", file=file)
        for lo, hi in zip(counts.indptr[:-1], counts.indptr[1:], strict=True):
            print(*np.column_stack([counts.indices[lo:hi] + 1, counts.data[lo:hi]]).ravel().tolist(), file=file)
    start = time.perf_counter()
    subprocess.run(["gpmetis", "-ufactor=30", graph, k], check=True, capture_output=True)
    report, edges = {"seconds": time.perf_counter() - start}, counts.tocoo()
    theirs = np.loadtxt(f"{graph}.part.{k}", dtype=int)
    for name, parts in (
        ("ours", np.loadtxt(ours, dtype=int, delimiter=",", skiprows=1, usecols=1)),
        ("theirs", theirs),
    ):
        report[name] = float(edges.data[parts[edges.row] != parts[edges.col]].sum() / 2)
        report[f"{name}_balance"] = float(np.bincount(parts).max() * int(k) / len(parts))
    return report


def main() -> None:
    tasks: list[Callable[..., Report]] = [ensemble, noisy, average, metis]
    task, start = ({task.__name__: task for task in tasks}[sys.argv[1]], time.perf_counter())
    report = task(*sys.argv[2:])
    print(json.dumps({"seconds": time.perf_counter() - start} | report))


if __name__ == "__main__":
    main()
