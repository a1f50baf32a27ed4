from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Range(_message.Message):
    __slots__ = ["high", "low"]
    HIGH_FIELD_NUMBER: _ClassVar[int]
    LOW_FIELD_NUMBER: _ClassVar[int]
    high: int
    low: int
    def __init__(self, low: _Optional[int] = ..., high: _Optional[int] = ...) -> None: ...

class Resampling(_message.Message):
    __slots__ = ["base", "feature_fraction", "fraction", "resample", "unsampled"]
    BASE_FIELD_NUMBER: _ClassVar[int]
    FEATURE_FRACTION_FIELD_NUMBER: _ClassVar[int]
    FRACTION_FIELD_NUMBER: _ClassVar[int]
    RESAMPLE_FIELD_NUMBER: _ClassVar[int]
    UNSAMPLED_FIELD_NUMBER: _ClassVar[int]
    base: str
    feature_fraction: float
    fraction: float
    resample: str
    unsampled: str
    def __init__(self, base: _Optional[str] = ..., resample: _Optional[str] = ..., fraction: _Optional[float] = ..., feature_fraction: _Optional[float] = ..., unsampled: _Optional[str] = ...) -> None: ...
