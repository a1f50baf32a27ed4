from concord.v1 import preparation_pb2 as _preparation_pb2
from concord.v1 import tree_pb2 as _tree_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LinkageOptions(_message.Message):
    __slots__ = ["coefficients", "cut", "method", "metric", "optimal_order", "p"]
    COEFFICIENTS_FIELD_NUMBER: _ClassVar[int]
    CUT_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    OPTIMAL_ORDER_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    coefficients: _containers.RepeatedScalarFieldContainer[float]
    cut: _tree_pb2.TreeCut
    method: str
    metric: str
    optimal_order: bool
    p: float
    def __init__(self, method: _Optional[str] = ..., metric: _Optional[str] = ..., p: _Optional[float] = ..., coefficients: _Optional[_Iterable[float]] = ..., optimal_order: bool = ..., cut: _Optional[_Union[_tree_pb2.TreeCut, _Mapping]] = ...) -> None: ...

class LinkageSummary(_message.Message):
    __slots__ = ["features", "height", "items", "k", "method", "metric", "preparation", "warnings"]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    PREPARATION_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    features: int
    height: float
    items: int
    k: int
    method: str
    metric: str
    preparation: _preparation_pb2.PreparationSummary
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, items: _Optional[int] = ..., features: _Optional[int] = ..., method: _Optional[str] = ..., metric: _Optional[str] = ..., height: _Optional[float] = ..., k: _Optional[int] = ..., preparation: _Optional[_Union[_preparation_pb2.PreparationSummary, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...
