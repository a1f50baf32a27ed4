"""What a call raises, and how it warns."""

import inspect
import warnings

from grpc import StatusCode

from concord.v1.job_service_pb2 import Failure


class ConcordError(Exception):
    """A call failed. `code` is its gRPC status, and `job` the id of a job that may still be running, if any."""

    def __init__(self, message: str, code: StatusCode = StatusCode.UNKNOWN, job: str | None = None) -> None:
        super().__init__(message)
        self.code, self.job = code, job


class InvalidInput(ConcordError, ValueError):
    """The data or the options are at fault."""

    def __init__(self, message: str) -> None:
        super().__init__(message, StatusCode.INVALID_ARGUMENT)


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before `fit`."""


class ConcordWarning(UserWarning):
    """A reason to doubt a result."""


def status_error(code: StatusCode, message: str) -> ConcordError:
    return InvalidInput(message) if code == StatusCode.INVALID_ARGUMENT else ConcordError(message, code)


def failure_error(failure: Failure) -> ConcordError:
    return status_error(next(code for code in StatusCode if code.value[0] == failure.code), failure.message)


def warn(message: str) -> None:
    """Warn at the line that called this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, ConcordWarning, stacklevel=level)
