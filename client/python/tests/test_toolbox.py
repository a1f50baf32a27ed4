import concord
import numpy as np
import pandas as pd
import pytest
from conftest import PLANTS, ROOT, assert_as_command, blobs, command, same_partition
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn import metrics

X = np.random.default_rng(2).normal(size=(50, 3))


def test_stability(plants):
    result = concord.stability(plants, range(2, 5), runs=20, nulls=0, matrices=True)
    assert_as_command(result.labels, result.confidence, "stability", PLANTS, "-k2:4", "--runs=20", "--nulls=0")
    assert [row["k"] for row in result.summary["by_k"]] == [2, 3, 4] and result.summary["nulls"] == 0
    assert result.outputs["matrix_k3"].shape == (60, 60)


def test_stability_takes_odds_in_order_or_by_name(tmp_path):
    table = pd.read_csv(PLANTS, index_col=0)
    items, features = pd.Series(np.arange(60.0), table.index), pd.Series([4.0, 0, 1, 2], table.columns)
    items.rename("odds").to_csv(tmp_path / "items.csv")
    features.rename("odds").to_csv(tmp_path / "features.csv", index_label="feature")
    flags = ["-k3", "--runs=20", "--nulls=0", "--feature-fraction=0.5", "--final-linkage=ward"]
    flags += ["--item-odds", tmp_path / "items.csv", "--feature-odds", tmp_path / "features.csv"]
    options = {"runs": 20, "nulls": 0, "feature_fraction": 0.5, "final_linkage": "ward"}
    for item_odds, feature_odds in (items.to_numpy(), features.tolist()), (items[::-1], features[::-1]):
        result = concord.stability(table, 3, item_odds=item_odds, feature_odds=feature_odds, **options)
        assert_as_command(result.labels, result.confidence, "stability", PLANTS, *flags)
        assert result.confidence[0] == 0  # it was never drawn
    with pytest.raises(concord.InvalidInput, match="negative or missing"):
        concord.stability(table, 3, item_odds=-items)


def test_a_large_consensus_matrix_is_an_array_too():
    data, truth = blobs(501)
    matrix = concord.stability(data, 3, runs=30, nulls=0, matrices=True).outputs["matrix_k3"]
    np.testing.assert_array_equal(matrix, truth[:, None] == truth)


def test_combine():
    path = ROOT / "examples" / "clusterings.csv"
    frame = pd.read_csv(path)
    for form in frame, frame.iloc[:, 1:].to_numpy(), [frame[name] for name in frame.columns[1:]]:
        result = concord.combine(form, 3)
        assert result.summary["clusterings"] == 4
        assert_as_command(result.labels, result.confidence, "combine", path, "-k3")
    with pytest.raises(ValueError, match=r"lengths are \[2, 3\]"):
        concord.combine([[1, 1, 2], [1, 2]])


def test_a_model_file_predicts(plants, tmp_path):
    command("cluster", PLANTS, "-k3", "--out", tmp_path / "out")
    labelled = concord.predict((tmp_path / "out" / "model.pb").read_bytes(), plants)
    assert_as_command(labelled.labels, labelled.confidence, "predict", tmp_path / "out" / "model.pb", PLANTS)


def test_kmeans():
    data, truth = blobs(90)
    for options in {"k": 3}, {"start": truth}, {"centroids": data[:3]}:
        result = concord.kmeans(data, **options)
        assert same_partition(result.labels, truth)
        np.testing.assert_allclose(result.outputs["centroids"][0], data[result.labels == 0].mean(axis=0), atol=1e-4)


def test_score():
    labels, truth = np.arange(50) % 3, np.where(X[:, 0] > 0, "yes", "no")
    scores = concord.score(labels, truth, data=X)
    assert scores["ari"] == pytest.approx(metrics.adjusted_rand_score(truth, labels))
    assert scores["silhouette"] == pytest.approx(metrics.silhouette_score(X, labels), abs=1e-6)


def test_linkage_is_scipys():
    Z = concord.linkage(X, "ward")
    np.testing.assert_allclose(Z, hierarchy.linkage(X, "ward"))
    np.testing.assert_allclose(concord.linkage(pdist(X), "average"), hierarchy.linkage(X, "average"))
    np.testing.assert_allclose(concord.pdist(X, "minkowski", p=3, square=True), squareform(pdist(X, "minkowski", p=3)))
    assert hierarchy.dendrogram(Z, no_plot=True)["leaves"] == concord.leaves_list(Z).tolist()
    assert hierarchy.is_valid_linkage(concord.ConsensusClustering(3).fit(X).tree_)


def test_trees_are_scipys():
    Z = hierarchy.linkage(X, "average")
    np.testing.assert_array_equal(concord.fcluster(Z, 1.1), hierarchy.fcluster(Z, 1.1))
    np.testing.assert_array_equal(concord.fcluster(Z, 4, "maxclust"), hierarchy.fcluster(Z, 4, "maxclust"))
    np.testing.assert_allclose(concord.inconsistent(Z, 3), hierarchy.inconsistent(Z, 3), atol=1e-9)
    np.testing.assert_allclose(concord.cophenet(Z), hierarchy.cophenet(Z))
    for ours, theirs in zip(
        concord.cophenet(Z, concord.pdist(X)), hierarchy.cophenet(Z, concord.pdist(X)), strict=True
    ):
        np.testing.assert_allclose(ours, theirs)
    assert same_partition(concord.cut(Z, 4), hierarchy.fcluster(Z, 4, "maxclust"))


def test_newick_names_the_leaves(plants):
    text = concord.newick(concord.linkage(plants), plants)
    assert all(f"{name}:" in text for name in plants.index)
