"""A function for each of the commands that cluster or score.

Options have the names of the command's flags, with _ for -. Every function also takes `client`, `seed` and `progress`.
"""

import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from typing_extensions import Unpack

from concord import _keywords as keywords
from concord._connection import connection_of
from concord._display import warnings_of
from concord._errors import InvalidInput, warn
from concord._jobs import Job, compute, submit
from concord._keywords import with_keywords
from concord._progress import showing
from concord._request import fill, table_of, with_batches, with_weights
from concord._result import Labels, Result
from concord._table import Table, check_every_pair
from concord.v1.spec_pb2 import JobSpec

_MAX_GENES = 100_000  # up to this many rows go with their ids, by which the server tells a transposed table


@with_keywords
def cluster(data: Any, k: int | None = None, *, levels: bool = True, **options: Unpack[keywords.Cluster]) -> Result:
    """Find k clusters, or choose k, by the consensus of many K-means runs. The outputs include "model" and "tree"."""
    return run("cluster", table_of(data, options), {"k": k, "levels": levels, **options})


@with_keywords
def predict(model: bytes | str, data: Any, **options: Unpack[keywords.Predict]) -> Labels:
    """Label new items with a result's `model`, the contents of the command's model.pb, or a stored job's or model's id."""
    return label(model, table_of(data, options), options)


def label(model: bytes | str, table: Table, options: Mapping[str, Any]) -> Labels:
    labels: Labels = run("predict", table, options, model=model_or_id(model)).outputs["labels"]
    return labels


@with_keywords
def stability(
    data: Any,
    k: keywords.Span | None = None,
    *,
    item_odds: keywords.PerItem | None = None,
    feature_odds: keywords.PerItem | None = None,
    **options: Unpack[keywords.Stability],
) -> Result:
    """Choose k in a range by Monti's consensus clustering. `summary["by_k"]` holds the evidence.

    Runs draw items and features in proportion to their odds, which are in order or, in a Series, go by its index.
    """
    reading = {"client": options.get("client")}
    odds = {"item-odds": optional_table(item_odds, reading), "feature-odds": optional_table(feature_odds, reading)}
    return run("stability", table_of(data, options), {"k": k, **options}, odds, ids=any(odds.values()))


@with_keywords
def combine(clusterings: Any, k: int | None = None, **options: Unpack[keywords.Combine]) -> Result:
    """Find the consensus of a list of clusterings, or of those in the columns of an array or a DataFrame.

    NaN, None, "" and "?" are gaps. Anything else is a label, -1 too.
    """
    if isinstance(clusterings, list | tuple):
        if len(lengths := {len(clustering) for clustering in clusterings}) > 1:
            raise InvalidInput(f"each clustering must label the same items, but their lengths are {sorted(lengths)}")
        clusterings = np.transpose(clusterings)
    return run("combine", table_of(clusterings, labels=True), {"k": k, **options})


@with_keywords
def kmeans(
    data: Any, k: int | None = None, *, start: Any = None, centroids: Any = None, **options: Unpack[keywords.Kmeans]
) -> Result:
    """Run K-means, or PAM with update="pam". It may begin from the labels `start`, or from `centroids`."""
    others = {
        "start": optional_table(start, labels=True),
        "centroids": optional_table(centroids, {"client": options.get("client")}),
    }
    return run("kmeans", table_of(data, options), {"k": k, **options}, others)


@with_keywords
def score(labels: Any, truth: Any = None, *, data: Any = None, **options: Unpack[keywords.Score]) -> dict[str, Any]:
    """Measure labels against true ones (ARI, NMI, …) or against their data (silhouette, …), paired in order."""
    others = {"truth": optional_table(truth, labels=True), "features": optional_table(data, options)}
    return run("score", table_of(labels, labels=True), options, others).summary


@with_keywords
def inspect(data: Any, **options: Unpack[keywords.Job]) -> dict[str, Any]:
    """Say how `cluster` would take the data: which columns are features, and what is done to them."""
    return run("inspect", table_of(data, options), options).summary


def optional_table(data: Any, options: Mapping[str, Any] | None = None, *, labels: bool = False) -> Table | None:
    return None if data is None else table_of(data, options, labels=labels)


def model_or_id(model: Any) -> bytes | str:
    """Return the bytes of a model, or the id of a server's job or model."""
    if isinstance(model, str) and re.fullmatch(r"(job|model|stream)-\w+", model):
        return model
    if isinstance(model, str | os.PathLike):
        raise InvalidInput(f"{model!r:.80} is no id of a job or a model; for a file, give Path(…).read_bytes()")
    if isinstance(model, np.ndarray) and model.dtype == np.uint8:  # as an AnnData holds it
        model = model.tobytes()
    if not isinstance(model, bytes) or not model:
        raise InvalidInput(f"a model is the bytes of a model file, and not {model!r:.80}")
    return model


def run(
    kind: str,
    data: Table,
    options: Mapping[str, Any],
    others: Mapping[str, Table | None] | None = None,
    *,
    model: bytes | str = b"",
    ids: bool = False,
    cut: Mapping[str, Any] | None = None,
) -> Result:
    """Run a job of any kind, and pass on its warnings. With the option `detach`, the result has only the job's id."""
    options, spec = dict(options), JobSpec()
    more = _further_tables(options.pop("with_tables", None), options)
    connection = connection_of(options.pop("client", None))
    progress, detach = options.pop("progress", None), options.pop("detach", False)
    if (previous := options.pop("previous", None)) is not None:
        model = model_or_id(previous)
    tables = {role: table for role, table in (others or {}).items() if table is not None}
    tables, ids = tables | more, ids or bool(more)
    measured = _fill_spec(spec, kind, options, cut, tables.get("features", data))
    if isinstance(model, str):
        spec.model, model = model, b""
    describes = spec.view or bool(options.get("markers"))  # the report and the exemplars show ids and text
    if spec.preparation.columns and kind != "inspect" and not describes:
        measured = measured.withholding_text(
            [*spec.preparation.columns, *spec.preparation.categorical, *filter(None, [spec.preparation.batch])]
        )
    data, tables = (data, {**tables, "features": measured}) if "features" in tables else (measured, tables)
    may_be_genes = kind in ("cluster", "stability", "inspect") and data.count <= _MAX_GENES
    job = Job(spec, data, tables, model, ids or describes or detach or may_be_genes)
    if detach:
        return Result({}, {}, job=submit(connection._servers(), job))
    with showing(progress) as job.progress:
        result = compute(connection, job)
    for output in result.outputs.values():
        if isinstance(output, Labels) and len(output.labels) == data.count:  # further tables may bring more items
            output.index = _index_of(output, data)
    return warned(result)


def _further_tables(given: Any, options: Mapping[str, Any]) -> dict[str, Table]:
    """Give each table of `with_tables` its role. Those of a list are numbered from 2, after the data."""
    if given is None:
        return {}
    if isinstance(given, list | tuple):
        given = {f"table {number:02}": data for number, data in enumerate(given, 2)}
    if not isinstance(given, Mapping):
        raise InvalidInput('with_tables must be a dict or a list of tables, such as {"methylation": frame}')
    return {f"with:{name}": table_of(data, {"client": options.get("client")}) for name, data in given.items()}


def _index_of(labels: Labels, data: Table) -> Any:
    """Return the data's own index, unless further tables have added items."""
    return data.ids if len(labels.labels) == data.count else None


def _fill_spec(
    spec: JobSpec, kind: str, options: Mapping[str, Any], cut: Mapping[str, Any] | None, measured: Table
) -> Table:
    """Set the options, and return the table that is measured, with columns for batches and weights that were given as values."""
    options, own = dict(options), getattr(spec, kind)
    own.SetInParent()
    options["view"] = options.pop("report", None)
    fill({name: options.pop(name, None) for name in ("seed", "map", "view")}, [spec])
    if cut:
        fill(cut, [own.cut])
    weights = options.pop("weights") if np.ndim(options.get("weights", 0)) else None
    batches = options.pop("batch") if np.ndim(options.get("batch", 0)) else None
    if kind == "predict":  # whose model knows the column, which has only to be sent
        options.pop("batch", None)
    homes = [own, own.resampling, spec.preparation] if hasattr(own, "resampling") else [own, spec.preparation]
    fill(options, homes, measured)
    if spec.preparation.input == "distances":
        check_every_pair(measured)
    if batches is not None:
        measured, name = with_batches(measured, batches)
        if kind != "predict":
            spec.preparation.batch = name
    if weights is not None:
        measured, spec.preparation.weights = with_weights(measured, weights)
    return measured


def warned(result: Result) -> Result:
    for warning in warnings_of(result.summary):
        warn(warning)
    return result
