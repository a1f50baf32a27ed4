import json

import anndata
import concord
import numpy as np
import pytest
from conftest import blobs, same_partition
from scipy import sparse

TRUTH = np.arange(150) % 3


@pytest.fixture
def cells():
    """Counts in which each type has ten genes of its own."""
    rates = 1 + 12 * (np.arange(60) // 10 == TRUTH[:, None])
    return anndata.AnnData(sparse.csr_matrix(np.random.default_rng(1).poisson(rates).astype("f4")))


def test_it_annotates_what_h5ad_can_hold(cells, tmp_path):
    assert concord.tl.cluster(cells, markers=True, report=tmp_path / "report.html") is None
    cells.write_h5ad(tmp_path / "cells.h5ad")
    saved, result = anndata.read_h5ad(tmp_path / "cells.h5ad"), concord.cluster(cells, map=True)
    found = saved.uns["concord"]
    assert saved.obs["concord"].cat.categories.tolist() == ["0", "1", "2"] and same_partition(
        saved.obs["concord"], TRUTH
    )
    assert list(found["levels"]) == list(result.levels) and json.loads(found["summary"])["k"] == found["k"] == 3
    for name, labels in result.levels.items():
        np.testing.assert_array_equal(saved.obs[f"concord_{name}"].cat.codes, labels)
    np.testing.assert_array_equal(saved.obsm["X_concord"], result.map)
    np.testing.assert_array_equal(concord.predict(found["model"], cells).labels, result.labels)
    assert len(found["markers"]) == 3 * 60 and (tmp_path / "report.html").exists()


def test_it_takes_a_layer_or_a_representation(cells):
    halves = np.arange(150) // 75
    cells.layers["other"] = np.random.default_rng(1).normal(size=cells.shape) + 9 * halves[:, None]
    cells.obsm["X_pca"] = np.c_[blobs(150, 2)[0], 900 * halves]
    concord.tl.cluster(cells, 2, layer="other", key_added="by_layer")
    copy = concord.tl.cluster(cells, use_rep="X_pca", n_pcs=2, copy=True)
    assert same_partition(copy.obs["by_layer"], halves) and same_partition(copy.obs["concord"], TRUTH)
    assert copy.uns["concord"]["params"] == {"use_rep": "X_pca", "n_pcs": 2} and "concord" not in cells.obs


def test_batches_are_a_column_of_obs_also_for_predict(cells):
    cells.obs["donor"] = np.arange(150) // 75
    concord.tl.cluster(cells, 3, batch_key="donor")
    assert "2 batches of donor" in cells.uns["concord"]["summary"]
    assert same_partition(concord.predict(cells.uns["concord"]["model"], cells, batch="donor").labels, TRUTH)


def test_a_second_call_leaves_nothing_of_the_first(cells):
    concord.tl.cluster(cells, 12)
    assert cells.obs["concord"].cat.categories.tolist() == [str(label) for label in range(12)]
    cells.uns["concord_colors"] = ["red"] * 12
    concord.tl.cluster(cells, 2, map=False)
    levels = {f"concord_{name}" for name in cells.uns["concord"]["levels"]}
    assert set(cells.obs) == {"concord", "concord_confidence", *levels} and "concord_k12" not in levels
    assert list(cells.uns) == ["concord"] and not cells.obsm


def test_a_cell_without_a_cluster_has_no_category():
    X = blobs(90)[0]
    X[5] = np.nan
    cells = anndata.AnnData(X)
    concord.tl.cluster(cells, 3, missing="drop")
    assert np.flatnonzero(cells.obs["concord"].isna()).tolist() == [5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layer": "counts"}, "no 'counts' in layers"),
        ({"use_rep": "X_umap"}, r"no 'X_umap' in obsm, which has \['X_pca'\]"),
        ({"use_rep": "X_pca", "layer": "counts"}, "not both"),
        ({"use_rep": "X_pca", "n_pcs": 5}, "has 4 columns"),
        ({"batch_key": "donor"}, "no 'donor' in obs"),
        ({"n_pcs": 2}, "goes with use_rep"),
    ],
)
def test_misuse_is_named(cells, options, message):
    cells.obsm["X_pca"] = blobs(150)[0]
    with pytest.raises(concord.InvalidInput, match=message):
        concord.tl.cluster(cells, **options)
