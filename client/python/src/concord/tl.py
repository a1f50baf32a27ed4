"""Tools that annotate an AnnData, as those of `scanpy.tl` do."""

import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from typing_extensions import Unpack

from concord import _keywords as keywords
from concord._errors import InvalidInput
from concord._keywords import with_keywords
from concord._request import table_of, with_obs
from concord._result import Result
from concord._table import Table, anndata_table
from concord._toolbox import run

__all__ = ["cluster"]


@with_keywords
def cluster(
    adata: Any,
    k: int | None = None,
    *,
    layer: str | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    batch_key: str | None = None,
    key_added: str = "concord",
    map: bool = True,
    report: str | os.PathLike[str] | None = None,
    random_state: int | None = None,
    copy: bool = False,
    **options: Unpack[keywords.Clustering],
) -> Any:
    """Cluster the cells of an AnnData, and annotate it or, with copy=True, return an annotated copy.

    It clusters X, which may hold raw counts; or a `layer`; or the first `n_pcs` columns of `obsm[use_rep]`, which are not
    scaled again. The differences between the batches in `obs[batch_key]` are taken out.
    `report` names an HTML file to write. The other options are those of `concord.cluster`.

    With the default `key_added`, it sets:
        obs["concord"]: the clusters, as the categories "0", "1", …; missing for a cell that has none.
        obs["concord_confidence"]: each cell's share of the vote for its cluster.
        obs["concord_k3"], …: the clusters at each nested level.
        obsm["X_concord"]: the map, for `scanpy.pl.embedding(adata, "concord")`.
        uns["concord"]: `params`, `k`, `levels`, the `summary` as JSON, the `model` as an array of bytes and, with
            markers=True, `markers` and `exemplars`.
    """
    if not hasattr(type(adata), "var_names"):
        raise TypeError(f"tl.cluster takes an AnnData, and concord.cluster a {type(adata).__name__}")
    if batch_key is not None:
        if options.get("batch") is not None:
            raise InvalidInput("give either batch_key or batch, and not both")
        _check_key(adata, "obs", batch_key)
        options["batch"] = batch_key
    asked = {"k": k, "seed": random_state, "levels": True, "map": map, "report": report is not None, **options}
    if use_rep in (None, "X"):
        table = _expression(adata, layer, n_pcs)
    else:
        table = _representation(adata, str(use_rep), layer, n_pcs, options)
        asked |= {name: asked.get(name) or "none" for name in ("scale", "normalize")}
    table = with_obs(table, adata, options.get("batch"))
    result = run("cluster", table, asked)
    if len(result.labels) > table.count:
        raise InvalidInput("with_tables has cells that the AnnData lacks: leave them out, or use concord.cluster")
    adata = adata.copy() if copy else adata
    params = {"k": k, "layer": layer, "use_rep": use_rep, "n_pcs": n_pcs, "random_state": random_state, **options}
    _annotate(adata, key_added, result, params)
    if report is not None:
        result.save_report(report)
    return adata if copy else None


def _expression(adata: Any, layer: str | None, n_pcs: int | None) -> Table:
    if n_pcs is not None:
        raise InvalidInput(
            'n_pcs goes with use_rep, such as use_rep="X_pca"; pca= sets how far Concord itself projects'
        )
    if layer is not None:
        _check_key(adata, "layers", layer)
    return anndata_table(adata, layer)


def _representation(adata: Any, name: str, layer: str | None, n_pcs: int | None, options: Mapping[str, Any]) -> Table:
    if layer is not None:
        raise InvalidInput("give either layer or use_rep, and not both")
    _check_key(adata, "obsm", name)
    points = adata.obsm[name]
    if n_pcs is not None and not 1 <= n_pcs <= points.shape[1]:
        raise InvalidInput(f"n_pcs is {n_pcs}, and obsm[{name!r}] has {points.shape[1]} columns")
    table = table_of(getattr(points, "iloc", points)[:, :n_pcs], options)
    table.ids = adata.obs_names
    return table


def _check_key(adata: Any, part: str, key: str) -> None:
    if key not in getattr(adata, part):
        raise InvalidInput(f"the AnnData has no {key!r} in {part}, which has {list(getattr(adata, part))!r:.200}")


def _annotate(adata: Any, key: str, result: Result, params: Mapping[str, Any]) -> None:
    """Write a result in place of the last one of that key, in forms that `write_h5ad` can save."""
    _erase(adata, key)
    adata.obs[key] = _categories(result.labels)
    adata.obs[f"{key}_confidence"] = result.confidence
    for name, labels in result.levels.items():
        adata.obs[f"{key}_{name}"] = _categories(labels)
    if result.map is not None:
        adata.obsm[f"X_{key}"] = result.map
    entries = {
        "params": {name: value for name, value in params.items() if isinstance(value, str | int | float | np.number)},
        "k": result.k,
        "levels": list(result.levels),
        "summary": json.dumps(result.summary),
        "model": np.frombuffer(result.model, np.uint8) if result.model else None,
        "markers": result.markers,
        "exemplars": result.exemplars,
    }
    adata.uns[key] = {name: value for name, value in entries.items() if value is not None}


def _erase(adata: Any, key: str) -> None:
    """Remove the levels and the map of an earlier result, and the colours that Scanpy chose for its clusters."""
    earlier = adata.uns.get(key)
    levels = [f"{key}_{name}" for name in earlier.get("levels", ())] if isinstance(earlier, Mapping) else []
    for column in (key, *levels):
        adata.uns.pop(f"{column}_colors", None)
    for column in adata.obs.columns.intersection(levels):
        del adata.obs[column]
    if levels:
        adata.obsm.pop(f"X_{key}", None)


def _categories(labels: Any) -> Any:
    import pandas as pd

    used = np.unique(labels[labels >= 0])
    codes = np.where(labels < 0, -1, np.searchsorted(used, labels))
    return pd.Categorical.from_codes(codes, [str(label) for label in used])
