"""Running the application under uvicorn, until SIGTERM or Ctrl+C."""

import contextlib
import resource
import socket
from collections.abc import Callable

import uvicorn

from genserver.features.context import Server
from genserver.http.server.application import create_app
from genserver.http.server.connection import LimitedConnection
from genserver.http.server.memory import keep_heap_small

# For uploads that are under way. By default, Docker kills a container 10 s after its SIGTERM.
_STOPPING_SECONDS = 5


def serve_until_stopped(
    server: Server, listener: socket.socket, on_ready: Callable[[], None]
) -> None:
    class Uvicorn(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            server.queue.release_waiters()
            await super().shutdown(sockets)

    keep_heap_small()
    config = uvicorn.Config(
        create_app(server, on_ready),
        log_config=None,
        access_log=False,  # It would hold paths, and a one-time link's secret is in its path.
        http=LimitedConnection,
        loop="asyncio",  # uvloop, where it is installed, would not ask it for a buffer.
        ws="none",
        # Left to itself, uvicorn believes any program on this machine.
        forwarded_allow_ips=list(map(str, server.settings.trusted_proxies)),
        timeout_graceful_shutdown=_STOPPING_SECONDS,
    )
    _allow_many_connections()
    Uvicorn(config).run([listener])


def _allow_many_connections() -> None:
    """Each student who waits for a verdict holds a descriptor, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65536)), hard))
