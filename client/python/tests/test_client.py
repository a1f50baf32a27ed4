"""Datasets, jobs and models that a server keeps."""

import concord
import numpy as np
import pandas as pd
import pytest
from concord import _jobs, _models
from concord.v1.model_service_pb2 import DeleteModelRequest, ListModelsRequest
from conftest import blobs, python, stored


def test_a_job_outlives_its_client_and_predicts_by_its_id(server, remote, plants):
    with concord.Client(server[0], token=server[1]) as first:
        dataset = first.upload(plants, "plants")
        job = first.submit(concord.cluster, dataset, k=3, drop=[0], report=True)
    remote.wait(job)
    assert remote.jobs() == [remote.status(job)] == [concord.JobStatus(job, "plants", "cluster", "succeeded", "")]
    result, here = remote.result(job), concord.cluster(plants, 3, drop=[0])
    pd.testing.assert_frame_equal(result.to_frame(), here.to_frame(), check_names=False)
    assert result.job == job and b"<title>" in result.outputs["report"]
    np.testing.assert_array_equal(remote.predict(job, plants.tail()).labels, here.labels[-5:])

    stream = concord.Stream("from-a-job", model=job, client=remote)
    np.testing.assert_array_equal(stream.send(plants).labels, here.labels)
    stream.delete()
    with pytest.raises(concord.InvalidInput, match="read_bytes"):
        remote.predict("result/model.pb", plants)

    assert remote.dataset(dataset.id) == dataset
    pd.testing.assert_series_equal(
        remote.predict(job, remote.dataset(dataset.id)).to_frame()["cluster"],
        here.to_frame()["cluster"],
        check_names=False,
    )
    remote.delete(job)
    remote.delete(dataset)
    assert stored(remote) == []


def test_a_broken_download_of_the_report_resumes(server, link, remote):
    job = remote.submit(concord.cluster, blobs(300)[0], report=True)
    whole = remote.result(job).outputs["report"]
    first = link(len(whole))  # the other outputs come before it, so this breaks near its end
    with concord.Client([first.address, server[0]], token=server[1]) as client:
        assert client.result(job).outputs["report"] == whole
    assert first.broken and len(whole) > 3 * 2**16
    remote.delete(job)


def test_a_dataset_serves_many_jobs(remote, plants):
    dataset = remote.upload(plants)
    np.testing.assert_array_equal(concord.kmeans(dataset, 3, client=remote).labels, concord.kmeans(plants, 3).labels)
    np.testing.assert_array_equal(concord.linkage(dataset, client=remote), concord.linkage(plants))
    with pytest.raises(concord.InvalidInput, match="must name one of its columns"):
        concord.cluster(dataset, weights=np.ones(60), client=remote)
    with pytest.raises(concord.InvalidInput, match="go by name"):
        concord.cluster(remote.dataset(dataset.id), drop=[0], client=remote)
    remote.delete(dataset)
    with pytest.raises(concord.InvalidInput, match="infinite"):
        remote.upload([[1.0], [np.inf]])
    assert stored(remote) == []


def test_waiting_ends_in_a_timeout_a_cancellation_or_the_failure(remote):
    slow = remote.submit(concord.cluster, blobs(5000, 50)[0], 3, runs=5000)
    with pytest.raises(TimeoutError):
        remote.wait(slow, timeout=0)
    assert remote.status(slow).state == "running"
    remote.cancel(slow)
    with pytest.raises(concord.ConcordError, match="cancelled"):
        remote.wait(slow)
    failed = remote.submit(concord.cluster, np.zeros((9, 2)), 3)
    with pytest.raises(concord.InvalidInput, match="distinct"):
        remote.wait(failed)
    assert "distinct" in remote.status(failed).detail
    with pytest.raises(concord.InvalidInput, match="submit takes"):
        remote.submit(concord.pdist, [[0], [1]])
    with pytest.raises(TypeError, match="did you mean 'runs'"):
        remote.submit(concord.cluster, [[0], [1]], rusn=3)
    for job in slow, failed:
        remote.delete(job)
    assert stored(remote) == []


def test_a_large_model_is_sent_once_and_then_deleted(server, remote, monkeypatch):
    monkeypatch.setattr(_jobs, "_INLINE_BYTES", 1000)
    monkeypatch.setattr(_models, "_MAX_KEPT", 1)
    X = blobs(90)[0]

    def kept():
        return [model.id for model in remote.call("ModelService/ListModels", ListModelsRequest()).models]

    with concord.Client(server[0], token=server[1]) as client:
        model = concord.ConsensusClustering(3, client=client).fit(X)
        model.predict(X[:3])
        (first,) = kept()
        np.testing.assert_array_equal(model.predict(X), model.labels_)
        assert kept() == [first]

        remote.call("ModelService/DeleteModel", DeleteModelRequest(model=first))
        np.testing.assert_array_equal(model.predict(X[:3]), model.labels_[:3])
        (second,) = kept()
        concord.predict(concord.cluster(X, 2).model, X[:3], client=client)
        assert len(kept()) == 1 and kept() != [second]
    assert stored(remote) == []


def test_kept_models_end_with_python(server, remote):
    code = """
import concord
concord._jobs._INLINE_BYTES = 1000
rows = [[i % 2 * 50 + i % 7, i % 5] for i in range(40)]
concord.ConsensusClustering(2).fit(rows).predict(rows)
print(flush=True)
input()
"""
    with python(code, CONCORD_SERVER=server[0], CONCORD_TOKEN=server[1]) as process:
        process.stdout.readline()
        assert len(stored(remote)) == 1
        assert process.communicate("\n")[1] == ""
    assert stored(remote) == []
