from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Association(_message.Message):
    __slots__ = ["annotation", "effect", "items", "p_adjusted", "p_value", "test"]
    ANNOTATION_FIELD_NUMBER: _ClassVar[int]
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    ITEMS_FIELD_NUMBER: _ClassVar[int]
    P_ADJUSTED_FIELD_NUMBER: _ClassVar[int]
    P_VALUE_FIELD_NUMBER: _ClassVar[int]
    TEST_FIELD_NUMBER: _ClassVar[int]
    annotation: str
    effect: float
    items: int
    p_adjusted: float
    p_value: float
    test: str
    def __init__(self, annotation: _Optional[str] = ..., test: _Optional[str] = ..., effect: _Optional[float] = ..., p_value: _Optional[float] = ..., p_adjusted: _Optional[float] = ..., items: _Optional[int] = ...) -> None: ...

class Description(_message.Message):
    __slots__ = ["cluster", "exemplars", "markers", "words"]
    CLUSTER_FIELD_NUMBER: _ClassVar[int]
    EXEMPLARS_FIELD_NUMBER: _ClassVar[int]
    MARKERS_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    cluster: int
    exemplars: _containers.RepeatedCompositeFieldContainer[Exemplar]
    markers: _containers.RepeatedCompositeFieldContainer[Marker]
    words: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, cluster: _Optional[int] = ..., words: _Optional[_Iterable[str]] = ..., markers: _Optional[_Iterable[_Union[Marker, _Mapping]]] = ..., exemplars: _Optional[_Iterable[_Union[Exemplar, _Mapping]]] = ...) -> None: ...

class Exemplar(_message.Message):
    __slots__ = ["id", "text"]
    ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    id: str
    text: str
    def __init__(self, id: _Optional[str] = ..., text: _Optional[str] = ...) -> None: ...

class Marker(_message.Message):
    __slots__ = ["auc", "feature", "mean", "mean_elsewhere", "p_adjusted"]
    AUC_FIELD_NUMBER: _ClassVar[int]
    FEATURE_FIELD_NUMBER: _ClassVar[int]
    MEAN_ELSEWHERE_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    P_ADJUSTED_FIELD_NUMBER: _ClassVar[int]
    auc: float
    feature: str
    mean: float
    mean_elsewhere: float
    p_adjusted: float
    def __init__(self, feature: _Optional[str] = ..., mean: _Optional[float] = ..., mean_elsewhere: _Optional[float] = ..., auc: _Optional[float] = ..., p_adjusted: _Optional[float] = ...) -> None: ...

class Trait(_message.Message):
    __slots__ = ["cluster", "feature", "mean", "score"]
    CLUSTER_FIELD_NUMBER: _ClassVar[int]
    FEATURE_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    cluster: int
    feature: str
    mean: float
    score: float
    def __init__(self, cluster: _Optional[int] = ..., feature: _Optional[str] = ..., mean: _Optional[float] = ..., score: _Optional[float] = ...) -> None: ...
