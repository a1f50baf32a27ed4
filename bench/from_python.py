"""Times each feature from Python against the bare command, which reads the same table from .npy or, if sparse, Matrix Market.

usage: python from_python.py [REPEATS] [PATTERN]   (with the package concord installed, and CONCORD_BINARY set)
From Python, the time includes starting and stopping the private server, but not importing the package.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from typing import Any

import anndata
import concord
import numpy as np
import pandas as pd
from scipy import io, sparse

REPEATS = int(sys.argv[1]) if len(sys.argv) > 1 else 3
PATTERN = sys.argv[2] if len(sys.argv) > 2 else ""
BINARY = os.path.abspath(os.environ["CONCORD_BINARY"])


def blobs(items: int, features: int) -> Any:
    random = np.random.default_rng(1)
    centres = random.normal(size=(8, features)).astype("f4")
    return centres[np.arange(items) % 8] + random.standard_normal((items, features), "f4")


def counts(cells: int, genes: int) -> Any:
    random = np.random.default_rng(1)
    rates = random.gamma(0.3, 1 / 3, (5, genes))
    return sparse.vstack([sparse.csr_matrix(random.poisson(row, (cells // 5, genes)).astype("f4")) for row in rates])


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    """Return the wall time, and the processor time of this process and its children."""
    wall, processor = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - wall, sum(os.times()[:4]) - processor


def command(words: str) -> None:
    shutil.rmtree("out", ignore_errors=True)
    subprocess.run([BINARY, *words.split()], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)


def race(name: str, words: str, call: Callable[..., object], *arguments: Any, **options: Any) -> None:
    def from_python() -> None:
        with concord.Client() as client:
            call(*arguments, client=client, **options)

    if re.search(PATTERN, name):
        times = [(*seconds(lambda: command(words)), *seconds(from_python)) for _ in range(REPEATS)]
        bare, bare_processor, ours, processor = np.min(times, axis=0)
        print(
            f"{name:42} bare {bare:6.3f} s, from Python {ours:6.3f} s: {ours / bare - 1:+5.0%}; "
            f"processor {bare_processor:5.2f} s and {processor:5.2f} s: {processor / bare_processor - 1:+5.0%}",
            flush=True,
        )


def everything(data: Any, client: concord.Client) -> None:
    result = concord.cluster(data, markers=True, map=True, report=True, client=client)
    result.to_frame()
    result.save_report("report.html")


def detached(data: Any, client: concord.Client) -> None:
    client.result(client.submit(concord.cluster, client.upload(data)))


def race_table(items: int, features: int) -> None:
    size, x = f"{items:,} x {features}", blobs(items, features)
    weights = np.arange(items, dtype="f4") % 3 + 1
    frame = pd.DataFrame(x, [f"item{i}" for i in range(items)]).add_prefix("feature")
    np.save("x.npy", x)
    np.save("weighted.npy", np.c_[x, weights])
    np.save("half.npy", x[:, ::2])
    model = concord.cluster(x[:20_000], 8).model
    with open("model.pb", "wb") as file:
        file.write(model or b"")
    race(f"cluster, {size}", "cluster x.npy", concord.cluster, x)
    race(f"cluster with k, {size}", "cluster x.npy -k 8", concord.cluster, x, 8)
    race(f"DataFrame, {size}", "cluster x.npy", concord.cluster, frame)
    race(f"weights, {size}", f"cluster weighted.npy --weights {features + 1}", concord.cluster, x, weights=weights)
    race(f"batch, {size}", f"cluster weighted.npy --batch {features + 1}", concord.cluster, x, batch=weights)
    race(f"with, {size}", "cluster x.npy --with half.npy", concord.cluster, x, with_tables=[x[:, ::2]])
    race(f"markers, map and report, {size}", "cluster x.npy --out out", everything, x)
    race(f"upload and submit, {size}", "cluster x.npy", detached, x)
    race(f"previous, {size}", "cluster x.npy --previous model.pb", concord.cluster, x, previous=model)
    race(f"predict, {size}", "predict model.pb x.npy", concord.predict, model, x)
    race(f"stability, {size}", "stability x.npy", concord.stability, x)
    race(f"kmeans, {size}", "kmeans x.npy -k 20", concord.kmeans, x, 20)


def race_cells(cells: int, genes: int) -> None:
    size, x = f"{cells:,} x {genes:,}", counts(cells, genes)
    io.mmwrite("x.mtx", x)
    race(
        f"tl.cluster, {size}",
        "cluster x.mtx --normalize counts",
        concord.tl.cluster,
        anndata.AnnData(x),
        normalize="counts",
        map=False,
    )
    race(
        f"tl.cluster and markers, {size}",
        "cluster x.mtx --normalize counts --out out",
        concord.tl.cluster,
        anndata.AnnData(x),
        normalize="counts",
        markers=True,
        report="report.html",
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    os.environ["CONCORD_BINARY"] = BINARY
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        race_table(2000, 20)
        race_table(50_000, 384)
        race_table(1_000_000, 32)
        race_cells(1000, 2000)
        race_cells(20_000, 5000)
