"""What a call raises, and how it warns."""

import inspect
import warnings

from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet
from grpc import StatusCode

from concord.v1.job_service_pb2 import Failure


class ConcordError(Exception):
    """A call failed.

    code: its gRPC status.
    reason: the API's reason, such as "INPUT_TOO_LARGE", on which programs should branch; "" if it has none.
    job: the id of a job that may still be running, if any.
    """

    def __init__(
        self, message: str, code: StatusCode = StatusCode.UNKNOWN, job: str | None = None, reason: str = ""
    ) -> None:
        super().__init__(message)
        self.code, self.job, self.reason = code, job, reason


class InvalidInput(ConcordError, ValueError):
    """The data or the options are at fault."""

    def __init__(self, message: str, reason: str = "INVALID_INPUT") -> None:
        super().__init__(message, StatusCode.INVALID_ARGUMENT, reason=reason)


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before `fit`."""


class ConcordWarning(UserWarning):
    """A reason to doubt a result."""


def status_error(code: StatusCode, message: str, reason: str) -> ConcordError:
    if code == StatusCode.INVALID_ARGUMENT:
        return InvalidInput(message, reason)
    return ConcordError(message, code, reason=reason)


def failure_error(failure: Failure) -> ConcordError:
    code = next(code for code in StatusCode if code.value[0] == failure.code)
    return status_error(code, failure.message, failure.reason)


def reason_in(status: bytes) -> str:
    """Return the reason in a google.rpc.Status. Its fields are read by number, which spares a package for its classes."""
    details, type_url, value, reason = 3, 1, 2, 1  # of Status, Any, Any and ErrorInfo
    for detail in _fields(status, details):
        if _fields(detail, type_url) == [b"type.googleapis.com/google.rpc.ErrorInfo"]:
            return b"".join(_fields(b"".join(_fields(detail, value)), reason)).decode()
    return ""


def _fields(message: bytes, number: int) -> list[bytes]:
    return [field.data for field in UnknownFieldSet(Empty.FromString(message)) if field.field_number == number]


def warn(message: str) -> None:
    """Warn at the line that called this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, ConcordWarning, stacklevel=level)
