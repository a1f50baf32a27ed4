"""Read a workload."""

from pathlib import Path
from typing import Any

import numpy as np


def load(path: str) -> Any:
    """Return an array, sparse rows, or the arrays of a folder one under the other."""
    if path.endswith(".mtx"):
        from scipy import io, sparse

        return sparse.csr_array(io.mmread(path, spmatrix=False), dtype=np.float32)
    if Path(path).is_dir():
        return np.concatenate([np.load(part, "r") for part in sorted(Path(path).glob("*.npy"))])
    return np.load(path)
