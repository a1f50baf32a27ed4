"""Print random inputs with the installed SciPy's answers, in the layout of scipy_suite.json."""

import json
import sys

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata

METHODS = ["single", "complete", "average", "weighted", "ward", "centroid", "median"]
REAL = "euclidean sqeuclidean seuclidean mahalanobis cosine correlation cityblock chebyshev"
REAL += " canberra braycurtis hamming"
BINARY = "matching jaccard dice russellrao rogerstanimoto sokalsneath yule hamming"

rng = np.random.default_rng(1)
inputs = {}
cases = []


def add_input(name, data):
    kind = "condensed" if data.ndim == 1 else "observations"
    inputs[name] = {"kind": kind, "data": data.tolist()}


def add(op, name, expected, **options):
    title = "_".join(str(part) for part in [op, name, *options.values()])
    values = np.asarray(expected, dtype=float).tolist()
    case = {"name": title, "op": op, "input": name, "expected": values}
    cases.append({**case, "atol": 1e-11, "rtol": 1e-9, **options})


def add_metrics(name, x):
    add_input(name, x)
    for metric in REAL.split():
        add("pdist", name, pdist(x, metric), metric=metric)
    for p in [0.1, 0.5, 1, 1.5, 2, 3, 7.3, 40]:
        add("pdist", name, pdist(x, "minkowski", p=p), metric="minkowski", p=p)
    add("pdist", name, pdist(rankdata(x, axis=1), "correlation"), metric="spearman")
    add_input(name + "_sizes", abs(x))
    add("pdist", name + "_sizes", pdist(abs(x), "jensenshannon"), metric="jensenshannon")
    bits = x > 0.5
    bits[:, 0] = True  # SciPy has NaN for two empty rows
    add_input(name + "_bits", bits.astype(float))
    for metric in BINARY.split():
        add("pdist", name + "_bits", pdist(bits, metric), metric=metric)


def add_cuts(name, z, method):
    def cut(criterion, t, arguments, **options):
        labels = hierarchy.fcluster(z, t, criterion, **arguments)
        add("fcluster", name, labels, method=method, criterion=criterion, t=t, **options)

    for t in np.quantile(z[:, 2], [0.31, 0.93]):
        cut("distance", t, {})
    for t, depth in [(0.75, 2), (1.1, 3)]:
        cut("inconsistent", t, {"depth": depth}, depth=depth)
    means = hierarchy.maxRstat(z, hierarchy.inconsistent(z), 0)
    cut("monocrit", 1.001 * means[len(z) // 2], {"monocrit": means}, monocrit="mean")
    if hierarchy.is_monotonic(z):  # SciPy's search for a threshold takes sorted heights
        for t in [2, 7, len(z) + 5]:
            cut("maxclust", t, {})
        cut(
            "maxclust_monocrit",
            5,
            {"monocrit": hierarchy.maxdists(z)},
            monocrit="maxdists",
        )
        nodes, clusters = hierarchy.leaders(z, hierarchy.fcluster(z, 6, "maxclust"))
        leaders = [np.sort(nodes), clusters[np.argsort(nodes)]]
        add("leaders", name, leaders, method=method, criterion="maxclust", t=6)


def add_trees(name, data):
    add_input(name, data)
    y = data if data.ndim == 1 else pdist(data)
    for method in METHODS:
        z = hierarchy.linkage(data, method)
        add("linkage", name, z, method=method)
        add("order", name, hierarchy.leaves_list(z), method=method)
        add("inconsistent", name, hierarchy.inconsistent(z, 3), method=method, depth=3)
        add("cophenet", name, hierarchy.cophenet(z), method=method)
        add("cophenet_correlation", name, [hierarchy.cophenet(z, y)[0]], method=method)
        order = hierarchy.leaves_list(hierarchy.optimal_leaf_ordering(z, y))
        length = squareform(y)[order[:-1], order[1:]].sum()
        add("path_length", name, [length], method=method, compare="at_most")
        add_cuts(name, z, method)


add_metrics("normal", rng.normal(size=(37, 5)))
add_metrics("levels", rng.integers(-2, 4, size=(75, 70)) / 2)
add_trees("points", rng.normal(size=(43, 3)))
add_trees("distances", pdist(rng.exponential(size=(29, 9))))
many = rng.normal(size=(2200, 4)) * rng.uniform(0.2, 3, size=(2200, 1))
add_input("many", many)
for method in METHODS:
    add("linkage", "many", hierarchy.linkage(many, method), method=method)
json.dump({"inputs": inputs, "cases": cases}, sys.stdout)
