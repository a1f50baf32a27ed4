from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TreeCut(_message.Message):
    __slots__ = ["criterion", "depth", "k", "statistic", "threshold"]
    CRITERION_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    STATISTIC_FIELD_NUMBER: _ClassVar[int]
    THRESHOLD_FIELD_NUMBER: _ClassVar[int]
    criterion: str
    depth: int
    k: int
    statistic: str
    threshold: float
    def __init__(self, k: _Optional[int] = ..., criterion: _Optional[str] = ..., threshold: _Optional[float] = ..., depth: _Optional[int] = ..., statistic: _Optional[str] = ...) -> None: ...

class TreeOptions(_message.Message):
    __slots__ = ["branches", "column", "cut", "depth", "image", "metric", "operation", "optimal_order", "p", "square"]
    BRANCHES_FIELD_NUMBER: _ClassVar[int]
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    CUT_FIELD_NUMBER: _ClassVar[int]
    DEPTH_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    OPERATION_FIELD_NUMBER: _ClassVar[int]
    OPTIMAL_ORDER_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    SQUARE_FIELD_NUMBER: _ClassVar[int]
    branches: int
    column: str
    cut: TreeCut
    depth: int
    image: str
    metric: str
    operation: str
    optimal_order: bool
    p: float
    square: bool
    def __init__(self, operation: _Optional[str] = ..., cut: _Optional[_Union[TreeCut, _Mapping]] = ..., depth: _Optional[int] = ..., metric: _Optional[str] = ..., p: _Optional[float] = ..., optimal_order: bool = ..., square: bool = ..., image: _Optional[str] = ..., branches: _Optional[int] = ..., column: _Optional[str] = ...) -> None: ...

class TreeSummary(_message.Message):
    __slots__ = ["correlation", "height", "items", "k", "warnings"]
    CORRELATION_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    correlation: float
    height: float
    items: int
    k: int
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, items: _Optional[int] = ..., height: _Optional[float] = ..., k: _Optional[int] = ..., correlation: _Optional[float] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...
