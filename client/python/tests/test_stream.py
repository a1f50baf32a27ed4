import concord
import numpy as np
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
