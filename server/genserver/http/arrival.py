"""When a request had arrived, by the sender's clock: no wait of ours counts against them.

The kernel knows when it last received data on a socket, however much later we come to read it.
"""

import asyncio
import fcntl
import socket
import struct
import termios
from datetime import UTC, datetime, timedelta

from starlette.requests import Request

from genserver.core.clock import now

ARRIVAL = "genserver.arrival"
# Someone could make us stop reading on purpose, so the time given back for that is limited.
MAX_HELD_UP = timedelta(seconds=60)

# With this much unread, the socket may have been full, and the sender waiting for us.
_BACKLOG_BYTES = 32_000
# `tcpi_last_data_recv` of Linux's `struct tcp_info`, in milliseconds.
_SINCE_LAST_DATA = struct.Struct("=52xI")


class Arrival:
    """Of one request, as far as it has come."""

    def __init__(self) -> None:
        self.at = self._last_read = datetime.min.replace(tzinfo=UTC)
        self._held_up = timedelta()

    def count(self, size: int, received: datetime) -> None:
        """For each read: its size, and when the kernel had the last of it."""
        read = now()
        self.at = max(self.at, received - self._held_up)
        if size >= _BACKLOG_BYTES:
            waited = read - max(received, self._last_read)
            self._held_up = min(self._held_up + waited, MAX_HELD_UP)
        self._last_read = read


def last_received(transport: asyncio.Transport) -> datetime:
    if not hasattr(socket, "TCP_INFO"):
        return now()
    connection = transport.get_extra_info("socket")
    info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _SINCE_LAST_DATA.size)
    return now() - timedelta(milliseconds=_SINCE_LAST_DATA.unpack(info)[0])


def has_unread(transport: asyncio.Transport) -> bool:
    waiting = fcntl.ioctl(transport.get_extra_info("socket"), termios.FIONREAD, bytes(4))
    return any(waiting)


def arrival_of(request: Request) -> datetime:
    """Once its body has been read."""
    arrival: Arrival | None = request.scope.get(ARRIVAL)
    return arrival.at if arrival else now()
