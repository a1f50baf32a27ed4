"""Time an expression that calls a peer or the Python client, without start-up, and print a sample of its value.

usage: evaluate.py BINARY TIMES EXPRESSION OUT NAME=FILE...

"seconds" is the lower median with data and result in memory. "with_files" adds reading the files and, if OUT is given,
saving the result there.
"""

import ast
import json
import os
import statistics
import sys
import time
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from inputs import load

# What expressions may name. Only that is imported, so that a side's memory is its own.
NAMES = {
    "concord": ["concord"],
    "fastcluster": ["fastcluster"],
    "scipy.cluster.hierarchy": ["hierarchy"],
    "scipy.spatial.distance": ["pdist", "squareform"],
    "sklearn.cluster": ["KMeans"],
    "sklearn.metrics": [
        "pairwise_distances",
        "silhouette_score",
        "adjusted_rand_score",
        "normalized_mutual_info_score",
        "adjusted_mutual_info_score",
    ],
}


def random_tree(x: Any) -> Any:
    """Return a linkage matrix over the items. Each round pairs off a random half of the clusters."""
    rng, n = np.random.default_rng(1), len(x)
    live, sizes, rounds = np.arange(n), np.ones(2 * n - 1), []
    while len(live) > 1:
        rng.shuffle(live)
        pairs = np.sort(live[: max(1, len(live) // 4) * 2].reshape(-1, 2))
        made = 2 * n - len(live) + np.arange(len(pairs))
        sizes[made] = sizes[pairs].sum(axis=1)
        live = np.concatenate([live[pairs.size :], made])
        rounds.append(pairs)
    return np.column_stack([np.concatenate(rounds), np.sort(rng.random(n - 1)), sizes[n:]])


def noisy(labels: Any) -> Any:
    rng = np.random.default_rng(1)
    return np.where(rng.random(len(labels)) < 0.3, rng.permutation(labels), labels)


def main() -> None:
    os.environ["CONCORD_BINARY"], times, expression, out, *files = sys.argv[1:]
    sys.path.append(str(Path(__file__).parents[2] / "client" / "python" / "src"))
    warnings.simplefilter("ignore")
    scope: dict[str, Any] = {"np": np, "random_tree": random_tree, "noisy": noisy}
    named = {node.id for node in ast.walk(ast.parse(expression)) if isinstance(node, ast.Name)}
    for module, names in NAMES.items():
        for name in named.intersection(names):
            scope[name] = import_module(module) if module.endswith(name) else getattr(import_module(module), name)
    if "concord" in scope:
        scope["concord"].pdist([[0], [1]])  # starts its server
    began = time.perf_counter()
    for name, path in dict(file.split("=", 1) for file in files).items():
        scope[name] = np.loadtxt(path, dtype=int) if path.endswith(".labels") else load(path)
    reading = time.perf_counter() - began
    seconds: list[float] = []
    while len(seconds) < int(times) and sum(seconds) < 2.5:
        result: Any = None  # frees the last one
        began = time.perf_counter()
        result = eval(expression, scope)
        seconds.append(time.perf_counter() - began)
    began = time.perf_counter()
    if out:
        np.save(out, result)
    filing, median = reading + time.perf_counter() - began, statistics.median_low(seconds)
    values = np.ravel(result)
    step = len(values) // 1000 | 1
    print(
        json.dumps({"seconds": median, "with_files": median + filing, "step": step, "sample": values[::step].tolist()})
    )


if __name__ == "__main__":
    main()
