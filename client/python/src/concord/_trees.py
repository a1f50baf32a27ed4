"""Distances and hierarchies, under SciPy's names and in its forms."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from concord import _keywords as keywords
from concord._keywords import with_keywords
from concord._request import table_of
from concord._table import Table
from concord._toolbox import optional_table, run

Floats = NDArray[np.float64]


@with_keywords
def pdist(data: Any, metric: str = "euclidean", **options: Unpack[keywords.Pdist]) -> Floats:
    """Return the condensed distances between the items, or with square=True their matrix."""
    table = table_of(data, options)
    return np.asarray(run("pdist", table, _every_number(table, {"metric": metric, **options})).outputs["distances"])


@with_keywords
def linkage(
    data: Any, method: str | None = None, metric: str | None = None, **options: Unpack[keywords.Linkage]
) -> Floats:
    """Return SciPy's linkage matrix Z. As there, one-dimensional data is condensed distances, and single is the default."""
    table = table_of(data, options)
    if len(table.schema.columns) == 1 and np.ndim(data) == 1:
        options.setdefault("input", "distances")
    asked = _every_number(table, {"method": method, "metric": metric, **options})
    return np.asarray(run("linkage", table, asked).outputs["tree"])


def _every_number(table: Table, options: dict[str, Any]) -> dict[str, Any]:
    """Make every numeric column a feature, as SciPy does, even one that looks like a counter, an id or a year."""
    numeric = [(j, c.name) for j, c in enumerate(table.schema.columns) if not c.text and not c.annotation]
    chosen = options.get("columns") is not None or options.get("input") in ("distances", "similarities")
    mixed = str(options["metric"]).lower() == "gower" and table.texts
    if chosen or mixed or not any(name for _, name in numeric):
        return options
    return {**options, "columns": [name or str(j + 1) for j, name in numeric]}


@with_keywords
def cut(Z: Any, k: int, **options: Unpack[keywords.Job]) -> NDArray[np.int32]:
    """Cut a tree into exactly k clusters, which count from 0, largest first."""
    return run("tree", table_of(Z), {"operation": "cut", **options}, cut={"k": k}).labels


@with_keywords
def fcluster(
    Z: Any,
    t: float,
    criterion: str = "inconsistent",
    depth: int = 2,
    *,
    monocrit: Any = None,
    statistic: str | None = None,
    **options: Unpack[keywords.Job],
) -> NDArray[np.int32]:
    """Cut a tree as SciPy does, with its numbering of the clusters, from 1."""
    where = {"threshold": t, "criterion": criterion, "depth": depth, "statistic": statistic}
    others = {"monocrit": optional_table(monocrit)}
    return run("tree", table_of(Z), {"operation": "cut", **options}, others, cut=where).labels + 1


@with_keywords
def inconsistent(Z: Any, d: int = 2, **options: Unpack[keywords.Job]) -> Floats:
    """Return the inconsistency matrix: each merge against the d levels of merges under it."""
    return np.asarray(_operate("inconsistent", "inconsistency", Z, None, {"depth": d, **options}))


@with_keywords
def cophenet(Z: Any, Y: Any = None, **options: Unpack[keywords.Tree]) -> Floats | tuple[float, Floats]:
    """Return the condensed heights at which the items join or, given condensed distances Y, their correlation too."""
    if Y is None:
        return np.asarray(_operate("cophenet", "distances", Z, None, options))
    others = {"features": table_of(Y)}
    result = run("tree", table_of(Z), {"operation": "cophenet", "input": "distances", **options}, others)
    return float(result.summary.get("correlation", "nan")), np.asarray(result.outputs["distances"])


@with_keywords
def leaves_list(Z: Any, **options: Unpack[keywords.Tree]) -> NDArray[np.intp]:
    """Return the items from left to right."""
    return np.asarray(_operate("order", "order", Z, None, options), np.intp).ravel()


@with_keywords
def newick(Z: Any, data: Any = None, **options: Unpack[keywords.Tree]) -> str:
    """Return a tree in Newick's format. The index of the data that it was made from names the leaves."""
    return bytes(_operate("newick", "tree.nwk", Z, data, options)).decode()


def _operate(operation: str, output: str, Z: Any, data: Any, options: Mapping[str, Any]) -> Any:
    others = {"features": optional_table(data, options)}
    return run("tree", table_of(Z), {"operation": operation, **options}, others, ids=True).outputs[output]
