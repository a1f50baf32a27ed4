"""Do one job as a SciPy or fastcluster user would, from file to file, and print its time.

usage: trees.py PEER OPTION DATA.npy OUT.npy, where OPTION is a method or METRIC[:P]
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np


def function_of(peer: str) -> Callable[..., Any]:
    """Import only what the peer needs, so that its memory is its own."""
    if peer == "pdist":
        from scipy.spatial.distance import pdist

        return pdist
    if peer == "scipy":
        from scipy.cluster.hierarchy import linkage

        return linkage
    import fastcluster

    return fastcluster.linkage_vector if peer == "fastcluster_vector" else fastcluster.linkage


def main() -> None:
    peer, option, data, out = sys.argv[1:]
    function = function_of(peer)
    name, _, p = option.partition(":")
    start = time.perf_counter()
    result = function(np.load(data).astype(np.float64), name, **({"p": float(p)} if p else {}))
    np.save(out, result)
    print(json.dumps({"seconds": time.perf_counter() - start, "last": result[-1].tolist()}))


if __name__ == "__main__":
    main()
