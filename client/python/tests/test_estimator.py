import json
import pickle
import subprocess
import sys

import concord
import numpy as np
import pandas as pd
import pytest
from concord import ConsensusClustering
from conftest import PLANTS, ROOT, assert_as_command, blobs, command, same_partition
from scipy import sparse
from sklearn.base import clone, is_clusterer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_clustering, check_estimator


def test_it_gives_what_the_command_gives(plants):
    model = ConsensusClustering(4, runs=30, base_k=(5, 9), scale="robust", drop="leaf_width_cm", random_state=7)
    flags = [
        "cluster",
        PLANTS,
        "-k4",
        "--runs=30",
        "--base-k=5:9",
        "--scale=robust",
        "--drop=leaf_width_cm",
        "--seed=7",
    ]
    assert_as_command(model.fit_predict(plants), model.confidence_, *flags)
    assert model.summary_ == json.loads(command(*flags, "--json"))


def test_levels_are_those_that_the_command_writes(plants, tmp_path):
    model = ConsensusClustering().fit(plants)
    command("cluster", PLANTS, "--out", tmp_path / "result")
    written = np.genfromtxt(tmp_path / "result" / "levels.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
    assert written.dtype.names == ("id", *model.levels_)
    assert list(written["id"]) == list(plants.index)
    assert len(model.levels_) > 1
    for name, labels in model.levels_.items():
        np.testing.assert_array_equal(labels + 1, written[name])
    np.testing.assert_array_equal(model.levels_[f"k{model.n_clusters_}"], model.labels_)


def test_the_map_is_that_which_the_command_writes(plants, tmp_path):
    command("cluster", PLANTS, "--out", tmp_path / "result")
    written = np.loadtxt(tmp_path / "result" / "map.csv", delimiter=",", skiprows=1, usecols=(1, 2))
    np.testing.assert_array_equal(concord.cluster(plants, map=True).map, written)
    np.testing.assert_array_equal(ConsensusClustering(map=True).fit(plants).map_, written)
    assert concord.cluster(plants).map is None


def test_it_chooses_k():
    X, truth = blobs(300)
    model = ConsensusClustering().fit(X)
    assert model.n_clusters_ == 3 and same_partition(model.labels_, truth)


def test_a_pickle_predicts_and_holds_no_token(remote, server):
    X, _ = blobs(300)
    model = ConsensusClustering(3, client=remote).fit(X)
    pickled = pickle.dumps(model)
    assert server[1].encode() not in pickled
    np.testing.assert_array_equal(pickle.loads(pickled).predict(blobs(30, seed=2)[0]), model.labels_[:30])
    assert model.label([[500, 0, 0, 0]]).novelty[0] > 1


def test_columns_are_matched_by_name(plants):
    model = ConsensusClustering(3).fit(plants)
    np.testing.assert_array_equal(model.predict(plants.iloc[:, ::-1]), model.labels_)


def test_scikit_learn_takes_it(remote):
    X, truth = blobs(90)
    model = ConsensusClustering(2, columns=[0, 1], client=remote)
    assert is_clusterer(model) and clone(model).get_params() == model.get_params()
    pipeline = make_pipeline(StandardScaler(), model).set_params(consensusclustering__n_clusters=3)
    assert same_partition(pipeline.fit(X).predict(X), truth)
    search = GridSearchCV(model, {"n_clusters": np.arange(2, 4)}, scoring="adjusted_rand_score", cv=2).fit(X, truth)
    assert search.best_params_ == {"n_clusters": 3}


def test_it_needs_only_numpy_and_grpc():
    code = """
import sys
sys.modules.update(dict.fromkeys(["sklearn", "scipy", "pandas", "anndata"]))
import concord
rows = [[0, 0], [0, 1], [1, 0], [1, 1], [9, 9], [9, 8], [8, 9]]
print(concord.ConsensusClustering(2).fit(rows).predict([[0.5, 0.5], [9, 9]]))
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "client/python/src", text=True) == "[0 1]\n"


def test_misuse_is_named(plants):
    with pytest.raises(concord.NotFittedError):
        ConsensusClustering().predict(plants)
    with pytest.raises(ValueError, match="no parameter 'kk'"):
        ConsensusClustering().set_params(kk=3)
    with pytest.raises(ValueError, match="makes no model"):
        ConsensusClustering(3, base="pam").fit(plants).predict(plants)


def test_a_search_in_other_processes_uses_the_server_or_fails(remote, server, monkeypatch):
    X, truth = blobs(90)
    pickled = pickle.dumps(clone(ConsensusClustering(3, client=remote)))
    assert server[1].encode() not in pickled
    with pytest.raises(concord.ConcordError, match="set CONCORD_TOKEN"):
        pickle.loads(pickled).fit(X)
    monkeypatch.setenv("CONCORD_TOKEN", server[1])
    monkeypatch.setenv("CONCORD_BINARY", "absent")  # so that nothing can run here
    assert same_partition(pickle.loads(pickled).fit_predict(X), truth)


def test_it_passes_the_checks_of_scikit_learn():
    outcomes = check_estimator(ConsensusClustering(), on_fail=None, on_skip=None)
    assert {each["check_name"]: each["exception"] for each in outcomes if each["status"] == "failed"} == {}
    assert "check_sample_weight_equivalence_on_sparse_data" in {each["check_name"] for each in outcomes}
    check_clustering("ConsensusClustering", ConsensusClustering())  # which it runs only for its own mixin's heirs


@pytest.mark.parametrize(
    "form", [np.asarray, sparse.csr_array, pd.DataFrame, lambda X: pd.DataFrame(X).add_prefix("x")]
)
def test_sample_weight_is_a_column_of_weights(form):
    X, weights = blobs(90)[0].astype("f4"), np.arange(90) % 3 * 2.0  # the first blob counts for nothing
    model = ConsensusClustering(2, drop=[-1]).fit(form(X), sample_weight=weights)
    by_column = concord.cluster(form(np.c_[X, weights].astype("f4")), 2, drop=[3], weights=4)
    np.testing.assert_array_equal(model.confidence_, by_column.confidence)
    assert model.labels_[:3].tolist() == [0, 0, 1] and model.n_features_in_ == 4
    np.testing.assert_array_equal(model.predict(form(X)), model.labels_)
    np.testing.assert_array_equal(model.predict(X), model.labels_)


def test_feature_names_are_those_of_the_last_fit(plants):
    model = ConsensusClustering(3).fit(plants, sample_weight=np.ones(60))
    assert model.feature_names_in_.tolist() == list(plants) and model.feature_names_in_.dtype == object
    assert not hasattr(model.fit(plants.to_numpy()), "feature_names_in_")


def test_previous_keeps_the_labels():
    rng = np.random.default_rng(0)
    X = np.repeat([[0, 0], [20, 0], [0, 20]], [60, 40, 20], axis=0) + rng.normal(size=(120, 2))
    first = ConsensusClustering().fit(X)
    second = ConsensusClustering(previous=first.model_).fit(X[60:])
    assert second.n_clusters_ == 2
    assert second.labels_.tolist() == second.predict(X[60:]).tolist() == [1] * 40 + [2] * 20
    assert second.summary_["events"] == [{"kind": "gone", "cluster": 1, "other": 0}]
    model = concord.stability(X, 3, nulls=0).outputs["model"]
    assert concord.predict(model, X + 50, center=True).labels.tolist() == first.labels_.tolist()


def test_it_predicts_after_a_fit_with_batches_and_weights_as_values():
    X, truth = blobs(180)
    model = ConsensusClustering(3, batch=np.arange(180) // 90, drop=[0]).fit(X, sample_weight=np.ones(180))
    assert same_partition(model.predict(X), truth)
