from concord.v1 import description_pb2 as _description_pb2
from concord.v1 import preparation_pb2 as _preparation_pb2
from concord.v1 import resampling_pb2 as _resampling_pb2
from concord.v1 import tables_pb2 as _tables_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ClusterConsensus(_message.Message):
    __slots__ = ["consensus", "size"]
    CONSENSUS_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    consensus: float
    size: int
    def __init__(self, size: _Optional[int] = ..., consensus: _Optional[float] = ...) -> None: ...

class StabilityOfK(_message.Message):
    __slots__ = ["area", "cdf", "clusters", "delta", "k", "p_value", "pac", "reference_pac", "score"]
    AREA_FIELD_NUMBER: _ClassVar[int]
    CDF_FIELD_NUMBER: _ClassVar[int]
    CLUSTERS_FIELD_NUMBER: _ClassVar[int]
    DELTA_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    PAC_FIELD_NUMBER: _ClassVar[int]
    P_VALUE_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_PAC_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    area: float
    cdf: _containers.RepeatedScalarFieldContainer[float]
    clusters: _containers.RepeatedCompositeFieldContainer[ClusterConsensus]
    delta: float
    k: int
    p_value: float
    pac: float
    reference_pac: _containers.RepeatedScalarFieldContainer[float]
    score: float
    def __init__(self, k: _Optional[int] = ..., pac: _Optional[float] = ..., area: _Optional[float] = ..., delta: _Optional[float] = ..., cdf: _Optional[_Iterable[float]] = ..., clusters: _Optional[_Iterable[_Union[ClusterConsensus, _Mapping]]] = ..., reference_pac: _Optional[_Iterable[float]] = ..., score: _Optional[float] = ..., p_value: _Optional[float] = ...) -> None: ...

class StabilityOptions(_message.Message):
    __slots__ = ["final_linkage", "k", "linkage", "markers", "matrices", "metric", "model", "npy", "nulls", "p", "resampling", "runs"]
    FINAL_LINKAGE_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    LINKAGE_FIELD_NUMBER: _ClassVar[int]
    MARKERS_FIELD_NUMBER: _ClassVar[int]
    MATRICES_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    NPY_FIELD_NUMBER: _ClassVar[int]
    NULLS_FIELD_NUMBER: _ClassVar[int]
    P_FIELD_NUMBER: _ClassVar[int]
    RESAMPLING_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    final_linkage: str
    k: _resampling_pb2.Range
    linkage: str
    markers: bool
    matrices: bool
    metric: str
    model: bool
    npy: bool
    nulls: int
    p: float
    resampling: _resampling_pb2.Resampling
    runs: int
    def __init__(self, k: _Optional[_Union[_resampling_pb2.Range, _Mapping]] = ..., runs: _Optional[int] = ..., metric: _Optional[str] = ..., linkage: _Optional[str] = ..., resampling: _Optional[_Union[_resampling_pb2.Resampling, _Mapping]] = ..., nulls: _Optional[int] = ..., matrices: bool = ..., markers: bool = ..., p: _Optional[float] = ..., final_linkage: _Optional[str] = ..., model: bool = ..., npy: bool = ...) -> None: ...

class StabilitySummary(_message.Message):
    __slots__ = ["approximate", "associations", "base", "by_k", "descriptions", "features", "items", "k", "marker_sample", "metric", "nulls", "p_value", "pairs_never_together", "preparation", "runs", "sizes", "structure", "tables", "traits", "warnings"]
    APPROXIMATE_FIELD_NUMBER: _ClassVar[int]
    ASSOCIATIONS_FIELD_NUMBER: _ClassVar[int]
    BASE_FIELD_NUMBER: _ClassVar[int]
    BY_K_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTIONS_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    MARKER_SAMPLE_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    NULLS_FIELD_NUMBER: _ClassVar[int]
    PAIRS_NEVER_TOGETHER_FIELD_NUMBER: _ClassVar[int]
    PREPARATION_FIELD_NUMBER: _ClassVar[int]
    P_VALUE_FIELD_NUMBER: _ClassVar[int]
    RUNS_FIELD_NUMBER: _ClassVar[int]
    SIZES_FIELD_NUMBER: _ClassVar[int]
    STRUCTURE_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    TRAITS_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    approximate: bool
    associations: _containers.RepeatedCompositeFieldContainer[_description_pb2.Association]
    base: str
    by_k: _containers.RepeatedCompositeFieldContainer[StabilityOfK]
    descriptions: _containers.RepeatedCompositeFieldContainer[_description_pb2.Description]
    features: int
    items: int
    k: int
    marker_sample: int
    metric: str
    nulls: int
    p_value: float
    pairs_never_together: float
    preparation: _preparation_pb2.PreparationSummary
    runs: int
    sizes: _containers.RepeatedScalarFieldContainer[int]
    structure: str
    tables: _tables_pb2.TablesSummary
    traits: _containers.RepeatedCompositeFieldContainer[_description_pb2.Trait]
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, items: _Optional[int] = ..., features: _Optional[int] = ..., k: _Optional[int] = ..., p_value: _Optional[float] = ..., structure: _Optional[str] = ..., by_k: _Optional[_Iterable[_Union[StabilityOfK, _Mapping]]] = ..., runs: _Optional[int] = ..., nulls: _Optional[int] = ..., base: _Optional[str] = ..., metric: _Optional[str] = ..., approximate: bool = ..., pairs_never_together: _Optional[float] = ..., sizes: _Optional[_Iterable[int]] = ..., preparation: _Optional[_Union[_preparation_pb2.PreparationSummary, _Mapping]] = ..., warnings: _Optional[_Iterable[str]] = ..., traits: _Optional[_Iterable[_Union[_description_pb2.Trait, _Mapping]]] = ..., descriptions: _Optional[_Iterable[_Union[_description_pb2.Description, _Mapping]]] = ..., associations: _Optional[_Iterable[_Union[_description_pb2.Association, _Mapping]]] = ..., marker_sample: _Optional[int] = ..., tables: _Optional[_Union[_tables_pb2.TablesSummary, _Mapping]] = ...) -> None: ...
