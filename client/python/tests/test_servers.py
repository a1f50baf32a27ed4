import json
import pickle
import signal
import socket
import subprocess
import sys
import time

import concord
import numpy as np
import pytest
from concord import _servers
from concord.v1.job_service_pb2 import DeleteJobRequest
from conftest import BINARY, blobs, command, python, same_partition, stored
from scipy.spatial.distance import pdist

LARGE, TRUTH = blobs(3000, 200)  # several chunks


def accepts(address):
    host, port = address.split(":")
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_stored_jobs_give_the_same_and_leave_nothing(remote):
    model = concord.ConsensusClustering(3, runs=8, client=remote).fit(LARGE)
    np.testing.assert_array_equal(model.confidence_, concord.cluster(LARGE, 3, runs=8).confidence)
    assert same_partition(model.predict(LARGE), TRUTH)
    with pytest.raises(concord.InvalidInput, match="item 3001 has an infinite"):
        model.fit(np.vstack([LARGE, LARGE * np.inf]))
    with pytest.raises(concord.InvalidInput, match="distinct"):
        model.fit(LARGE * 0)
    assert stored(remote) == []


@pytest.mark.parametrize("silent", [False, True])
@pytest.mark.parametrize(("features", "upward"), [(600, True), (600, False), (4, False)], ids=["up", "down", "inline"])
def test_a_broken_call_goes_on_at_the_next_server(server, link, monkeypatch, features, upward, silent):
    monkeypatch.setattr(_servers, "FIRST_SILENCE", 0.3)
    X, first = blobs(1000, features)[0], link(2_500_000, upward, silent)
    for _ in range(10):  # on a loaded machine, the first may be left for its silence before it breaks
        with concord.Client([first.address, server[0]], token=server[1]) as client:
            np.testing.assert_allclose(concord.pdist(X, client=client), pdist(X))
            assert stored(client) == []
        if first.broken:
            break
    assert first.broken


def test_a_broken_stream_counts_each_item_once(server, link):
    (X, truth), first = blobs(12_000), link(30_000)
    with concord.Client([first.address, server[0]], token=server[1]) as client:
        stream = concord.Stream("broken", 3, client=client)
        assert same_partition(stream.send(X).labels, truth)
        assert first.broken and stream.info().items == len(X)
        stream.delete()


def test_a_job_is_kept_when_the_servers_are_lost(server, link, remote):
    X = blobs(1000, 40)[0]
    with (
        concord.Client(link(100_000).address, token=server[1], patience=0.2) as client,
        pytest.raises(concord.ConcordError, match="no server is available") as caught,
    ):
        concord.pdist(X, client=client)
    np.testing.assert_allclose(remote.result(caught.value.job).outputs["distances"], pdist(X))
    remote.call("JobService/DeleteJob", DeleteJobRequest(job=caught.value.job))


def test_ctrl_c_cancels_the_job(server, remote):
    code = """
import concord, numpy, signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job inherits it ignored
X = numpy.random.default_rng(1).normal(size=(5000, 50))
concord.cluster(X, 3, runs=5000, progress=lambda _: print(flush=True))
"""
    with python(code, CONCORD_SERVER=server[0], CONCORD_TOKEN=server[1]) as process:
        process.stdout.readline()
        assert len(stored(remote)) == 1
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.communicate()[1]
    assert stored(remote) == []


def test_the_private_server_dies_with_python_and_leaves_nothing(tmp_path):
    code = """
import concord, os, sys
client = concord.Client()
print(client._servers().private.address, flush=True)
if os.fork() == 0:
    print("forked", flush=True)
sys.stdin.read()
os._exit(0)
"""
    with python(code, TMPDIR=str(tmp_path), HOME=str(tmp_path)) as process:
        address = process.stdout.readline().strip()
        assert process.stdout.readline() == "forked\n" and address.startswith("127.0.0.1:") and accepts(address)
        process.kill()  # the forked child lives until its input is closed
        eventually(lambda: not accepts(address))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("private", [True, False])
def test_forked_workers_can_call(server, private):
    code = """
import concord, multiprocessing
def distance(x):
    return float(concord.pdist([[0], [x]])[0])
try:
    distance(float("inf"))
except ValueError as error:
    kept = error
for _ in range(3):
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(pool.map_async(distance, [1, 2]).get(20), distance(3))
"""
    with python(code, CONCORD_SERVER="" if private else server[0], CONCORD_TOKEN=server[1]) as process:
        output, errors = process.communicate()
    assert output == "[1.0, 2.0] 3.0\n" * 3, errors


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists a process's threads")
def test_grpc_has_ended_when_a_process_forks(server):
    code = """
import os
def count():
    print(len(os.listdir("/proc/self/task")), flush=True)
os.register_at_fork(before=count)  # runs after the hooks that are registered later
import concord
count()
for closed in [False, True] * 5:
    client = concord.Client()
    concord.pdist([[0], [1]], client=client)
    count()
    if closed:
        client.close()
    if os.fork() == 0:
        os._exit(0)
    os.wait()
"""
    named = server[0].replace("127.0.0.1", "localhost")  # the resolver makes the shutdown longer
    with python(code, CONCORD_SERVER=named, CONCORD_TOKEN=server[1], OPENBLAS_NUM_THREADS="1") as process:
        output, errors = process.communicate()
    assert output, errors
    first, *later = map(int, output.split())
    assert min(later[::2]) > first and set(later[1::2]) == {first}, errors


def test_a_private_server_that_dies_is_reported_and_replaced():
    with concord.Client(threads=1) as client:
        private = client._servers().private
        with pytest.raises(concord.ConcordError, match="private server has ended: it was killed"):
            concord.cluster(LARGE, 3, runs=5000, client=client, progress=lambda _: private._process.kill())
        assert concord.pdist([[0], [2]], client=client).tolist() == [2]
        address = client._servers().private.address
    assert not accepts(address)


@pytest.mark.parametrize(("binary", "message"), [("", "not on PATH"), ("missing", "CONCORD_BINARY is 'missing'")])
def test_a_missing_binary_is_explained(monkeypatch, tmp_path, binary, message):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CONCORD_BINARY", binary)
    monkeypatch.setattr("concord_program.PATH", str(tmp_path / "concord"))
    with pytest.raises(concord.ConcordError, match=message):
        concord.pdist([[0], [2]], client=concord.Client())


@pytest.mark.parametrize("token", [None, "wrong"])
def test_the_token_is_needed(server, token):
    with concord.Client(server[0], token=token) as client, pytest.raises(concord.ConcordError, match="token") as caught:
        concord.pdist([[0], [2]], client=client)
    assert caught.value.code.name == "UNAUTHENTICATED"


def test_certificates(tmp_path):
    command("certs", tmp_path / "certs", "--hosts", "127.0.0.1")
    command("certs", tmp_path / "certs", "--client", "lab")
    serve = [BINARY, "serve", "--listen=127.0.0.1:0", "--data=data", "--certs=certs/coordinator", "--log-format=json"]
    with subprocess.Popen(serve, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        try:
            address = next(entry["address"] for entry in map(json.loads, process.stderr) if entry["msg"] == "serving")
            with concord.Client(address, certs=tmp_path / "certs" / "lab") as client:
                assert concord.pdist([[0], [2]], client=client).tolist() == [2]
            with concord.Client(address, patience=0) as client, pytest.raises(concord.ConcordError, match="TLS"):
                concord.pdist([[0], [2]], client=client)
        finally:
            process.kill()


def test_a_private_server_gives_what_a_remote_one_gives(remote):
    for data in LARGE[:1500], LARGE[:1500].astype("f4")[:, ::2]:
        np.testing.assert_array_equal(concord.pdist(data), concord.pdist(data, client=remote))
    with pytest.raises(concord.InvalidInput, match="item 3001 has an infinite"):  # while more is being sent
        concord.kmeans(np.vstack([LARGE, LARGE * np.inf, *[LARGE] * 4]), 3)


def test_errors_keep_their_reason(server, remote):
    def reason(call, *arguments, **options):
        with pytest.raises(concord.ConcordError) as caught:
            call(*arguments, **options)
        return pickle.loads(pickle.dumps(caught.value)).reason

    for client in None, remote:
        assert reason(concord.cluster, [[1], [2]], 2, pca=5000, client=client) == "INPUT_TOO_LARGE"
    stored = np.r_[np.full((1, 4), np.nan), blobs(20_000)[0]]
    assert reason(concord.kmeans, stored, 2, client=remote) == "INVALID_INPUT"
    assert reason(remote.result, "job-none") == "NOT_FOUND"
    with concord.Client(server[0], token="wrong") as stranger:
        assert reason(stranger.result, "job-none") == "UNAUTHENTICATED"
