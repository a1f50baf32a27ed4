"""Where calls go."""

import os
import threading
from collections.abc import Sequence
from typing import Any

from grpc import StatusCode

from concord._dial import dialer
from concord._errors import ConcordError, InvalidInput
from concord._jobs import fetch
from concord._keywords import OnProgress
from concord._line import Line
from concord._private import PrivateServer
from concord._result import Result
from concord._servers import Servers


class Client:
    """A connection to a cluster, or to a private server. It connects at its first call, and threads may share it.

    server: "HOST:PORT,…", or a list of them. Default: CONCORD_SERVER, or else a private server.
    token: default CONCORD_TOKEN.
    certs: a directory made by `concord certs`. Default: CONCORD_CERTS.
    threads: start a private server that uses at most this many cores.
    patience: the seconds for which a call keeps trying while no server can take it; 5 until one has first answered.
    """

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
        self._connected: dict[int, Servers] = {}  # by process: a forked child must not use its parent's

    def result(self, job: str, progress: OnProgress = None) -> Result:
        """Wait for a stored job, such as one that the command started with --detach, and return its result."""
        return fetch(self._servers(), job, progress)

    def call(self, method: str, request: Any) -> Any:
        """Make any unary call of the API, such as "JobService/ListJobs", with a message from `concord.v1`."""
        return self._servers().call(method, request)

    def close(self) -> None:
        """Close the connections, or stop the private server. A later call connects again."""
        with self._lock:
            if servers := self._connected.pop(os.getpid(), None):
                servers.close()

    def __enter__(self) -> "Client":  # noqa: PYI034 - Self needs Python 3.11
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __deepcopy__(self, _: object) -> "Client":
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
        with self._lock:
            servers = self._connected.get(os.getpid())
            if servers and servers.private and not servers.private.running:
                servers.close()
                servers = None
            if servers is None:
                servers = self._connected[os.getpid()] = self._connect()
            return servers

    def _connect(self) -> Servers:
        if self._addresses and self._needs_token and not self._token:
            message = f"{self!r} came from a pickle, which holds no token: set CONCORD_TOKEN before Python starts"
            raise ConcordError(message, StatusCode.UNAUTHENTICATED, reason="UNAUTHENTICATED")
        if self._addresses:
            lines = [Line(dialer(address, self._certs)) for address in self._addresses]
            return Servers(lines, self._token, self._patience)
        private = PrivateServer(self._threads)
        return Servers([Line(dialer(private.address, pings=False))], private.token, self._patience, private)


_defaults: dict[tuple[str | None, ...], Client] = {}


def servers_of(client: Client | None) -> Servers:
    """Return the servers of a client or, for None, of the one that the environment describes."""
    if client is None:
        setting = tuple(os.environ.get(name) for name in ("CONCORD_SERVER", "CONCORD_TOKEN", "CONCORD_CERTS"))
        client = _defaults.get(setting) or _defaults.setdefault(setting, Client())
    if not isinstance(client, Client):
        raise TypeError(f"client must be a concord.Client, such as Client('HOST:PORT'), and not {client!r:.80}")
    return client._servers()
