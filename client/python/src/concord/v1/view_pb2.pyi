from concord.v1 import result_pb2 as _result_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AnnotationView(_message.Message):
    __slots__ = ["ari", "bar", "counts", "levels", "name", "nmi", "ordered", "scored", "values"]
    ARI_FIELD_NUMBER: _ClassVar[int]
    BAR_FIELD_NUMBER: _ClassVar[int]
    COUNTS_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    NMI_FIELD_NUMBER: _ClassVar[int]
    ORDERED_FIELD_NUMBER: _ClassVar[int]
    SCORED_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    ari: float
    bar: _containers.RepeatedScalarFieldContainer[int]
    counts: _containers.RepeatedScalarFieldContainer[int]
    levels: _containers.RepeatedScalarFieldContainer[str]
    name: str
    nmi: float
    ordered: bool
    scored: int
    values: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, name: _Optional[str] = ..., levels: _Optional[_Iterable[str]] = ..., ordered: bool = ..., bar: _Optional[_Iterable[int]] = ..., counts: _Optional[_Iterable[int]] = ..., scored: _Optional[int] = ..., ari: _Optional[float] = ..., nmi: _Optional[float] = ..., values: _Optional[_Iterable[int]] = ...) -> None: ...

class ClusterView(_message.Message):
    __slots__ = ["confidence", "examples", "number", "share", "size"]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    EXAMPLES_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    SIZE_FIELD_NUMBER: _ClassVar[int]
    confidence: float
    examples: _containers.RepeatedScalarFieldContainer[str]
    number: int
    share: float
    size: int
    def __init__(self, size: _Optional[int] = ..., confidence: _Optional[float] = ..., examples: _Optional[_Iterable[str]] = ..., number: _Optional[int] = ..., share: _Optional[float] = ...) -> None: ...

class FeatureProfile(_message.Message):
    __slots__ = ["bar", "means", "name", "scores"]
    BAR_FIELD_NUMBER: _ClassVar[int]
    MEANS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    bar: _containers.RepeatedScalarFieldContainer[float]
    means: _containers.RepeatedScalarFieldContainer[float]
    name: str
    scores: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, name: _Optional[str] = ..., means: _Optional[_Iterable[float]] = ..., scores: _Optional[_Iterable[float]] = ..., bar: _Optional[_Iterable[float]] = ...) -> None: ...

class FeatureShades(_message.Message):
    __slots__ = ["high", "low", "name", "shades"]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    SHADES_FIELD_NUMBER: _ClassVar[int]
    high: float
    low: float
    name: str
    shades: bytes
    def __init__(self, name: _Optional[str] = ..., low: _Optional[float] = ..., high: _Optional[float] = ..., shades: _Optional[bytes] = ...) -> None: ...

class HeatMap(_message.Message):
    __slots__ = ["consensus", "items", "places", "tree"]
    CONSENSUS_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    PLACES_FIELD_NUMBER: _ClassVar[int]
    TREE_FIELD_NUMBER: _ClassVar[int]
    consensus: bytes
    items: _result_pb2.Labels
    places: _containers.RepeatedScalarFieldContainer[int]
    tree: _result_pb2.Merges
    def __init__(self, items: _Optional[_Union[_result_pb2.Labels, _Mapping]] = ..., consensus: _Optional[bytes] = ..., tree: _Optional[_Union[_result_pb2.Merges, _Mapping]] = ..., places: _Optional[_Iterable[int]] = ...) -> None: ...

class ItemMap(_message.Message):
    __slots__ = ["items", "projected", "x", "x_label", "y", "y_label"]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    PROJECTED_FIELD_NUMBER: _ClassVar[int]
    X_FIELD_NUMBER: _ClassVar[int]
    X_LABEL_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    Y_LABEL_FIELD_NUMBER: _ClassVar[int]
    items: _result_pb2.Labels
    projected: bool
    x: _containers.RepeatedScalarFieldContainer[float]
    x_label: str
    y: _containers.RepeatedScalarFieldContainer[float]
    y_label: str
    def __init__(self, x_label: _Optional[str] = ..., y_label: _Optional[str] = ..., x: _Optional[_Iterable[float]] = ..., y: _Optional[_Iterable[float]] = ..., items: _Optional[_Union[_result_pb2.Labels, _Mapping]] = ..., projected: bool = ...) -> None: ...

class Track(_message.Message):
    __slots__ = ["clusters", "k"]
    CLUSTERS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    clusters: _containers.RepeatedScalarFieldContainer[int]
    k: int
    def __init__(self, k: _Optional[int] = ..., clusters: _Optional[_Iterable[int]] = ...) -> None: ...

class View(_message.Message):
    __slots__ = ["annotations", "clusters", "confidence_counts", "doubtful", "features", "heat_map", "items", "k", "levels", "map", "more_annotations", "normalised", "overlaps", "profiled", "profiles", "runs_k", "tracks", "unlabelled", "unscored_annotations", "weighted"]
    ANNOTATIONS_FIELD_NUMBER: _ClassVar[int]
    CLUSTERS_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_COUNTS_FIELD_NUMBER: _ClassVar[int]
    DOUBTFUL_FIELD_NUMBER: _ClassVar[int]
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    HEAT_MAP_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    K_FIELD_NUMBER: _ClassVar[int]
    LEVELS_FIELD_NUMBER: _ClassVar[int]
    MAP_FIELD_NUMBER: _ClassVar[int]
    MORE_ANNOTATIONS_FIELD_NUMBER: _ClassVar[int]
    NORMALISED_FIELD_NUMBER: _ClassVar[int]
    OVERLAPS_FIELD_NUMBER: _ClassVar[int]
    PROFILED_FIELD_NUMBER: _ClassVar[int]
    PROFILES_FIELD_NUMBER: _ClassVar[int]
    RUNS_K_FIELD_NUMBER: _ClassVar[int]
    TRACKS_FIELD_NUMBER: _ClassVar[int]
    UNLABELLED_FIELD_NUMBER: _ClassVar[int]
    UNSCORED_ANNOTATIONS_FIELD_NUMBER: _ClassVar[int]
    WEIGHTED_FIELD_NUMBER: _ClassVar[int]
    annotations: _containers.RepeatedCompositeFieldContainer[AnnotationView]
    clusters: _containers.RepeatedCompositeFieldContainer[ClusterView]
    confidence_counts: _containers.RepeatedScalarFieldContainer[int]
    doubtful: _result_pb2.Labels
    features: _containers.RepeatedCompositeFieldContainer[FeatureShades]
    heat_map: HeatMap
    items: int
    k: int
    levels: _containers.RepeatedCompositeFieldContainer[View]
    map: ItemMap
    more_annotations: _containers.RepeatedCompositeFieldContainer[AnnotationView]
    normalised: bool
    overlaps: _containers.RepeatedScalarFieldContainer[int]
    profiled: int
    profiles: _containers.RepeatedCompositeFieldContainer[FeatureProfile]
    runs_k: int
    tracks: _containers.RepeatedCompositeFieldContainer[Track]
    unlabelled: int
    unscored_annotations: int
    weighted: bool
    def __init__(self, items: _Optional[int] = ..., k: _Optional[int] = ..., unlabelled: _Optional[int] = ..., clusters: _Optional[_Iterable[_Union[ClusterView, _Mapping]]] = ..., confidence_counts: _Optional[_Iterable[int]] = ..., doubtful: _Optional[_Union[_result_pb2.Labels, _Mapping]] = ..., heat_map: _Optional[_Union[HeatMap, _Mapping]] = ..., map: _Optional[_Union[ItemMap, _Mapping]] = ..., profiles: _Optional[_Iterable[_Union[FeatureProfile, _Mapping]]] = ..., profiled: _Optional[int] = ..., annotations: _Optional[_Iterable[_Union[AnnotationView, _Mapping]]] = ..., tracks: _Optional[_Iterable[_Union[Track, _Mapping]]] = ..., levels: _Optional[_Iterable[_Union[View, _Mapping]]] = ..., features: _Optional[_Iterable[_Union[FeatureShades, _Mapping]]] = ..., more_annotations: _Optional[_Iterable[_Union[AnnotationView, _Mapping]]] = ..., unscored_annotations: _Optional[int] = ..., weighted: bool = ..., overlaps: _Optional[_Iterable[int]] = ..., runs_k: _Optional[int] = ..., normalised: bool = ...) -> None: ...
