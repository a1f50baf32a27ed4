"""`go test ./client/python` runs these tests with CONCORD_BINARY set."""

import contextlib
import io
import os
import re
import socket
import subprocess
import sys
import threading
from pathlib import Path

import concord
import numpy as np
import pandas as pd
import pytest
from concord.v1.dataset_service_pb2 import ListDatasetsRequest
from concord.v1.job_service_pb2 import ListJobsRequest
from concord.v1.model_service_pb2 import ListModelsRequest

ROOT = Path(__file__).resolve().parents[3]
PLANTS = ROOT / "examples" / "plants.csv"
BINARY = os.environ.get("CONCORD_BINARY", "concord")
for variable in ("CONCORD_SERVER", "CONCORD_TOKEN", "CONCORD_CERTS"):
    os.environ.pop(variable, None)


def command(*arguments):
    return subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True, check=True).stdout


def assert_as_command(labels, confidence, *arguments):
    printed = pd.read_csv(io.StringIO(command(*arguments)))
    np.testing.assert_array_equal(labels, printed["cluster"].fillna(0) - 1)
    np.testing.assert_allclose(confidence, printed["confidence"].fillna(0), atol=1e-3)


def stored(client):
    return [
        *client.call("JobService/ListJobs", ListJobsRequest()).jobs,
        *client.call("DatasetService/ListDatasets", ListDatasetsRequest()).datasets,
        *client.call("ModelService/ListModels", ListModelsRequest()).models,
    ]


def python(code, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", code],
        cwd=ROOT / "client/python/src",
        env={**os.environ, **environment},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def run_page(page, change=lambda code: code):
    """Run a page's blocks of Python, which must print the lines that follow "#> ", and return their variables."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    code, names = "".join(re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE)), {}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(change(code), names)  # noqa: S102 - the project's own page
    lines = printed.getvalue().splitlines()
    assert [line for line in re.findall(r"^#> (.*)", code, re.MULTILINE) if line not in lines] == [], "\n".join(lines)
    return names


def blobs(items, features=4, seed=1):
    truth = np.arange(items) % 3
    return np.random.default_rng(seed).normal(size=(items, features)) + 20 * truth[:, None], truth


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


@pytest.fixture
def plants():
    return pd.read_csv(PLANTS, index_col=0)


@pytest.fixture(scope="session")
def server():
    """The address and token of a server that clients treat as a remote one."""
    with subprocess.Popen([BINARY, "serve", "--temporary"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield process.stdout.readline().decode().split()


@pytest.fixture
def remote(server):
    with concord.Client(server[0], token=server[1]) as client:
        yield client


class Link:
    """A way to a server that breaks, once, when `budget` bytes have gone one way. It then is closed, or falls silent."""

    def __init__(self, target, budget, upward, silent):
        host, port = target.split(":")
        self.target, self.budget, self.upward, self.silent = (host, int(port)), budget, upward, silent
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.sockets, self.broken = [self.listener], False
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, far = self.listener.accept()[0], socket.create_connection(self.target)
                self.sockets += [near, far]
                threading.Thread(target=self.copy, args=(near, far, self.upward), daemon=True).start()
                threading.Thread(target=self.copy, args=(far, near, not self.upward), daemon=True).start()

    def copy(self, source, sink, counted):
        with contextlib.suppress(OSError):
            while (data := source.recv(1 << 14)) and not self.broken:
                self.budget -= len(data) * counted
                if self.budget >= 0:
                    sink.sendall(data)
                    continue
                self.broken = True
                if not self.silent:
                    self.close()

    def close(self):
        for each in self.sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()


@pytest.fixture
def link(server):
    with contextlib.ExitStack() as links:

        def make(budget, upward=False, silent=False):
            return links.enter_context(contextlib.closing(Link(server[0], budget, upward, silent)))

        yield make
