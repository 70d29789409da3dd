"""Counting and logging each request by its route's pattern, never by its path, query or headers."""

import logging
import time
from http import HTTPMethod

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from genserver.core import metrics

_API = "/api/v1"

log = logging.getLogger(__name__)


class RequestLog:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        started = time.monotonic()
        status = 500  # What the layer outside this one answers if we raise.

        async def send_and_keep_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, send_and_keep_status)
        finally:
            _record(scope, status, time.monotonic() - started)


def _record(scope: Scope, status: int, seconds: float) -> None:
    # A stranger chooses neither label, or each odd request would add a series for good.
    route = _pattern(scope)
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
    metrics.REQUESTS.labels(method, route, status).inc()
    metrics.REQUEST_SECONDS.labels(route).observe(seconds)
    if status == 200 and route in ("/healthz", "/metrics"):
        return
    details = {
        "method": method,
        "route": route,
        "status": status,
        "ms": round(seconds * 1000),
        "client": scope["client"][0] if scope.get("client") else None,
        "scheme": scope["scheme"],
    }
    log.log(logging.WARNING if status >= 500 else logging.INFO, "request", extra=details)


def _pattern(scope: Scope) -> str:
    if "route" not in scope:
        return "other"
    # A route knows its path only within its own router.
    prefix = _API if scope["path"].startswith(f"{_API}/") else ""
    return f"{prefix}{scope['route'].path.removeprefix(prefix)}"
