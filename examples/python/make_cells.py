"""Writes cells.h5ad: made-up counts for 900 cells of four types, from two donors whose libraries differ."""

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

CELLS, GENES, MARKERS = 900, 800, 30
TYPES = {"T": 0.4, "B": 0.3, "MONO": 0.2, "NK": 0.1}

random = np.random.default_rng(1)
kind = random.choice(len(TYPES), CELLS, p=list(TYPES.values()))
donor = np.arange(CELLS) % 2

rates = np.tile(random.gamma(2, 0.4, GENES), (CELLS, 1))
rates[np.arange(GENES) // MARKERS == kind[:, None]] *= 6  # each type has genes of its own
rates[donor == 1] *= random.lognormal(0, 0.6, GENES)  # the batch effect
rates *= random.lognormal(0, 0.3, (CELLS, 1))  # the depth

markers = [f"{name}-{i + 1}" for name in TYPES for i in range(MARKERS)]
cells = anndata.AnnData(
    sparse.csr_matrix(random.poisson(rates).astype(np.float32)),
    obs=pd.DataFrame({"donor": pd.Categorical.from_codes(donor, ["A", "B"])}, [f"cell{i + 1}" for i in range(CELLS)]),
    var=pd.DataFrame(index=markers + [f"G{i + 1}" for i in range(GENES - len(markers))]),
)
cells.write_h5ad("cells.h5ad")
