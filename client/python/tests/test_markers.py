"""What each cluster is, held to SciPy's figures."""

import json

import concord
import numpy as np
import pandas as pd
import pytest
from conftest import blobs, command, same_partition
from scipy import sparse, stats
from scipy.stats.contingency import association

GENES = 2500  # more than preparation keeps


@pytest.fixture(scope="module")
def tumours():
    """Counts of three subtypes with 20 markers each, of which half were sequenced four times as deep."""
    random = np.random.default_rng(0)
    subtype = np.arange(90) % 3
    rates = np.tile(random.lognormal(1, 1.5, GENES), (90, 1))
    rates[:, :60] = np.where(np.arange(60) // 20 == subtype[:, None], 200, 10)
    rates[:, -1] = 0
    counts = random.poisson(rates * np.where(np.arange(90) % 2, 4, 1)[:, None] * random.gamma(8, 1 / 8, rates.shape))
    return pd.DataFrame(counts, [f"s{i}" for i in range(90)], [f"g{j}" for j in range(GENES)]), subtype


def assert_as_scipy(markers, values, ranked, labels):
    for cluster, rows in markers.groupby("cluster"):
        rows, own = rows.set_index("feature").loc[values.columns], labels == cluster
        others = ~own & (labels >= 0)
        u, p = stats.mannwhitneyu(ranked[own], ranked[others], method="asymptotic", nan_policy="omit")
        p = np.nan_to_num(p, nan=1)  # of a constant
        expected = {
            "mean": values[own].mean(),
            "mean_elsewhere": values[others].mean(),
            "auc": u / values[own].count() / values[others].count(),
            "p_value": p,
            "p_adjusted": stats.false_discovery_control(p),
            "nonzero": (values[own].abs() > 0).sum() / values[own].count(),
            "nonzero_elsewhere": (values[others].abs() > 0).sum() / values[others].count(),
        }
        for name, figures in expected.items():
            np.testing.assert_allclose(rows[name], figures, rtol=1e-9, err_msg=name)


@pytest.mark.parametrize(
    "job", [["cluster"], ["stability", "-k2:4", "--nulls=0", "--runs=20", "--base=hclust", "--metric=correlation"]]
)
def test_planted_markers_lead_and_agree_with_scipy(tumours, tmp_path, job):
    counts, subtype = tumours
    counts.to_csv(tmp_path / "counts.csv")
    command(*job, tmp_path / "counts.csv", "--out", tmp_path / "result")
    labels = pd.read_csv(tmp_path / "result/labels.csv")["cluster"].to_numpy()
    markers = pd.read_csv(tmp_path / "result/markers.csv")
    summary = json.loads((tmp_path / "result/summary.json").read_text())
    assert same_partition(labels, subtype)
    assert any("most variable" in step for step in summary["preparation"]["steps"]) == (job == ["cluster"])
    for description in summary["descriptions"]:
        planted, leading = (
            20 * subtype[labels == description["cluster"]][0] + np.arange(20),
            markers[markers["cluster"] == description["cluster"]]["feature"][:20],
        )
        assert set(leading) == set(counts.columns[planted])
        assert [marker["feature"] for marker in description["markers"]] == list(leading[:5])
    assert len(summary["descriptions"]) == 3
    assert_as_scipy(markers, counts, counts.div(counts.sum(axis=1), axis=0), labels)


def test_sparse_counts_give_the_same_markers(tumours):
    counts = tumours[0].to_numpy()
    dense, packed = (concord.cluster(data, 3, runs=10, markers=True) for data in (counts, sparse.csr_array(counts)))
    pd.testing.assert_frame_equal(pd.DataFrame(packed.markers), pd.DataFrame(dense.markers), check_exact=True)
    assert len(dense.markers["feature"]) == 3 * GENES


def test_gaps_and_rows_without_a_cluster():
    values = pd.DataFrame(blobs(120)[0].round() - 20, columns=list("abcd"))
    values.iloc[::7, 1], values.iloc[5] = np.nan, np.nan
    fitted = concord.ConsensusClustering(3, runs=10, markers=True).fit(values)
    assert fitted.labels_[5] == -1
    assert_as_scipy(pd.DataFrame(fitted.markers_), values, values, fitted.labels_)
    np.testing.assert_array_equal(fitted.labels_[fitted.exemplars_["row"]], fitted.exemplars_["cluster"])


def test_weights_count_as_copies_in_means_and_effects():
    values = pd.DataFrame(blobs(60)[0], columns=list("abcd")).assign(noise=np.sin(np.arange(60)))
    weights = np.arange(60) % 4
    weighted = concord.cluster(values.assign(w=weights), 3, runs=10, weights="w", scale="none", markers=True)
    for row in pd.DataFrame(weighted.markers).itertuples():
        copies, own = np.repeat(values[row.feature], weights), np.repeat(weighted.labels == row.cluster, weights)
        u = stats.mannwhitneyu(copies[own], copies[~own]).statistic
        assert (row.mean, row.auc) == pytest.approx((copies[own].mean(), u / own.sum() / (~own).sum()))
    assert weights[weighted.exemplars["row"]].all()


def test_annotations_are_tested_as_in_scipy():
    values, truth = blobs(150)
    random = np.random.default_rng(1)
    frame = pd.DataFrame(values, [f"p{i}" for i in range(150)], list("abcd")).assign(
        site=np.array(list("wxyz"))[truth + random.integers(2, size=150)],
        age=(random.normal(size=150) + truth).round(1),
    )
    result = concord.stability(frame, 3, runs=10, nulls=0, drop="age", markers=True, matrices=True)
    site, age = sorted(result.summary["associations"], key=lambda tested: tested["test"])
    table = pd.crosstab(result.labels, frame["site"].to_numpy())
    assert site["effect"] == pytest.approx(association(table))
    assert site["p_value"] == pytest.approx(stats.chi2_contingency(table).pvalue, rel=1e-9, abs=0)
    groups = (frame["age"][result.labels == cluster] for cluster in range(3))
    assert age["p_value"] == pytest.approx(stats.kruskal(*groups).pvalue, rel=1e-9, abs=0)
    assert list(result.exemplars["id"]) == list(frame.index[result.exemplars["row"]])
    assert result.outputs["matrix_k3"].dtype == np.float32
    np.testing.assert_array_equal(result.outputs["matrix_k3"], truth[:, None] == truth)
