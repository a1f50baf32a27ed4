from concord.v1 import job_service_pb2 as _job_service_pb2
from concord.v1 import preparation_pb2 as _preparation_pb2
from concord.v1 import result_pb2 as _result_pb2
from concord.v1 import table_pb2 as _table_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AppendItemsRequest(_message.Message):
    __slots__ = ["first_row", "pace", "producer", "row_sequence", "rows", "schema", "sequence", "skip_bad_rows", "stream"]
    FIRST_ROW_FIELD_NUMBER: _ClassVar[int]
    PACE_FIELD_NUMBER: _ClassVar[int]
    PRODUCER_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    ROW_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    SKIP_BAD_ROWS_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    first_row: int
    pace: bool
    producer: str
    row_sequence: int
    rows: _table_pb2.Rows
    schema: _table_pb2.Schema
    sequence: int
    skip_bad_rows: bool
    stream: str
    def __init__(self, stream: _Optional[str] = ..., producer: _Optional[str] = ..., schema: _Optional[_Union[_table_pb2.Schema, _Mapping]] = ..., pace: bool = ..., sequence: _Optional[int] = ..., rows: _Optional[_Union[_table_pb2.Rows, _Mapping]] = ..., first_row: _Optional[int] = ..., row_sequence: _Optional[int] = ..., skip_bad_rows: bool = ...) -> None: ...

class AppendItemsResponse(_message.Message):
    __slots__ = ["duplicate", "failure", "labels", "offset", "pending", "problem", "repeated_rows", "sequence", "skipped", "version"]
    DUPLICATE_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    OFFSET_FIELD_NUMBER: _ClassVar[int]
    PENDING_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    REPEATED_ROWS_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    duplicate: bool
    failure: _job_service_pb2.Failure
    labels: _result_pb2.Labels
    offset: int
    pending: bool
    problem: str
    repeated_rows: int
    sequence: int
    skipped: _containers.RepeatedCompositeFieldContainer[SkippedRow]
    version: int
    def __init__(self, sequence: _Optional[int] = ..., offset: _Optional[int] = ..., duplicate: bool = ..., pending: bool = ..., labels: _Optional[_Union[_result_pb2.Labels, _Mapping]] = ..., version: _Optional[int] = ..., problem: _Optional[str] = ..., failure: _Optional[_Union[_job_service_pb2.Failure, _Mapping]] = ..., skipped: _Optional[_Iterable[_Union[SkippedRow, _Mapping]]] = ..., repeated_rows: _Optional[int] = ...) -> None: ...

class CreateStreamRequest(_message.Message):
    __slots__ = ["name", "options", "request_id", "reuse"]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    REUSE_FIELD_NUMBER: _ClassVar[int]
    name: str
    options: StreamOptions
    request_id: str
    reuse: bool
    def __init__(self, request_id: _Optional[str] = ..., name: _Optional[str] = ..., options: _Optional[_Union[StreamOptions, _Mapping]] = ..., reuse: bool = ...) -> None: ...

class CreateStreamResponse(_message.Message):
    __slots__ = ["stream"]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    stream: Stream
    def __init__(self, stream: _Optional[_Union[Stream, _Mapping]] = ...) -> None: ...

class DeleteStreamRequest(_message.Message):
    __slots__ = ["request_id", "stream"]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    request_id: str
    stream: str
    def __init__(self, stream: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class DeleteStreamResponse(_message.Message):
    __slots__ = []
    def __init__(self) -> None: ...

class GetStreamRequest(_message.Message):
    __slots__ = ["stream", "with_schema"]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    WITH_SCHEMA_FIELD_NUMBER: _ClassVar[int]
    stream: str
    with_schema: bool
    def __init__(self, stream: _Optional[str] = ..., with_schema: bool = ...) -> None: ...

class GetStreamResponse(_message.Message):
    __slots__ = ["schema", "stream"]
    SCHEMA_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    schema: _table_pb2.Schema
    stream: Stream
    def __init__(self, stream: _Optional[_Union[Stream, _Mapping]] = ..., schema: _Optional[_Union[_table_pb2.Schema, _Mapping]] = ...) -> None: ...

class ListStreamsRequest(_message.Message):
    __slots__ = ["page_size", "page_token"]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListStreamsResponse(_message.Message):
    __slots__ = ["next_page_token", "streams"]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    STREAMS_FIELD_NUMBER: _ClassVar[int]
    next_page_token: str
    streams: _containers.RepeatedCompositeFieldContainer[Stream]
    def __init__(self, streams: _Optional[_Iterable[_Union[Stream, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class ReadLabelsRequest(_message.Message):
    __slots__ = ["from_offset", "stream", "version"]
    FROM_OFFSET_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    from_offset: int
    stream: str
    version: int
    def __init__(self, stream: _Optional[str] = ..., from_offset: _Optional[int] = ..., version: _Optional[int] = ...) -> None: ...

class ReadLabelsResponse(_message.Message):
    __slots__ = ["labels", "next_offset", "version"]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    NEXT_OFFSET_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    labels: _result_pb2.Labels
    next_offset: int
    version: int
    def __init__(self, labels: _Optional[_Union[_result_pb2.Labels, _Mapping]] = ..., version: _Optional[int] = ..., next_offset: _Optional[int] = ...) -> None: ...

class RemoveItemsRequest(_message.Message):
    __slots__ = ["ids", "stream"]
    IDS_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[str]
    stream: str
    def __init__(self, stream: _Optional[str] = ..., ids: _Optional[_Iterable[str]] = ...) -> None: ...

class RemoveItemsResponse(_message.Message):
    __slots__ = ["removed"]
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    removed: int
    def __init__(self, removed: _Optional[int] = ...) -> None: ...

class SkippedRow(_message.Message):
    __slots__ = ["problem", "row"]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    ROW_FIELD_NUMBER: _ClassVar[int]
    problem: str
    row: int
    def __init__(self, row: _Optional[int] = ..., problem: _Optional[str] = ...) -> None: ...

class Stream(_message.Message):
    __slots__ = ["create_time", "id", "items", "name", "options", "owner", "problem", "version"]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OPTIONS_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    create_time: _timestamp_pb2.Timestamp
    id: str
    items: int
    name: str
    options: StreamOptions
    owner: str
    problem: str
    version: StreamVersion
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., owner: _Optional[str] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., options: _Optional[_Union[StreamOptions, _Mapping]] = ..., items: _Optional[int] = ..., version: _Optional[_Union[StreamVersion, _Mapping]] = ..., problem: _Optional[str] = ...) -> None: ...

class StreamCluster(_message.Message):
    __slots__ = ["id", "share"]
    ID_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    id: int
    share: float
    def __init__(self, id: _Optional[int] = ..., share: _Optional[float] = ...) -> None: ...

class StreamEvent(_message.Message):
    __slots__ = ["cluster", "kind", "other"]
    CLUSTER_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    OTHER_FIELD_NUMBER: _ClassVar[int]
    cluster: int
    kind: str
    other: int
    def __init__(self, kind: _Optional[str] = ..., cluster: _Optional[int] = ..., other: _Optional[int] = ...) -> None: ...

class StreamOptions(_message.Message):
    __slots__ = ["clusterings", "k", "method", "metric", "model", "preparation", "runs", "sample", "seed", "window"]
    CLUSTERINGS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    PREPARATION_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    WINDOW_FIELD_NUMBER: _ClassVar[int]
    clusterings: bool
    k: int
    method: str
    metric: str
    model: str
    preparation: _preparation_pb2.Preparation
    runs: int
    sample: int
    seed: int
    window: int
    def __init__(self, k: _Optional[int] = ..., window: _Optional[int] = ..., sample: _Optional[int] = ..., runs: _Optional[int] = ..., method: _Optional[str] = ..., metric: _Optional[str] = ..., preparation: _Optional[_Union[_preparation_pb2.Preparation, _Mapping]] = ..., seed: _Optional[int] = ..., model: _Optional[str] = ..., clusterings: bool = ...) -> None: ...

class StreamVersion(_message.Message):
    __slots__ = ["applies_from", "clusters", "create_time", "events", "new_runs", "number", "parent", "preparation", "trained_to"]
    APPLIES_FROM_FIELD_NUMBER: _ClassVar[int]
    CLUSTERS_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    NEW_RUNS_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    PARENT_FIELD_NUMBER: _ClassVar[int]
    PREPARATION_FIELD_NUMBER: _ClassVar[int]
    TRAINED_TO_FIELD_NUMBER: _ClassVar[int]
    applies_from: int
    clusters: _containers.RepeatedCompositeFieldContainer[StreamCluster]
    create_time: _timestamp_pb2.Timestamp
    events: _containers.RepeatedCompositeFieldContainer[StreamEvent]
    new_runs: int
    number: int
    parent: int
    preparation: _preparation_pb2.PreparationSummary
    trained_to: int
    def __init__(self, number: _Optional[int] = ..., parent: _Optional[int] = ..., trained_to: _Optional[int] = ..., applies_from: _Optional[int] = ..., create_time: _Optional[_Union[_timestamp_pb2.Timestamp, _Mapping]] = ..., clusters: _Optional[_Iterable[_Union[StreamCluster, _Mapping]]] = ..., events: _Optional[_Iterable[_Union[StreamEvent, _Mapping]]] = ..., new_runs: _Optional[int] = ..., preparation: _Optional[_Union[_preparation_pb2.PreparationSummary, _Mapping]] = ...) -> None: ...

class WatchStreamRequest(_message.Message):
    __slots__ = ["after_version", "stream"]
    AFTER_VERSION_FIELD_NUMBER: _ClassVar[int]
    STREAM_FIELD_NUMBER: _ClassVar[int]
    after_version: int
    stream: str
    def __init__(self, stream: _Optional[str] = ..., after_version: _Optional[int] = ...) -> None: ...

class WatchStreamResponse(_message.Message):
    __slots__ = ["version"]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    version: StreamVersion
    def __init__(self, version: _Optional[_Union[StreamVersion, _Mapping]] = ...) -> None: ...
