from concord.v1 import signed_url_pb2 as _signed_url_pb2
from concord.v1 import table_pb2 as _table_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AppendRowsRequest(_message.Message):
    __slots__ = ["dataset", "first_row", "rows", "uploaded"]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    FIRST_ROW_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    UPLOADED_FIELD_NUMBER: _ClassVar[int]
    dataset: str
    first_row: int
    rows: _table_pb2.Rows
    uploaded: UploadedRows
    def __init__(self, dataset: _Optional[str] = ..., first_row: _Optional[int] = ..., rows: _Optional[_Union[_table_pb2.Rows, _Mapping]] = ..., uploaded: _Optional[_Union[UploadedRows, _Mapping]] = ...) -> None: ...

class AppendRowsResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class CreateDatasetRequest(_message.Message):
    __slots__ = ["display_name", "request_id", "schema"]
    DISPLAY_NAME_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    display_name: str
    request_id: str
    schema: _table_pb2.Schema
    def __init__(self, request_id: _Optional[str] = ..., display_name: _Optional[str] = ..., schema: _Optional[_Union[_table_pb2.Schema, _Mapping]] = ...) -> None: ...

class CreateDatasetResponse(_message.Message):
    __slots__ = ["dataset", "signs_rows"]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    SIGNS_ROWS_FIELD_NUMBER: _ClassVar[int]
    dataset: Dataset
    signs_rows: bool
    def __init__(self, dataset: _Optional[_Union[Dataset, _Mapping]] = ..., signs_rows: bool = ...) -> None: ...

class Dataset(_message.Message):
    __slots__ = ["columns", "create_time", "display_name", "finished", "id", "owner", "rows", "size_bytes"]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    DISPLAY_NAME_FIELD_NUMBER: _ClassVar[int]
    FINISHED_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    SIZE_BYTES_FIELD_NUMBER: _ClassVar[int]
    columns: int
    create_time: _timestamp_pb2.Timestamp
    display_name: str
    finished: bool
    id: str
    owner: str
    rows: int
    size_bytes: int
    def __init__(self, id: _Optional[str] = ..., display_name: _Optional[str] = ..., owner: _Optional[str] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., finished: bool = ..., rows: _Optional[int] = ..., columns: _Optional[int] = ..., size_bytes: _Optional[int] = ...) -> None: ...

class DeleteDatasetRequest(_message.Message):
    __slots__ = ["dataset", "request_id"]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    dataset: str
    request_id: str
    def __init__(self, dataset: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class DeleteDatasetResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class FinishDatasetRequest(_message.Message):
    __slots__ = ["dataset", "rows"]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    dataset: str
    rows: int
    def __init__(self, dataset: _Optional[str] = ..., rows: _Optional[int] = ...) -> None: ...

class FinishDatasetResponse(_message.Message):
    __slots__ = ["dataset"]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    dataset: Dataset
    def __init__(self, dataset: _Optional[_Union[Dataset, _Mapping]] = ...) -> None: ...

class GetDatasetRequest(_message.Message):
    __slots__ = ["dataset"]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    dataset: str
    def __init__(self, dataset: _Optional[str] = ...) -> None: ...

class GetDatasetResponse(_message.Message):
    __slots__ = ["dataset"]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    dataset: Dataset
    def __init__(self, dataset: _Optional[_Union[Dataset, _Mapping]] = ...) -> None: ...

class ListDatasetsRequest(_message.Message):
    __slots__ = ["page_size", "page_token"]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListDatasetsResponse(_message.Message):
    __slots__ = ["datasets", "next_page_token"]
    DATASETS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    datasets: _containers.RepeatedCompositeFieldContainer[Dataset]
    next_page_token: str
    def __init__(self, datasets: _Optional[_Iterable[_Union[Dataset, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class NumberForm(_message.Message):
    __slots__ = ["decimal_comma", "vector_length"]
    DECIMAL_COMMA_FIELD_NUMBER: _ClassVar[int]
    VECTOR_LENGTH_FIELD_NUMBER: _ClassVar[int]
    decimal_comma: bool
    vector_length: int
    def __init__(self, decimal_comma: bool = ..., vector_length: _Optional[int] = ...) -> None: ...

class ParseColumnsRequest(_message.Message):
    __slots__ = ["columns"]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    columns: _containers.RepeatedCompositeFieldContainer[UnparsedColumn]
    def __init__(self, columns: _Optional[_Iterable[_Union[UnparsedColumn, _Mapping]]] = ...) -> None: ...

class ParseColumnsResponse(_message.Message):
    __slots__ = ["columns", "missing"]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    columns: _containers.RepeatedCompositeFieldContainer[ParsedColumn]
    missing: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, columns: _Optional[_Iterable[_Union[ParsedColumn, _Mapping]]] = ..., missing: _Optional[_Iterable[str]] = ...) -> None: ...

class ParsedColumn(_message.Message):
    __slots__ = ["float64s", "form", "gaps", "stray"]
    FLOAT64S_FIELD_NUMBER: _ClassVar[int]
    FORM_FIELD_NUMBER: _ClassVar[int]
    GAPS_FIELD_NUMBER: _ClassVar[int]
    STRAY_FIELD_NUMBER: _ClassVar[int]
    float64s: bytes
    form: NumberForm
    gaps: _containers.RepeatedScalarFieldContainer[int]
    stray: int
    def __init__(self, form: _Optional[_Union[NumberForm, _Mapping]] = ..., gaps: _Optional[_Iterable[int]] = ..., float64s: _Optional[bytes] = ..., stray: _Optional[int] = ...) -> None: ...

class SignRowsRequest(_message.Message):
    __slots__ = ["crc32c", "dataset", "md5", "size"]
    CRC32C_FIELD_NUMBER: _ClassVar[int]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    MD5_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    crc32c: int
    dataset: str
    md5: bytes
    size: int
    def __init__(self, dataset: _Optional[str] = ..., size: _Optional[int] = ..., crc32c: _Optional[int] = ..., md5: _Optional[bytes] = ...) -> None: ...

class SignRowsResponse(_message.Message):
    __slots__ = ["upload", "url"]
    UPLOAD_FIELD_NUMBER: _ClassVar[int]
    URL_FIELD_NUMBER: _ClassVar[int]
    upload: str
    url: _signed_url_pb2.SignedUrl
    def __init__(self, url: _Optional[_Union[_signed_url_pb2.SignedUrl, _Mapping]] = ..., upload: _Optional[str] = ...) -> None: ...

class UnparsedColumn(_message.Message):
    __slots__ = ["cells", "form", "name", "number", "used"]
    CELLS_FIELD_NUMBER: _ClassVar[int]
    FORM_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    USED_FIELD_NUMBER: _ClassVar[int]
    cells: _containers.RepeatedScalarFieldContainer[str]
    form: NumberForm
    name: str
    number: int
    used: bool
    def __init__(self, name: _Optional[str] = ..., number: _Optional[int] = ..., cells: _Optional[_Iterable[str]] = ..., used: bool = ..., form: _Optional[_Union[NumberForm, _Mapping]] = ...) -> None: ...

class UploadedRows(_message.Message):
    __slots__ = ["count", "has_ids", "precision", "upload"]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    HAS_IDS_FIELD_NUMBER: _ClassVar[int]
    PRECISION_FIELD_NUMBER: _ClassVar[int]
    UPLOAD_FIELD_NUMBER: _ClassVar[int]
    count: int
    has_ids: bool
    precision: int
    upload: str
    def __init__(self, upload: _Optional[str] = ..., count: _Optional[int] = ..., precision: _Optional[int] = ..., has_ids: bool = ...) -> None: ...
