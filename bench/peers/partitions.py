"""Time the peer of inspect, kmeans, stability or combine, from file to file, and compare the results.

usage: partitions.py SUMMARY.json LABELS.npy DATA TASK [OPTION...]

SUMMARY and LABELS are Concord's. The time leaves out start-up and the comparison.
"""

import json
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import fastcluster
import numpy as np
import pandas as pd
from inputs import load
from scipy import sparse
from scipy.cluster.hierarchy import fcluster
from scipy.spatial.distance import squareform
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.sparsefuncs import mean_variance_axis

SAMPLE = 20_000  # the most rows that Concord fits its preparation on

# A task does the peer's work, and returns a function that says whether Concord's was as good, and why.
Verdict = Callable[[], tuple[bool, str]]


class Case:
    def __init__(self, summary: str, labels: str) -> None:
        self.summary, self.labels = json.loads(Path(summary).read_text()), Path(labels)
        self.uncounted = 0.0  # seconds

    def save(self, labels: Any) -> Any:
        np.save(self.labels.with_name("peer.npy"), labels)
        return labels

    def ours(self) -> Any:
        return np.load(self.labels)


def squared_error(x: Any, labels: Any) -> float:
    x, sizes = x.astype(float), np.bincount(labels)
    sums = incidence(labels[:, None]).T @ x
    return float((x * x).sum() - ((sums * sums).sum(axis=1) / np.maximum(sizes, 1)).sum())


def inspect(case: Case, x: Any) -> Verdict:
    """Profile the columns, count the distinct rows and, if Concord did, find as many components."""
    total, _, _ = x.sum(dtype=np.float64), x.min(axis=0), x.max(axis=0)
    if sparse.issparse(x):
        cuts = x.indptr[1:-1]
        distinct = len({(j.tobytes(), v.tobytes()) for j, v in zip(np.split(x.indices, cuts), np.split(x.data, cuts))})
        x = x[:SAMPLE]
        x = (normalize(x, "l1") * np.median(x.sum(axis=1))).log1p()
        x = x[:, np.argsort(mean_variance_axis(x, 0)[1])[-2000:]]
    elif x.shape[1] > 100:
        distinct = len(set(map(bytes, x)))
    else:
        distinct = pd.util.hash_pandas_object(pd.DataFrame(x), index=False).nunique()
    if case.summary["dimensions"] < x.shape[1]:
        PCA(case.summary["dimensions"], random_state=0).fit(x[:SAMPLE])
    same = distinct == case.summary["distinct"] and np.isclose(total, case.summary["sum"], rtol=1e-6)
    return lambda: (bool(same), f"{distinct:,} distinct rows, {case.summary['dimensions']} dimensions")


def kmeans(case: Case, x: Any, k: str) -> Verdict:
    labels = case.save(KMeans(int(k), random_state=0).fit_predict(x))

    def verdict() -> tuple[bool, str]:
        ratio = case.summary["sse"] / squared_error(x, labels)
        return ratio <= 1.005, f"squared error {ratio:.4f} of its"

    return verdict


def incidence(labels: Any) -> Any:
    """Return items by base clusters. A negative label is a gap."""
    items, runs = np.nonzero(labels >= 0)
    bases = labels[items, runs] + runs * (int(labels.max()) + 1)
    starts = np.searchsorted(items, np.arange(len(labels) + 1)).astype(np.int32)
    return sparse.csr_array((np.ones(len(items), np.float32), bases.astype(np.int32), starts))


def link(distances: Any, k: int) -> Any:
    tree = fastcluster.linkage(squareform(distances, checks=False), "average", preserve_input=False)
    return fcluster(tree, k, "maxclust")


def stability(case: Case, x: Any, runs: str) -> Verdict:
    """Monti's method on the distinct rows, weighted by their copies, for the values of k that Concord tried."""
    of, _ = pd.factorize(pd.Series(map(bytes, x)))
    points = x[np.unique(of, return_index=True)[1]]
    if points.shape[1] > 100:
        points = PCA(50, random_state=0).fit_transform(points)
    rng = np.random.default_rng(0)
    draws = [
        np.bincount(rng.choice(of, len(of) * 4 // 5, replace=False), minlength=len(points)) for _ in range(int(runs))
    ]
    drawn = (np.transpose(draws) > 0).astype(np.float32)
    both, cuts = np.maximum(drawn @ drawn.T, 1), {}
    for k in (row["k"] for row in case.summary["by_k"]):
        labels = np.full(drawn.shape, -1)
        for run, draw in enumerate(draws):
            labels[draw > 0, run] = (
                KMeans(k, random_state=run).fit(points[draw > 0], sample_weight=draw[draw > 0]).labels_
            )
        members = incidence(labels).toarray()
        consensus = members @ members.T / both
        np.histogram(consensus, 100, (0, 1))
        cuts[k] = link(1 - consensus, k)[of]
    labels = case.save(cuts[case.summary["k"]])

    def verdict() -> tuple[bool, str]:
        ours, theirs = squared_error(x, case.ours()), squared_error(x, labels)
        return ours <= 1.05 * theirs, f"k = {case.summary['k']}, squared error {ours / theirs:.3f} of its"

    return verdict


def by_anmi(case: Case, given: Any, labels: Any) -> Verdict:
    def verdict() -> tuple[bool, str]:
        ours, theirs = (
            np.mean([normalized_mutual_info_score(y[:SAMPLE], run) for run in given[:SAMPLE].T[:20]])
            for y in (case.ours(), labels)
        )
        return ours >= theirs - 0.01, f"ANMI {ours:.3f} and {theirs:.3f}"

    case.save(labels)
    return verdict


def average(case: Case, given: Any, k: str) -> Verdict:
    members = incidence(given)
    return by_anmi(case, given, link(1 - (members @ members.T).toarray() / given.shape[1], int(k)))


def auto(case: Case, given: Any, k: str) -> Verdict:
    """K-means on the incidence, which is the one ready method that takes a million items."""
    return by_anmi(case, given, KMeans(int(k), random_state=0).fit_predict(incidence(given)))


def spectral(case: Case, given: Any, k: str) -> Verdict:
    members = incidence(given)
    vectors, values, _ = randomized_svd(members / np.sqrt(np.maximum(members.sum(axis=0), 1)), int(k), random_state=0)
    return by_anmi(case, given, KMeans(int(k), random_state=0).fit_predict(normalize(vectors * values)))


def cspa(case: Case, given: Any, k: str) -> Verdict:
    """SciPy makes the graph and gpmetis cuts it. Passing it on as text is not counted."""
    members, path = incidence(given), case.labels.with_name("graph")
    graph = (members @ members.T).astype(np.int32)
    began = time.perf_counter()
    graph.setdiag(0)
    graph.eliminate_zeros()
    words = np.array([f"{number} " for number in range(max(given.shape) + 1)], "S8")
    cells = words[np.column_stack([graph.indices + 1, graph.data]).ravel()]
    lines = (line.tobytes().replace(b"\0", b"") for line in np.split(cells, 2 * graph.indptr[1:-1]))
    path.write_bytes(b"\n".join([f"{len(given)} {graph.nnz // 2} 001".encode(), *lines, b""]))
    printed = subprocess.run(["gpmetis", "-ufactor=30", path, k], check=True, capture_output=True, text=True).stdout
    labels = np.loadtxt(f"{path}.part.{k}", dtype=int)
    cutting = float(re.findall(r"Partitioning:\s*([\d.]+)", printed)[0])
    case.uncounted = time.perf_counter() - began - cutting

    def verdict() -> tuple[bool, str]:
        edges, parts = graph.tocoo(), case.ours()
        ours, theirs = (edges.data[y[edges.row] != y[edges.col]].sum() for y in (parts, labels))
        balanced = np.bincount(parts).max() <= np.ceil(1.03 * len(parts) / int(k))
        return bool(balanced and ours <= 1.05 * theirs), f"cut {ours / theirs:.2f} of its; {cutting:.2f} s is METIS's"

    return verdict


def main() -> None:
    summary, labels, data, name, *options = sys.argv[1:]
    tasks: list[Callable[..., Verdict]] = [inspect, kmeans, stability, average, auto, spectral, cspa]
    case, began = Case(summary, labels), time.perf_counter()
    x = pd.read_csv(data, header=None).to_numpy() if data.endswith(".csv") else load(data)
    verdict = {task.__name__: task for task in tasks}[name](case, x, *options)
    seconds, peak = time.perf_counter() - began - case.uncounted, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    same, note = verdict()
    print(json.dumps({"seconds": seconds, "peak": peak / 1024, "same": bool(same), "note": note}))


if __name__ == "__main__":
    main()
