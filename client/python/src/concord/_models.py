"""Models that a server holds for a client."""

import atexit
import contextlib
import os
import threading
from collections.abc import Iterator

from concord._servers import Servers, request_id
from concord.v1 import model_service_pb2 as models

_NAME = "python"  # in lists of models
_PIECE_BYTES = 1 << 20
_MAX_KEPT = 4


class KeptModels:
    """The models that a client used last. They stay on its servers until it is closed or Python ends."""

    def __init__(self, servers: Servers) -> None:
        self._servers, self._process, self._lock = servers, os.getpid(), threading.Lock()
        self._ids: dict[bytes, str] = {}  # least recently used first; Python hashes the same bytes only once

    def id_of(self, model: bytes) -> str:
        """Return the id of a model, and upload it if the servers lack it."""
        with self._lock:
            if not self._ids and not self._servers.private:
                atexit.register(self.close)
            stored = self._ids[model] = self._ids.pop(model, "") or _upload(self._servers, model)
            if len(self._ids) > _MAX_KEPT:
                _delete(self._servers, self._ids.pop(next(iter(self._ids))))
            return stored

    def forget(self, model: bytes) -> None:
        """Note that the servers no longer have a model."""
        with self._lock:
            self._ids.pop(model, None)

    def close(self) -> None:
        atexit.unregister(self.close)
        if self._process == os.getpid() and not self._servers.private:  # a forked child leaves its parent's alone
            while self._ids:
                _delete(self._servers, self._ids.popitem()[1], patience=1)


@contextlib.contextmanager
def uploaded_model(servers: Servers, model: bytes) -> Iterator[str]:
    """Store a model for as long as the context lasts."""
    stored = _upload(servers, model)
    try:
        yield stored
    finally:
        _delete(servers, stored)


def _upload(servers: Servers, model: bytes) -> str:
    request = request_id()

    def pieces() -> Iterator[models.UploadModelRequest]:
        for low in range(0, len(model), _PIECE_BYTES):
            yield models.UploadModelRequest(
                request_id=request, display_name=_NAME, data=model[low : low + _PIECE_BYTES]
            )

    return str(servers.call("ModelService/UploadModel", pieces).model.id)


def _delete(servers: Servers, model: str, patience: float = 10) -> None:
    servers.tidy("ModelService/DeleteModel", models.DeleteModelRequest(model=model), patience)
