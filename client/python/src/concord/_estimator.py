"""The main job as an estimator that scikit-learn's tools accept, without depending on them."""

import inspect
import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self, Unpack

from concord import _keywords as keywords
from concord import _toolbox
from concord._errors import InvalidInput, NotFittedError
from concord._keywords import with_keywords
from concord._request import table_of, with_batches, with_weights
from concord._result import Labels
from concord._table import Table

if TYPE_CHECKING:
    from pandas import DataFrame


class ConsensusClustering:
    """Clusters from the consensus of many K-means runs on resampled data.

    `n_clusters` is the command's -k and `random_state` its --seed. The other parameters have the names of the flags of
    `concord cluster`, and None leaves the choice to Concord. The default seed is fixed, so results repeat.
    With `previous`, an earlier `model_`, clusters keep their labels, which may then have gaps and any order of size.

    After `fit`:
        labels_: each item's cluster, from 0 and largest first; -1 if it is background or its row has nothing usable.
        confidence_: each item's share of the vote for its cluster, from 0 to 1.
        levels_: the labels at each nested level, under names such as "k3"; empty with levels=False.
        n_clusters_: the number of clusters.
        summary_: what the command prints with --json.
        model_: the bytes of the model file; None for a base other than "kmeans".
        tree_: the consensus tree as SciPy's Z, or None.
        markers_, exemplars_: with markers=True, what each cluster is, as DataFrames.
        map_: with map=True, x and y for each item, close for those that are often clustered together.
        matrix_: with matrix=True, the co-association of every pair.
        n_features_in_, feature_names_in_: the number of columns, and their names if all are strings.
        result_: the whole Result, which gives a DataFrame, saves the report and shows itself in a notebook.
    """

    _named, _batched, _weighted = True, False, False  # for a pickle that has none

    @with_keywords
    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        levels: bool = True,
        random_state: int | None = None,
        **options: Unpack[keywords.Estimator],
    ) -> None:
        self.n_clusters, self.levels, self.random_state = n_clusters, levels, random_state
        vars(self).update(dict.fromkeys(keywords.Estimator.__annotations__), **options)

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Cluster the rows of an array, a sparse matrix, a DataFrame or an AnnData. y is ignored.

        A row counts as `sample_weight` items. One of weight 0 is labelled, but not fitted.
        """
        options = self.get_params()
        options["k"], options["seed"] = options.pop("n_clusters"), options.pop("random_state")
        table = _table_of(X, options)
        if sample_weight is not None:
            if options["weights"] is not None:
                raise InvalidInput("give either the parameter weights or sample_weight, and not both")
            weights = np.asarray(sample_weight)
            options["weights"] = weights if weights.ndim else np.full(table.count, weights)
        result = self.result_ = _toolbox.run("cluster", table, options)
        self.labels_, self.confidence_, self.n_clusters_ = result.labels, result.confidence, result.k
        self.map_ = result.map
        self.summary_, self.n_features_in_ = result.summary, len(table.schema.columns)
        self.model_, self.tree_, self.matrix_ = (result.outputs.get(name) for name in ("model", "tree", "matrix"))
        self._named = _is_named(table)
        self._batched, self._weighted = (np.ndim(options[name]) > 0 for name in ("batch", "weights"))
        vars(self).pop("feature_names_in_", None)
        if self._named and all(isinstance(name, str) for name in getattr(X, "columns", ())):
            self.feature_names_in_ = np.array([column.name for column in table.schema.columns], object)
        return self

    @property
    def levels_(self) -> dict[str, NDArray[np.int32]]:
        return self.result_.levels

    @property
    def markers_(self) -> "DataFrame | None":
        return self.result_.markers

    @property
    def exemplars_(self) -> "DataFrame | None":
        return self.result_.exemplars

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> NDArray[np.int32]:
        """Fit, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight).labels_

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Return the clusters of new items, which are prepared as the fitted ones were."""
        return self.label(X).labels

    def label(self, X: Any, *, center: bool = False) -> Labels:
        """Like `predict`, with each item's confidence and novelty. About 1% of familiar items have a novelty above 1."""
        if not self.__sklearn_is_fitted__():
            raise _not_fitted("this ConsensusClustering is not fitted yet: call fit first")
        options = self.get_params()
        if self.model_ is None:
            cause = "with_tables" if options["with_tables"] else f"base={options['base']!r}"
            raise InvalidInput(f"{cause} makes no model, so it cannot label new items")
        table = _table_of(X, options)
        width, by_name = len(table.schema.columns), self._named and _is_named(table)
        if not by_name and width == self.n_features_in_:
            table = self._as_fitted(table)
        try:
            return _toolbox.label(
                self.model_, table, {"center": center, "client": options["client"], "progress": options["progress"]}
            )
        except InvalidInput as error:
            if by_name or width == self.n_features_in_:
                raise
            raise InvalidInput(
                f"X has {width} features, but {type(self).__name__} is expecting {self.n_features_in_} features as input: {error}"
            ) from None

    def _as_fitted(self, table: Table) -> Table:
        """Add the columns that batches and weights given as values had, so that columns without names can be matched."""
        if self._batched:
            table, _ = with_batches(table, np.full(table.count, ""))
        if self._weighted:
            table, _ = with_weights(table, np.ones(table.count))
        return table

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name, default) for name, default in _DEFAULTS.items()}  # an old pickle lacks some

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - _DEFAULTS.keys():
            raise InvalidInput(f"ConsensusClustering has no parameter {min(unknown)!r}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        given = (f"{name}={value!r:.200}" for name, value in self.get_params().items() if value is not _DEFAULTS[name])
        return f"{type(self).__name__}({', '.join(given)})"

    def __getstate__(self) -> dict[str, Any]:
        """A fitted model needs no particular server. An estimator on its way to another process to be fitted does."""
        return {**vars(self), "client": None, "progress": None} if self.__sklearn_is_fitted__() else vars(self)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "labels_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags

        inputs = InputTags(
            sparse=True,
            allow_nan=True,
            string=True,
            pairwise=self.get_params()["input"] in ("distances", "similarities"),
        )
        return Tags(estimator_type="clusterer", target_tags=TargetTags(required=False), input_tags=inputs)


def _table_of(X: Any, options: dict[str, Any]) -> Table:
    """Refuse one dimension, which could be one item or one feature. A Series is a column."""
    table = table_of(X, options)
    if len(table.schema.columns) == 1 and not hasattr(X, "iloc") and np.ndim(X) == 1:
        raise InvalidInput(
            "X has one dimension. Reshape your data with reshape(-1, 1) if it is one feature, or reshape(1, -1) if it is one item"
        )
    return table


def _is_named(table: Table) -> bool:
    return any(column.name for column in table.schema.columns)


def _not_fitted(message: str) -> NotFittedError:
    if sys.modules.get("sklearn") is None:
        return NotFittedError(message)
    from concord import _sklearn

    return _sklearn.NotFittedError(message)


_DEFAULTS = {name: parameter.default for name, parameter in inspect.signature(ConsensusClustering).parameters.items()}
