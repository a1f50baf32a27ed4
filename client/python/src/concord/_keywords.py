"""The keywords of each function. Each is a field of the API's options, and None leaves the choice to Concord.

A new option is one line here. Type checkers read it through Unpack, and `with_keywords` shows it to help() and notebooks.
"""

import difflib
import functools
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ParamSpec, TypedDict, TypeVar, get_args

from numpy.typing import NDArray

from concord.v1.job_service_pb2 import Progress

if TYPE_CHECKING:
    from concord._client import Client

Column = str | int  # a name, or a position from 0
PerItem = Sequence[Any] | NDArray[Any]  # the values themselves, in the order of the items
Tables = Mapping[str, Any] | list[Any] | tuple[Any, ...]  # more data about the same items, by name or by number
Span = int | tuple[int, int] | range  # a pair includes both ends
OnProgress = Callable[[Progress], object] | None


class Call(TypedDict, total=False):
    client: "Client | None"
    progress: OnProgress | bool


class Upload(TypedDict, total=False):
    columns: Column | Sequence[Column] | None
    drop: Column | Sequence[Column] | None
    categorical: Column | Sequence[Column] | None


class Preparation(Upload, total=False):
    input: str | None
    weights: Column | PerItem | None
    batch: Column | PerItem | None
    missing: str | None
    normalize: str | None
    top_variable: int | None
    scale: str | None
    pca: str | int | None


class Resampling(TypedDict, total=False):
    base: str | None
    resample: str | None
    fraction: float | None
    feature_fraction: float | None
    unsampled: str | None


class Metric(TypedDict, total=False):
    metric: str | None
    p: float | None


class Job(Preparation, Call, total=False):
    seed: int | None


class Drawn(TypedDict, total=False):
    map: bool | None
    report: bool | None


class Clustering(Metric, Resampling, Preparation, Call, total=False):
    method: str | None
    runs: int | None
    nulls: int | None
    noise: str | None
    previous: bytes | str | None  # the spec's model, or its id
    base_k: Span | None
    iters: int | None
    min_size: int | None
    sample: int | None
    exact: bool | None
    markers: bool | None
    with_tables: Tables | None
    matrix: bool | None
    validate: bool | None
    linkage: str | None


class Estimator(Clustering, Drawn, total=False):
    pass


class Cluster(Estimator, total=False):
    seed: int | None


class Predict(Job, total=False):
    center: bool | None


class Stability(Drawn, Metric, Resampling, Job, total=False):
    runs: int | None
    nulls: int | None
    linkage: str | None
    final_linkage: str | None
    matrices: bool | None
    npy: bool | None
    model: bool | None
    with_tables: Tables | None
    markers: bool | None


class Combine(Drawn, Job, total=False):
    method: str | None
    matrix: bool | None
    balance: float | None
    min_size: int | None
    sample: int | None


class Kmeans(Metric, Job, total=False):
    init: str | None
    update: str | None
    restarts: int | None
    iters: int | None
    tolerance: float | None
    target_sse: float | None
    spacing: float | None
    split_above: float | None
    merge_below: float | None
    min_size: float | None
    outlier_distance: float | None
    start_column: str | None
    validate: bool | None


class Score(Metric, Job, total=False):
    column: str | None
    truth_column: str | None
    sample: int | None


class Pdist(Job, total=False):
    p: float | None
    square: bool | None


class Linkage(Job, total=False):
    p: float | None
    coefficients: Sequence[float] | None
    optimal_order: bool | None


class Tree(Metric, Job, total=False):
    optimal_order: bool | None
    square: bool | None


class Stream(Preparation, total=False):
    window: int | None
    sample: int | None
    runs: int | None
    method: str | None
    metric: str | None
    seed: int | None
    clusterings: bool | None


Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


def with_keywords(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Turn a function's `**options: Unpack[Keywords]` into keyword-only parameters, and refuse any others."""
    signature = inspect.signature(function)
    *parameters, options = signature.parameters.values()
    (keywords,) = get_args(options.annotation)
    for name, kind in keywords.__annotations__.items():
        annotation = getattr(kind, "__forward_arg__", kind)
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation))
    names = {parameter.name for parameter in parameters}

    @functools.wraps(function)
    def checked(*arguments: Parameters.args, **given: Parameters.kwargs) -> Returned:
        for name in given.keys() - names:
            raise unknown_option(name, names)
        return function(*arguments, **given)

    vars(checked)["__signature__"] = signature.replace(parameters=parameters)
    return checked


def unknown_option(name: str, known: Iterable[str]) -> TypeError:
    close = difflib.get_close_matches(name, list(known), n=1)
    return TypeError(f"there is no option {name!r}" + (f"; did you mean {close[0]!r}?" if close else ""))
