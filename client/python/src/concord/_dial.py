"""Channels to servers."""

import ipaddress
import os
from collections.abc import Callable
from pathlib import Path

import grpc

from concord._errors import InvalidInput

_OPTIONS = [
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
    # gRPC's own retries would keep a copy of every request.
    ("grpc.enable_retries", 0),
]
# A connection that died without a word is replaced, long before TCP would notice.
_PINGS = [("grpc.keepalive_time_ms", 20_000), ("grpc.keepalive_timeout_ms", 20_000)]


def dialer(
    address: str, certs: str | os.PathLike[str] | None = None, *, pings: bool = True
) -> Callable[[], grpc.Channel]:
    """Return what opens a channel. Without certificates, only loopback is spoken to in the clear."""
    host, colon, port = address.strip().rpartition(":")
    if not colon or not port.isdigit() or "/" in host:
        raise InvalidInput(f"the server address {address!r} is not of the form HOST:PORT")
    host = host or "localhost"
    loopback = _is_loopback(host)
    target = f"dns:///{host}:{port}"
    options = [*_OPTIONS, *(_PINGS if pings else []), ("grpc.enable_http_proxy", int(not loopback))]
    if loopback and not certs:
        return lambda: grpc.insecure_channel(target, options)
    pems = _read_pems(Path(certs)) if certs else []
    return lambda: grpc.secure_channel(target, grpc.ssl_channel_credentials(*pems), options)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _read_pems(directory: Path) -> list[bytes]:
    names = ["ca.pem", "key.pem", "cert.pem"] if (directory / "cert.pem").exists() else ["ca.pem"]
    try:
        return [(directory / name).read_bytes() for name in names]
    except OSError as error:
        raise InvalidInput(f"read the certificates: {error}") from None
