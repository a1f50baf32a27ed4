"""Where calls go."""

import os
import threading
from collections.abc import Sequence
from typing import Any

from grpc import StatusCode
from typing_extensions import Self

from concord._dial import dialer
from concord._errors import ConcordError, InvalidInput
from concord._line import Line
from concord._models import KeptModels
from concord._private import PrivateServer
from concord._servers import Servers


class Connection:
    """The part of a Client that finds its servers."""

    def __init__(
        self,
        server: str | Sequence[str] | None = None,
        *,
        token: str | None = None,
        certs: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        patience: float = 120,
    ) -> None:
        if server is None and threads is None:
            server = os.environ.get("CONCORD_SERVER") or None
        if server is not None and not server:
            raise InvalidInput("no server address is given")
        if server and threads is not None:
            raise InvalidInput("threads is for a private server, and cannot go with an address")
        self._addresses = server.split(",") if isinstance(server, str) else list(server or ())
        self._token = (token or os.environ.get("CONCORD_TOKEN", "")).strip()
        self._needs_token = False
        self._certs = certs or os.environ.get("CONCORD_CERTS")
        self._threads, self._patience = threads, patience
        self._lock = threading.Lock()
        self._connected: dict[int, tuple[Servers, KeptModels]] = {}  # by process: a child must not use its parent's

    def call(self, method: str, request: Any) -> Any:
        """Make any unary call of the API, such as "JobService/ListJobs", with a message from `concord.v1`."""
        return self._servers().call(method, request)

    def close(self) -> None:
        """Close the connections, or stop the private server. A later call connects again."""
        with self._lock:
            if connected := self._connected.pop(os.getpid(), None):
                servers, models = connected
                models.close()
                servers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __deepcopy__(self, _: object) -> Self:
        """Let the clones of an estimator share the connection."""
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the connections and the token. Another process takes the token from its CONCORD_TOKEN."""
        kept = {name: value for name, value in vars(self).items() if name not in ("_token", "_lock", "_connected")}
        return {**kept, "_needs_token": self._needs_token or bool(self._token)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._token, self._lock, self._connected = os.environ.get("CONCORD_TOKEN", "").strip(), threading.Lock(), {}

    def __repr__(self) -> str:
        return f"Client({','.join(self._addresses)!r})" if self._addresses else "Client()"

    def _servers(self) -> Servers:
        return self._current()[0]

    def _models(self) -> KeptModels:
        return self._current()[1]

    def _current(self) -> tuple[Servers, KeptModels]:
        with self._lock:
            if connected := self._connected.get(os.getpid()):
                servers = connected[0]
                if not servers.private or servers.private.running:
                    return connected
                servers.close()
            servers = self._connect()
            connected = self._connected[os.getpid()] = servers, KeptModels(servers)
            return connected

    def _connect(self) -> Servers:
        if self._addresses and self._needs_token and not self._token:
            message = f"{self!r} came from a pickle, which holds no token: set CONCORD_TOKEN before Python starts"
            raise ConcordError(message, StatusCode.UNAUTHENTICATED, reason="UNAUTHENTICATED")
        if self._addresses:
            lines = [Line(dialer(address, self._certs)) for address in self._addresses]
            return Servers(lines, self._token, self._patience)
        private = PrivateServer(self._threads)
        return Servers([Line(dialer(private.address, pings=False))], private.token, self._patience, private)


_defaults: dict[tuple[str | None, ...], Connection] = {}


def connection_of(client: Connection | None) -> Connection:
    """Return a client or, for None, the one that the environment describes."""
    if client is None:
        setting = tuple(os.environ.get(name) for name in ("CONCORD_SERVER", "CONCORD_TOKEN", "CONCORD_CERTS"))
        client = _defaults.get(setting) or _defaults.setdefault(setting, Connection())
    if not isinstance(client, Connection):
        raise TypeError(f"client must be a concord.Client, such as Client('HOST:PORT'), and not {client!r:.80}")
    return client


def servers_of(client: Connection | None) -> Servers:
    return connection_of(client)._servers()
