from concord.v1 import preparation_pb2 as _preparation_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PdistOptions(_message.Message):
    __slots__ = ["metric", "p", "square"]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    SQUARE_FIELD_NUMBER: _ClassVar[int]
    metric: str
    p: float
    square: bool
    def __init__(self, metric: _Optional[str] = ..., p: _Optional[float] = ..., square: bool = ...) -> None: ...

class PdistSummary(_message.Message):
    __slots__ = ["features", "items", "metric", "preparation"]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    PREPARATION_FIELD_NUMBER: _ClassVar[int]
    features: int
    items: int
    metric: str
    preparation: _preparation_pb2.PreparationSummary
    def __init__(self, items: _Optional[int] = ..., features: _Optional[int] = ..., metric: _Optional[str] = ..., preparation: _Optional[_Union[_preparation_pb2.PreparationSummary, _Mapping]] = ...) -> None: ...
