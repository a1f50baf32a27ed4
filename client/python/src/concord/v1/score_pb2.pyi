from concord.v1 import preparation_pb2 as _preparation_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ScoreOptions(_message.Message):
    __slots__ = ["column", "metric", "p", "sample", "truth_column"]
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    TRUTH_COLUMN_FIELD_NUMBER: _ClassVar[int]
    column: str
    metric: str
    p: float
    sample: int
    truth_column: str
    def __init__(self, column: _Optional[str] = ..., truth_column: _Optional[str] = ..., metric: _Optional[str] = ..., p: _Optional[float] = ..., sample: _Optional[int] = ...) -> None: ...

class ScoreSummary(_message.Message):
    __slots__ = ["accuracy", "ami", "ari", "calinski_harabasz", "davies_bouldin", "items", "k", "nmi", "preparation", "silhouette", "silhouette_items", "sse", "warnings"]
    ACCURACY_FIELD_NUMBER: _ClassVar[int]
    AMI_FIELD_NUMBER: _ClassVar[int]
    ARI_FIELD_NUMBER: _ClassVar[int]
    CALINSKI_HARABASZ_FIELD_NUMBER: _ClassVar[int]
    DAVIES_BOULDIN_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    NMI_FIELD_NUMBER: _ClassVar[int]
    PREPARATION_FIELD_NUMBER: _ClassVar[int]
    SILHOUETTE_FIELD_NUMBER: _ClassVar[int]
    SILHOUETTE_ITEMS_FIELD_NUMBER: _ClassVar[int]
    SSE_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    accuracy: float
    ami: float
    ari: float
    calinski_harabasz: float
    davies_bouldin: float
    items: int
    k: int
    nmi: float
    preparation: _preparation_pb2.PreparationSummary
    silhouette: float
    silhouette_items: int
    sse: float
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, items: _Optional[int] = ..., k: _Optional[int] = ..., ari: _Optional[float] = ..., nmi: _Optional[float] = ..., ami: _Optional[float] = ..., accuracy: _Optional[float] = ..., silhouette: _Optional[float] = ..., calinski_harabasz: _Optional[float] = ..., davies_bouldin: _Optional[float] = ..., sse: _Optional[float] = ..., silhouette_items: _Optional[int] = ..., preparation: _Optional[_Union[_preparation_pb2.PreparationSummary, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class Validation(_message.Message):
    __slots__ = ["calinski_harabasz", "davies_bouldin", "silhouette", "silhouette_items", "sse"]
    CALINSKI_HARABASZ_FIELD_NUMBER: _ClassVar[int]
    DAVIES_BOULDIN_FIELD_NUMBER: _ClassVar[int]
    SILHOUETTE_FIELD_NUMBER: _ClassVar[int]
    SILHOUETTE_ITEMS_FIELD_NUMBER: _ClassVar[int]
    SSE_FIELD_NUMBER: _ClassVar[int]
    calinski_harabasz: float
    davies_bouldin: float
    silhouette: float
    silhouette_items: int
    sse: float
    def __init__(self, silhouette: _Optional[float] = ..., calinski_harabasz: _Optional[float] = ..., davies_bouldin: _Optional[float] = ..., sse: _Optional[float] = ..., silhouette_items: _Optional[int] = ...) -> None: ...
