import json

import concord
import numpy as np
import pandas as pd
import pytest
from conftest import blobs, same_partition


def test_a_stream_labels_watches_and_forgets():
    X, truth = blobs(1500)
    stream = concord.Stream("blobs", 3, window=240)
    labels = stream.send(X, ids=range(1500)).labels  # in more batches than may be open at once
    assert same_partition(labels, truth)
    assert concord.Stream("blobs").send(X[:3], ids=["a", "b", "c"]).labels.tolist() == labels[:3].tolist()
    assert stream.info().items == 1503 and len(next(stream.watch()).clusters) == 3
    assert stream.remove(["b", 1499, "nobody"]) == 2
    assert stream.labels().ids[-3:] == ["1498", "a", "c"]
    stream.delete()
    with pytest.raises(concord.ConcordError) as caught:
        stream.info()
    assert caught.value.code.name == "NOT_FOUND"


def test_a_stream_starts_from_a_model_and_survives_a_bad_batch(plants):
    model = concord.ConsensusClustering(3).fit(plants)
    stream = concord.Stream("plants", model=model.model_)
    with pytest.raises(concord.InvalidInput, match="infinite"):
        stream.send(plants * np.inf)
    np.testing.assert_array_equal(stream.send(plants).labels, model.labels_)
    assert stream.labels().ids == list(plants.index)


def test_a_stream_of_clusterings():
    truth = np.arange(30) % 3
    stream = concord.Stream("votes", 3, clusterings=True, window=16)
    assert same_partition(stream.send([(truth + i) % 3 for i in range(5)]).labels, truth)


def test_a_replay_counts_once_however_it_is_divided():
    X, truth = blobs(300)
    concord.Stream("replayed", 3, producer="queue").send(X[:200], sequence=0)
    restarted = concord.Stream("replayed", producer="queue")
    with pytest.warns(concord.ConcordWarning, match="50 of 150 rows"):
        assert same_partition(restarted.send(X[150:], sequence=150).labels, truth[150:])
    with pytest.raises(concord.InvalidInput, match="the next new one is 300"):
        restarted.send(X[::-1], sequence=1)  # as if batches were numbered
    with pytest.raises(concord.InvalidInput, match="go together"):
        restarted.send(X)
    assert restarted.labels().ids == [f"queue:{i}" for i in range(300)]
    assert same_partition(restarted.predict(X).labels, truth) and restarted.info().items == 300


@pytest.mark.filterwarnings("ignore::concord.ConcordWarning")
def test_bad_rows_are_put_aside_and_a_new_column_is_ignored(tmp_path):
    rejects = tmp_path / "rejects.jsonl"
    stream = concord.Stream("sieved", 2, rejects=rejects, missing="error")
    first = stream.send(pd.DataFrame({"x": [0.1, "oops", 9.5, 0.3, 9.1], "y": [0.2, 1.0, 9.3, np.inf, 9.2]}))
    second = stream.send(pd.DataFrame({"note": "new", "x": [None, 0.2], "y": [0.5, 0.1]}))
    nothing = stream.send(pd.DataFrame({"x": ["never"], "y": [0.5]}))
    assert [*first.labels, *second.labels, *nothing.labels] == [1, -1, 0, -1, 0, -1, 1, -1]
    records = [json.loads(line) for line in rejects.read_text().splitlines()]
    assert [record["sequence"] for record in records] == [2, 4, 1, 1] and stream.info().items == 4
    assert records[0]["row"] == "oops,1.0" and "'oops' is not a number" in records[0]["problem"]
    assert "infinite" in records[1]["problem"] and "no value" in records[2]["problem"]
