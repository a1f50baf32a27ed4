from concord.v1 import cluster_pb2 as _cluster_pb2
from concord.v1 import inspect_pb2 as _inspect_pb2
from concord.v1 import combine_pb2 as _combine_pb2
from concord.v1 import kmeans_pb2 as _kmeans_pb2
from concord.v1 import linkage_pb2 as _linkage_pb2
from concord.v1 import pdist_pb2 as _pdist_pb2
from concord.v1 import preparation_pb2 as _preparation_pb2
from concord.v1 import score_pb2 as _score_pb2
from concord.v1 import stability_pb2 as _stability_pb2
from concord.v1 import tree_pb2 as _tree_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class JobSpec(_message.Message):
    __slots__ = ["cluster", "combine", "dataset", "inspect", "kmeans", "linkage", "map", "model", "other_datasets", "pdist", "predict", "preparation", "score", "seed", "stability", "tree", "view"]
    class OtherDatasetsEntry(_message.Message):
        __slots__ = ["key", "value"]
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    CLUSTER_FIELD_NUMBER: _ClassVar[int]
    COMBINE_FIELD_NUMBER: _ClassVar[int]
    DATASET_FIELD_NUMBER: _ClassVar[int]
    INSPECT_FIELD_NUMBER: _ClassVar[int]
    KMEANS_FIELD_NUMBER: _ClassVar[int]
    LINKAGE_FIELD_NUMBER: _ClassVar[int]
    MAP_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    OTHER_DATASETS_FIELD_NUMBER: _ClassVar[int]
    PDIST_FIELD_NUMBER: _ClassVar[int]
    PREDICT_FIELD_NUMBER: _ClassVar[int]
    PREPARATION_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    STABILITY_FIELD_NUMBER: _ClassVar[int]
    TREE_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    cluster: _cluster_pb2.ClusterOptions
    combine: _combine_pb2.CombineOptions
    dataset: str
    inspect: _inspect_pb2.InspectOptions
    kmeans: _kmeans_pb2.KmeansOptions
    linkage: _linkage_pb2.LinkageOptions
    map: bool
    model: str
    other_datasets: _containers.ScalarMap[str, str]
    pdist: _pdist_pb2.PdistOptions
    predict: _cluster_pb2.PredictOptions
    preparation: _preparation_pb2.Preparation
    score: _score_pb2.ScoreOptions
    seed: int
    stability: _stability_pb2.StabilityOptions
    tree: _tree_pb2.TreeOptions
    view: bool
    def __init__(self, dataset: _Optional[str] = ..., other_datasets: _Optional[_Mapping[str, str]] = ..., model: _Optional[str] = ..., preparation: _Optional[_Union[_preparation_pb2.Preparation, _Mapping]] = ..., seed: _Optional[int] = ..., view: bool = ..., map: bool = ..., cluster: _Optional[_Union[_cluster_pb2.ClusterOptions, _Mapping]] = ..., predict: _Optional[_Union[_cluster_pb2.PredictOptions, _Mapping]] = ..., stability: _Optional[_Union[_stability_pb2.StabilityOptions, _Mapping]] = ..., combine: _Optional[_Union[_combine_pb2.CombineOptions, _Mapping]] = ..., kmeans: _Optional[_Union[_kmeans_pb2.KmeansOptions, _Mapping]] = ..., pdist: _Optional[_Union[_pdist_pb2.PdistOptions, _Mapping]] = ..., linkage: _Optional[_Union[_linkage_pb2.LinkageOptions, _Mapping]] = ..., tree: _Optional[_Union[_tree_pb2.TreeOptions, _Mapping]] = ..., inspect: _Optional[_Union[_inspect_pb2.InspectOptions, _Mapping]] = ..., score: _Optional[_Union[_score_pb2.ScoreOptions, _Mapping]] = ...) -> None: ...

class Summary(_message.Message):
    __slots__ = ["cluster", "combine", "inspect", "kmeans", "linkage", "pdist", "predict", "score", "stability", "tree"]
    CLUSTER_FIELD_NUMBER: _ClassVar[int]
    COMBINE_FIELD_NUMBER: _ClassVar[int]
    INSPECT_FIELD_NUMBER: _ClassVar[int]
    KMEANS_FIELD_NUMBER: _ClassVar[int]
    LINKAGE_FIELD_NUMBER: _ClassVar[int]
    PDIST_FIELD_NUMBER: _ClassVar[int]
    PREDICT_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    STABILITY_FIELD_NUMBER: _ClassVar[int]
    TREE_FIELD_NUMBER: _ClassVar[int]
    cluster: _cluster_pb2.ClusterSummary
    combine: _combine_pb2.CombineSummary
    inspect: _inspect_pb2.InspectSummary
    kmeans: _kmeans_pb2.KmeansSummary
    linkage: _linkage_pb2.LinkageSummary
    pdist: _pdist_pb2.PdistSummary
    predict: _cluster_pb2.PredictSummary
    score: _score_pb2.ScoreSummary
    stability: _stability_pb2.StabilitySummary
    tree: _tree_pb2.TreeSummary
    def __init__(self, cluster: _Optional[_Union[_cluster_pb2.ClusterSummary, _Mapping]] = ..., predict: _Optional[_Union[_cluster_pb2.PredictSummary, _Mapping]] = ..., stability: _Optional[_Union[_stability_pb2.StabilitySummary, _Mapping]] = ..., combine: _Optional[_Union[_combine_pb2.CombineSummary, _Mapping]] = ..., kmeans: _Optional[_Union[_kmeans_pb2.KmeansSummary, _Mapping]] = ..., pdist: _Optional[_Union[_pdist_pb2.PdistSummary, _Mapping]] = ..., linkage: _Optional[_Union[_linkage_pb2.LinkageSummary, _Mapping]] = ..., tree: _Optional[_Union[_tree_pb2.TreeSummary, _Mapping]] = ..., inspect: _Optional[_Union[_inspect_pb2.InspectSummary, _Mapping]] = ..., score: _Optional[_Union[_score_pb2.ScoreSummary, _Mapping]] = ...) -> None: ...
