from concord.v1 import preparation_pb2 as _preparation_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class InspectOptions(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class InspectSummary(_message.Message):
    __slots__ = ["columns", "dimensions", "distinct", "features", "first_ids", "id_name", "input", "items", "missing", "more_columns", "preparation", "sum"]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    DIMENSIONS_FIELD_NUMBER: _ClassVar[int]
    DISTINCT_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    FIRST_IDS_FIELD_NUMBER: _ClassVar[int]
    ID_NAME_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    MORE_COLUMNS_FIELD_NUMBER: _ClassVar[int]
    PREPARATION_FIELD_NUMBER: _ClassVar[int]
    SUM_FIELD_NUMBER: _ClassVar[int]
    columns: _containers.RepeatedCompositeFieldContainer[InspectedColumn]
    dimensions: int
    distinct: int
    features: int
    first_ids: _containers.RepeatedScalarFieldContainer[str]
    id_name: str
    input: str
    items: int
    missing: int
    more_columns: int
    preparation: _preparation_pb2.PreparationSummary
    sum: float
    def __init__(self, items: _Optional[int] = ..., features: _Optional[int] = ..., missing: _Optional[int] = ..., sum: _Optional[float] = ..., input: _Optional[str] = ..., distinct: _Optional[int] = ..., dimensions: _Optional[int] = ..., id_name: _Optional[str] = ..., first_ids: _Optional[_Iterable[str]] = ..., columns: _Optional[_Iterable[_Union[InspectedColumn, _Mapping]]] = ..., more_columns: _Optional[int] = ..., preparation: _Optional[_Union[_preparation_pb2.PreparationSummary, _Mapping]] = ...) -> None: ...

class InspectedColumn(_message.Message):
    __slots__ = ["example", "high", "low", "missing", "name", "number", "reason", "role"]
    EXAMPLE_FIELD_NUMBER: _ClassVar[int]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    ROLE_FIELD_NUMBER: _ClassVar[int]
    example: str
    high: float
    low: float
    missing: int
    name: str
    number: int
    reason: str
    role: str
    def __init__(self, number: _Optional[int] = ..., name: _Optional[str] = ..., role: _Optional[str] = ..., reason: _Optional[str] = ..., missing: _Optional[int] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., example: _Optional[str] = ...) -> None: ...
