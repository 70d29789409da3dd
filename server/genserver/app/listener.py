"""The socket that the server listens on."""

import ipaddress
import socket

from gengrader.core.text import Text
from genserver.core.errors import invalid
from genserver.core.settings import Settings

_CANNOT_LISTEN = Text(
    "Cannot listen on {host}:{port}: {why}. Choose another --host or --port.",
    "{host}:{port}에서 서버를 열 수 없습니다: {why}. 다른 --host나 --port를 지정하세요.",
)


def bind(host: str, port: int) -> socket.socket:
    """Bound now, so that a busy port is an early, plain error; it listens once we can grade."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            host, port, type=socket.SOCK_STREAM
        )[0]
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError as error:
        raise invalid(_CANNOT_LISTEN.format(host=host, port=port, why=error.strerror)) from None
    return listener


def local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def public_url(settings: Settings, listener: socket.socket) -> str:
    return (settings.public_url or local_url(listener)).rstrip("/")


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback
