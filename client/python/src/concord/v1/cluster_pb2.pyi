from concord.v1 import description_pb2 as _description_pb2
from concord.v1 import preparation_pb2 as _preparation_pb2
from concord.v1 import resampling_pb2 as _resampling_pb2
from concord.v1 import score_pb2 as _score_pb2
from concord.v1 import tables_pb2 as _tables_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ClusterEvent(_message.Message):
    __slots__ = ["cluster", "kind", "other"]
    CLUSTER_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    OTHER_FIELD_NUMBER: _ClassVar[int]
    cluster: int
    kind: str
    other: int
    def __init__(self, kind: _Optional[str] = ..., cluster: _Optional[int] = ..., other: _Optional[int] = ...) -> None: ...

class ClusterOptions(_message.Message):
    __slots__ = ["base_k", "exact", "iters", "k", "levels", "linkage", "markers", "matrix", "method", "metric", "min_size", "noise", "nulls", "p", "resampling", "runs", "sample", "validate"]
    BASE_K_FIELD_NUMBER: _ClassVar[int]
    EXACT_FIELD_NUMBER: _ClassVar[int]
    ITERS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    LINKAGE_FIELD_NUMBER: _ClassVar[int]
    MARKERS_FIELD_NUMBER: _ClassVar[int]
    MATRIX_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    MIN_SIZE_FIELD_NUMBER: _ClassVar[int]
    NOISE_FIELD_NUMBER: _ClassVar[int]
    NULLS_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    RESAMPLING_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_FIELD_NUMBER: _ClassVar[int]
    base_k: _resampling_pb2.Range
    exact: bool
    iters: int
    k: int
    levels: bool
    linkage: str
    markers: bool
    matrix: bool
    method: str
    metric: str
    min_size: int
    noise: str
    nulls: int
    p: float
    resampling: _resampling_pb2.Resampling
    runs: int
    sample: int
    validate: bool
    def __init__(self, k: _Optional[int] = ..., runs: _Optional[int] = ..., base_k: _Optional[_Union[_resampling_pb2.Range, _Mapping]] = ..., iters: _Optional[int] = ..., method: _Optional[str] = ..., min_size: _Optional[int] = ..., sample: _Optional[int] = ..., exact: bool = ..., matrix: bool = ..., resampling: _Optional[_Union[_resampling_pb2.Resampling, _Mapping]] = ..., metric: _Optional[str] = ..., nulls: _Optional[int] = ..., levels: bool = ..., noise: _Optional[str] = ..., markers: bool = ..., validate: bool = ..., linkage: _Optional[str] = ..., p: _Optional[float] = ...) -> None: ...

class ClusterSummary(_message.Message):
    __slots__ = ["agreement", "approximate", "associations", "base_k", "candidates", "descriptions", "events", "features", "items", "k", "k_candidates", "kernel", "levels", "marker_sample", "mean_sq_error", "method", "noise", "outliers", "p_value", "preparation", "reasons", "runs", "sizes", "structure", "tables", "traits", "validation", "warnings"]
    AGREEMENT_FIELD_NUMBER: _ClassVar[int]
    APPROXIMATE_FIELD_NUMBER: _ClassVar[int]
    ASSOCIATIONS_FIELD_NUMBER: _ClassVar[int]
    BASE_K_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    KERNEL_FIELD_NUMBER: _ClassVar[int]
    K_CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    MARKER_SAMPLE_FIELD_NUMBER: _ClassVar[int]
    MEAN_SQ_ERROR_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    NOISE_FIELD_NUMBER: _ClassVar[int]
    OUTLIERS_FIELD_NUMBER: _ClassVar[int]
    PREPARATION_FIELD_NUMBER: _ClassVar[int]
    P_VALUE_FIELD_NUMBER: _ClassVar[int]
    REASONS_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    SIZES_FIELD_NUMBER: _ClassVar[int]
    STRUCTURE_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    TRAITS_FIELD_NUMBER: _ClassVar[int]
    VALIDATION_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    agreement: float
    approximate: bool
    associations: _containers.RepeatedCompositeFieldContainer[_description_pb2.Association]
    base_k: _resampling_pb2.Range
    candidates: _containers.RepeatedCompositeFieldContainer[MethodCandidate]
    descriptions: _containers.RepeatedCompositeFieldContainer[_description_pb2.Description]
    events: _containers.RepeatedCompositeFieldContainer[ClusterEvent]
    features: int
    items: int
    k: int
    k_candidates: _containers.RepeatedCompositeFieldContainer[CountCandidate]
    kernel: str
    levels: _containers.RepeatedCompositeFieldContainer[Level]
    marker_sample: int
    mean_sq_error: float
    method: str
    noise: int
    outliers: int
    p_value: float
    preparation: _preparation_pb2.PreparationSummary
    reasons: _containers.RepeatedScalarFieldContainer[str]
    runs: int
    sizes: _containers.RepeatedScalarFieldContainer[int]
    structure: str
    tables: _tables_pb2.TablesSummary
    traits: _containers.RepeatedCompositeFieldContainer[_description_pb2.Trait]
    validation: _score_pb2.Validation
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, items: _Optional[int] = ..., features: _Optional[int] = ..., k: _Optional[int] = ..., method: _Optional[str] = ..., runs: _Optional[int] = ..., approximate: bool = ..., mean_sq_error: _Optional[float] = ..., kernel: _Optional[str] = ..., sizes: _Optional[_Iterable[int]] = ..., events: _Optional[_Iterable[_Union[ClusterEvent, _Mapping]]] = ..., preparation: _Optional[_Union[_preparation_pb2.PreparationSummary, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ..., validation: _Optional[_Union[_score_pb2.Validation, _Mapping]] = ..., base_k: _Optional[_Union[_resampling_pb2.Range, _Mapping]] = ..., outliers: _Optional[int] = ..., noise: _Optional[int] = ..., agreement: _Optional[float] = ..., p_value: _Optional[float] = ..., structure: _Optional[str] = ..., levels: _Optional[_Iterable[_Union[Level, _Mapping]]] = ..., candidates: _Optional[_Iterable[_Union[MethodCandidate, _Mapping]]] = ..., k_candidates: _Optional[_Iterable[_Union[CountCandidate, _Mapping]]] = ..., reasons: _Optional[_Iterable[str]] = ..., traits: _Optional[_Iterable[_Union[_description_pb2.Trait, _Mapping]]] = ..., descriptions: _Optional[_Iterable[_Union[_description_pb2.Description, _Mapping]]] = ..., associations: _Optional[_Iterable[_Union[_description_pb2.Association, _Mapping]]] = ..., marker_sample: _Optional[int] = ..., tables: _Optional[_Union[_tables_pb2.TablesSummary, _Mapping]] = ...) -> None: ...

class CountCandidate(_message.Message):
    __slots__ = ["k", "score"]
    K_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    k: int
    score: float
    def __init__(self, k: _Optional[int] = ..., score: _Optional[float] = ...) -> None: ...

class Level(_message.Message):
    __slots__ = ["k", "score", "silhouette", "sizes", "support"]
    K_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    SILHOUETTE_FIELD_NUMBER: _ClassVar[int]
    SIZES_FIELD_NUMBER: _ClassVar[int]
    SUPPORT_FIELD_NUMBER: _ClassVar[int]
    k: int
    score: float
    silhouette: float
    sizes: _containers.RepeatedScalarFieldContainer[int]
    support: float
    def __init__(self, k: _Optional[int] = ..., sizes: _Optional[_Iterable[int]] = ..., silhouette: _Optional[float] = ..., support: _Optional[float] = ..., score: _Optional[float] = ...) -> None: ...

class MethodCandidate(_message.Message):
    __slots__ = ["base_k", "method", "score"]
    BASE_K_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    base_k: _resampling_pb2.Range
    method: str
    score: float
    def __init__(self, method: _Optional[str] = ..., base_k: _Optional[_Union[_resampling_pb2.Range, _Mapping]] = ..., score: _Optional[float] = ...) -> None: ...

class PredictOptions(_message.Message):
    __slots__ = ["center"]
    CENTER_FIELD_NUMBER: _ClassVar[int]
    center: bool
    def __init__(self, center: bool = ...) -> None: ...

class PredictSummary(_message.Message):
    __slots__ = ["absent", "filled", "items", "k", "outliers", "sizes", "unlabelled", "warnings"]
    ABSENT_FIELD_NUMBER: _ClassVar[int]
    FILLED_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    OUTLIERS_FIELD_NUMBER: _ClassVar[int]
    SIZES_FIELD_NUMBER: _ClassVar[int]
    UNLABELLED_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    absent: int
    filled: int
    items: int
    k: int
    outliers: int
    sizes: _containers.RepeatedScalarFieldContainer[int]
    unlabelled: int
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, items: _Optional[int] = ..., k: _Optional[int] = ..., sizes: _Optional[_Iterable[int]] = ..., outliers: _Optional[int] = ..., filled: _Optional[int] = ..., unlabelled: _Optional[int] = ..., absent: _Optional[int] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...
