import re
import shutil

import anndata
import numpy as np
from conftest import ROOT, blobs, run_page


def test_the_manual_runs(tmp_path, monkeypatch, server):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("node"))
    anndata.AnnData(blobs(90)[0], obsm={"X_pca": blobs(90, 2)[0]}).write_h5ad(tmp_path / "cells.h5ad")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CONCORD_TOKEN", server[1])
    names = run_page("python.md", lambda code: re.sub(r"node\d:7400", server[0], code))
    assert np.bincount(names["model"].labels_).tolist() == [24, 20, 16]
    assert names["cells"].obs["concord"].nunique() == 3
