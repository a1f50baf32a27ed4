from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class JoinedTable(_message.Message):
    __slots__ = ["features", "items", "name"]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    features: int
    items: int
    name: str
    def __init__(self, name: _Optional[str] = ..., items: _Optional[int] = ..., features: _Optional[int] = ...) -> None: ...

class Split(_message.Message):
    __slots__ = ["left", "right", "separations", "supported_by"]
    LEFT_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FIELD_NUMBER: _ClassVar[int]
    SEPARATIONS_FIELD_NUMBER: _ClassVar[int]
    SUPPORTED_BY_FIELD_NUMBER: _ClassVar[int]
    left: _containers.RepeatedScalarFieldContainer[int]
    right: _containers.RepeatedScalarFieldContainer[int]
    separations: _containers.RepeatedScalarFieldContainer[float]
    supported_by: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, left: _Optional[_Iterable[int]] = ..., right: _Optional[_Iterable[int]] = ..., separations: _Optional[_Iterable[float]] = ..., supported_by: _Optional[_Iterable[str]] = ...) -> None: ...

class TablesSummary(_message.Message):
    __slots__ = ["splits", "tables"]
    SPLITS_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    splits: _containers.RepeatedCompositeFieldContainer[Split]
    tables: _containers.RepeatedCompositeFieldContainer[JoinedTable]
    def __init__(self, tables: _Optional[_Iterable[_Union[JoinedTable, _Mapping]]] = ..., splits: _Optional[_Iterable[_Union[Split, _Mapping]]] = ...) -> None: ...
