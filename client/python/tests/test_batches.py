import concord
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from sklearn.metrics import adjusted_rand_score

GROUPS = np.arange(120) % 4
IDS = [f"s{i}" for i in range(120)]


def frame(sides, seed):
    values = 10 * np.outer(sides, [1, 0, 0]) + np.random.default_rng(seed).normal(size=(120, 3))
    return pd.DataFrame(values, IDS, ["x", "y", "z"])


def test_a_batch_is_a_column_or_its_values():
    runs = np.arange(120) // 70
    data = frame(GROUPS // 2, 1).assign(z=lambda d: d.z + 30 * runs)
    cells = AnnData(data.to_numpy(), pd.DataFrame({"run": pd.Categorical(runs)}, IDS))
    for given, batch, options in (
        (data.assign(run=[f"r{run}" for run in runs]), "run", {"columns": ["x", "y", "z"]}),
        (data.to_numpy(), runs, {}),
        (cells, "run", {}),
    ):
        estimator = concord.ConsensusClustering(2, batch=batch, scale="none", **options).fit(given)
        assert adjusted_rand_score(GROUPS // 2, estimator.labels_) == 1
        if isinstance(batch, str):
            assert (estimator.predict(given) == estimator.labels_).all()
    concord.tl.cluster(cells, k=2, batch="run", scale="none", map=False)
    assert adjusted_rand_score(GROUPS // 2, cells.obs["concord"]) == 1


def test_tables_are_joined_by_their_indexes():
    first, second = frame(GROUPS // 2, 1), frame(GROUPS % 2, 2)[::-1]
    estimator = concord.ConsensusClustering(4, with_tables={"second": second}).fit(first)
    assert adjusted_rand_score(GROUPS, estimator.labels_) == 1
    assert [table["name"] for table in estimator.summary_["tables"]["tables"]] == ["data", "second"]
    with pytest.raises(concord.InvalidInput, match="with_tables makes no model"):
        estimator.predict(first)
    longer = concord.cluster(first[1:], 4, with_tables=[second]).outputs["labels"]
    assert longer.ids == [*IDS[1:], "s0"]
    assert longer.index is None
