from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CombineCandidate(_message.Message):
    __slots__ = ["anmi", "method"]
    ANMI_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    anmi: float
    method: str
    def __init__(self, method: _Optional[str] = ..., anmi: _Optional[float] = ...) -> None: ...

class CombineOptions(_message.Message):
    __slots__ = ["balance", "k", "matrix", "method", "min_size", "sample"]
    BALANCE_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    MATRIX_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    MIN_SIZE_FIELD_NUMBER: _ClassVar[int]
    SAMPLE_FIELD_NUMBER: _ClassVar[int]
    balance: float
    k: int
    matrix: bool
    method: str
    min_size: int
    sample: int
    def __init__(self, k: _Optional[int] = ..., method: _Optional[str] = ..., matrix: bool = ..., balance: _Optional[float] = ..., min_size: _Optional[int] = ..., sample: _Optional[int] = ...) -> None: ...

class CombineSummary(_message.Message):
    __slots__ = ["anmi", "approximate", "candidates", "clusterings", "clusters", "items", "k", "method", "pairs_never_seen_together", "sizes", "warnings"]
    ANMI_FIELD_NUMBER: _ClassVar[int]
    APPROXIMATE_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    CLUSTERINGS_FIELD_NUMBER: _ClassVar[int]
    CLUSTERS_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    PAIRS_NEVER_SEEN_TOGETHER_FIELD_NUMBER: _ClassVar[int]
    SIZES_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    anmi: float
    approximate: bool
    candidates: _containers.RepeatedCompositeFieldContainer[CombineCandidate]
    clusterings: int
    clusters: _containers.RepeatedCompositeFieldContainer[CombinedCluster]
    items: int
    k: int
    method: str
    pairs_never_seen_together: float
    sizes: _containers.RepeatedScalarFieldContainer[int]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, items: _Optional[int] = ..., clusterings: _Optional[int] = ..., k: _Optional[int] = ..., method: _Optional[str] = ..., anmi: _Optional[float] = ..., approximate: bool = ..., pairs_never_seen_together: _Optional[float] = ..., sizes: _Optional[_Iterable[int]] = ..., clusters: _Optional[_Iterable[_Union[CombinedCluster, _Mapping]]] = ..., candidates: _Optional[_Iterable[_Union[CombineCandidate, _Mapping]]] = ..., warnings: _Optional[_Iterable[str]] = ...) -> None: ...

class CombinedCluster(_message.Message):
    __slots__ = ["cluster", "consensus"]
    CLUSTER_FIELD_NUMBER: _ClassVar[int]
    CONSENSUS_FIELD_NUMBER: _ClassVar[int]
    cluster: int
    consensus: float
    def __init__(self, cluster: _Optional[int] = ..., consensus: _Optional[float] = ...) -> None: ...
