from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Preparation(_message.Message):
    __slots__ = ["batch", "categorical", "columns", "drop", "input", "missing", "normalize", "pca", "scale", "top_variable", "weights"]
    BATCH_FIELD_NUMBER: _ClassVar[int]
    CATEGORICAL_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    DROP_FIELD_NUMBER: _ClassVar[int]
    INPUT_FIELD_NUMBER: _ClassVar[int]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    NORMALIZE_FIELD_NUMBER: _ClassVar[int]
    PCA_FIELD_NUMBER: _ClassVar[int]
    SCALE_FIELD_NUMBER: _ClassVar[int]
    TOP_VARIABLE_FIELD_NUMBER: _ClassVar[int]
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    batch: str
    categorical: _containers.RepeatedScalarFieldContainer[str]
    columns: _containers.RepeatedScalarFieldContainer[str]
    drop: _containers.RepeatedScalarFieldContainer[str]
    input: str
    missing: str
    normalize: str
    pca: str
    scale: str
    top_variable: int
    weights: str
    def __init__(self, input: _Optional[str] = ..., columns: _Optional[_Iterable[str]] = ..., drop: _Optional[_Iterable[str]] = ..., categorical: _Optional[_Iterable[str]] = ..., weights: _Optional[str] = ..., missing: _Optional[str] = ..., scale: _Optional[str] = ..., pca: _Optional[str] = ..., normalize: _Optional[str] = ..., top_variable: _Optional[int] = ..., batch: _Optional[str] = ...) -> None: ...

class PreparationSummary(_message.Message):
    __slots__ = ["missing", "steps", "unusable", "warnings"]
    MISSING_FIELD_NUMBER: _ClassVar[int]
    STEPS_FIELD_NUMBER: _ClassVar[int]
    UNUSABLE_FIELD_NUMBER: _ClassVar[int]
    WARNINGS_FIELD_NUMBER: _ClassVar[int]
    missing: int
    steps: _containers.RepeatedScalarFieldContainer[str]
    unusable: int
    warnings: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, steps: _Optional[_Iterable[str]] = ..., warnings: _Optional[_Iterable[str]] = ..., missing: _Optional[int] = ..., unusable: _Optional[int] = ...) -> None: ...
