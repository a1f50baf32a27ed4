import runpy

import concord
import numpy as np
import pytest
from conftest import ROOT, blobs, run_page

sc = pytest.importorskip("scanpy")


def test_the_guide_to_single_cells_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("matplotlib.pyplot.show", lambda: None)
    runpy.run_path(str(ROOT / "examples" / "python" / "make_cells.py"))
    run_page("guides/single-cells.md")


def test_scanpy_ranks_genes_although_a_cell_has_no_cluster():
    X = blobs(90)[0] + 5
    X[5] = np.nan
    cells = sc.AnnData(X)
    concord.tl.cluster(cells, 3, missing="drop")
    cells.X[5] = 0
    sc.tl.rank_genes_groups(cells, "concord")
    assert cells.uns["rank_genes_groups"]["names"].dtype.names == ("0", "1", "2")
