"""Scanpy's usual pipeline: 50 components, 15 neighbours, Leiden.

usage: leiden_scanpy.py DATA.npy LABELS_OUT

Prints one JSON line. The time leaves out start-up, reading and numba's compiling.
"""

import json
import sys
import time

import anndata
import numpy as np
import scanpy


def leiden(x: np.ndarray) -> np.ndarray:
    cells = anndata.AnnData(x)
    if x.shape[1] > 50:
        scanpy.pp.pca(cells, 50)
    scanpy.pp.neighbors(cells)
    scanpy.tl.leiden(cells, flavor="igraph", n_iterations=2, directed=False)
    return np.asarray(cells.obs["leiden"], dtype=int)


data = np.load(sys.argv[1]).astype(np.float32)
leiden(data[:9000].copy())
start = time.perf_counter()
labels = leiden(data)
print(json.dumps({"seconds": time.perf_counter() - start}))
np.savetxt(sys.argv[2], labels, fmt="%d")
