"""What must derive from scikit-learn's classes. This module is imported only once scikit-learn is."""

from sklearn import exceptions

from concord import _errors


class NotFittedError(_errors.NotFittedError, exceptions.NotFittedError):
    """Caught under either package's name."""
