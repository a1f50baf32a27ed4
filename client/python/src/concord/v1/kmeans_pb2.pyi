from concord.v1 import preparation_pb2 as _preparation_pb2
from concord.v1 import score_pb2 as _score_pb2
from google.protobuf import struct_pb2 as _struct_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class KmeansOptions(_message.Message):
    __slots__ = ["init", "iters", "k", "merge_below", "metric", "min_size", "outlier_distance", "p", "restarts", "spacing", "split_above", "start_column", "target_sse", "tolerance", "update", "validate"]
    INIT_FIELD_NUMBER: _ClassVar[int]
    ITERS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    MERGE_BELOW_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    MIN_SIZE_FIELD_NUMBER: _ClassVar[int]
    OUTLIER_DISTANCE_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    RESTARTS_FIELD_NUMBER: _ClassVar[int]
    SPACING_FIELD_NUMBER: _ClassVar[int]
    SPLIT_ABOVE_FIELD_NUMBER: _ClassVar[int]
    START_COLUMN_FIELD_NUMBER: _ClassVar[int]
    TARGET_SSE_FIELD_NUMBER: _ClassVar[int]
    TOLERANCE_FIELD_NUMBER: _ClassVar[int]
    UPDATE_FIELD_NUMBER: _ClassVar[int]
    VALIDATE_FIELD_NUMBER: _ClassVar[int]
    init: str
    iters: int
    k: int
    merge_below: float
    metric: str
    min_size: float
    outlier_distance: float
    p: float
    restarts: int
    spacing: float
    split_above: float
    start_column: str
    target_sse: float
    tolerance: float
    update: str
    validate: bool
    def __init__(self, k: _Optional[int] = ..., init: _Optional[str] = ..., update: _Optional[str] = ..., restarts: _Optional[int] = ..., iters: _Optional[int] = ..., tolerance: _Optional[float] = ..., target_sse: _Optional[float] = ..., spacing: _Optional[float] = ..., split_above: _Optional[float] = ..., merge_below: _Optional[float] = ..., min_size: _Optional[float] = ..., outlier_distance: _Optional[float] = ..., metric: _Optional[str] = ..., start_column: _Optional[str] = ..., validate: bool = ..., p: _Optional[float] = ...) -> None: ...

class KmeansSummary(_message.Message):
    __slots__ = ["centroids", "cluster_sse", "features", "items", "k", "medoids", "outliers", "preparation", "restarts", "sizes", "sse", "steps", "stopped", "total_distance", "validation", "warnings"]
    CENTROIDS_FIELD_NUMBER: _ClassVar[int]
    CLUSTER_SSE_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    MEDOIDS_FIELD_NUMBER: _ClassVar[int]
    OUTLIERS_FIELD_NUMBER: _ClassVar[int]
    PREPARATION_FIELD_NUMBER: _ClassVar[int]
    RESTARTS_FIELD_NUMBER: _ClassVar[int]
    SIZES_FIELD_NUMBER: _ClassVar[int]
    SSE_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    STOPPED_FIELD_NUMBER: _ClassVar[int]
    TOTAL_DISTANCE_FIELD_NUMBER: _ClassVar[int]
    VALIDATION_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    centroids: _containers.RepeatedCompositeFieldContainer[_struct_pb2.ListValue]
    cluster_sse: _containers.RepeatedScalarFieldContainer[float]
    features: int
    items: int
    k: int
    medoids: _containers.RepeatedScalarFieldContainer[int]
    outliers: int
    preparation: _preparation_pb2.PreparationSummary
    restarts: int
    sizes: _containers.RepeatedScalarFieldContainer[int]
    sse: float
    steps: int
    stopped: str
    total_distance: float
    validation: _score_pb2.Validation
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, items: _Optional[int] = ..., features: _Optional[int] = ..., k: _Optional[int] = ..., sse: _Optional[float] = ..., cluster_sse: _Optional[_Iterable[float]] = ..., centroids: _Optional[_Iterable[_Union[_struct_pb2.ListValue, _Mapping]]] = ..., sizes: _Optional[_Iterable[int]] = ..., steps: _Optional[int] = ..., stopped: _Optional[str] = ..., restarts: _Optional[int] = ..., outliers: _Optional[int] = ..., medoids: _Optional[_Iterable[int]] = ..., total_distance: _Optional[float] = ..., preparation: _Optional[_Union[_preparation_pb2.PreparationSummary, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ..., validation: _Optional[_Union[_score_pb2.Validation, _Mapping]] = ...) -> None: ...
