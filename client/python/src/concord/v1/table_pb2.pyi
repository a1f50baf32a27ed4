from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Column(_message.Message):
    __slots__ = ["annotation", "name", "number", "text"]
    ANNOTATION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    annotation: bool
    name: str
    number: int
    text: bool
    def __init__(self, name: _Optional[str] = ..., text: bool = ..., annotation: bool = ..., number: _Optional[int] = ...) -> None: ...

class Rows(_message.Message):
    __slots__ = ["count", "float32s", "float64s", "ids", "sparse", "texts", "values"]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    FLOAT32S_FIELD_NUMBER: _ClassVar[int]
    FLOAT64S_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    SPARSE_FIELD_NUMBER: _ClassVar[int]
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    count: int
    float32s: bytes
    float64s: bytes
    ids: _containers.RepeatedScalarFieldContainer[str]
    sparse: SparseRows
    texts: _containers.RepeatedCompositeFieldContainer[TextCells]
    values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, count: _Optional[int] = ..., ids: _Optional[_Iterable[str]] = ..., values: _Optional[_Iterable[float]] = ..., float32s: _Optional[bytes] = ..., float64s: _Optional[bytes] = ..., sparse: _Optional[_Union[SparseRows, _Mapping]] = ..., texts: _Optional[_Iterable[_Union[TextCells, _Mapping]]] = ...) -> None: ...

class Schema(_message.Message):
    __slots__ = ["columns", "holds", "id_name", "id_position", "text_ids"]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    ID_NAME_FIELD_NUMBER: _ClassVar[int]
    ID_POSITION_FIELD_NUMBER: _ClassVar[int]
    TEXT_IDS_FIELD_NUMBER: _ClassVar[int]
    columns: _containers.RepeatedCompositeFieldContainer[Column]
    holds: str
    id_name: str
    id_position: int
    text_ids: bool
    def __init__(self, columns: _Optional[_Iterable[_Union[Column, _Mapping]]] = ..., id_name: _Optional[str] = ..., id_position: _Optional[int] = ..., holds: _Optional[str] = ..., text_ids: bool = ...) -> None: ...

class SparseRows(_message.Message):
    __slots__ = ["columns", "starts", "values"]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    STARTS_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    columns: bytes
    starts: bytes
    values: bytes
    def __init__(self, starts: _Optional[bytes] = ..., columns: _Optional[bytes] = ..., values: _Optional[bytes] = ...) -> None: ...

class Table(_message.Message):
    __slots__ = ["rows", "schema"]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    rows: Rows
    schema: Schema
    def __init__(self, schema: _Optional[_Union[Schema, _Mapping]] = ..., rows: _Optional[_Union[Rows, _Mapping]] = ...) -> None: ...

class TextCells(_message.Message):
    __slots__ = ["cells"]
    CELLS_FIELD_NUMBER: _ClassVar[int]
    cells: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, cells: _Optional[_Iterable[str]] = ...) -> None: ...
