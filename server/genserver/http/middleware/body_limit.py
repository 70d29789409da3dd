"""Capping a request's size and slowness as it arrives, before anything parses it.

Starlette's own limit answers in plain text, and clients rely on the API's one error shape.
"""

import asyncio
from collections import Counter

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gengrader.core.text import Text
from genserver.core.errors import AppError, rate_limited
from genserver.db.models import Person
from genserver.http import limits

_BODY = "genserver.body"

_FORM_TOO_LARGE = Text(
    "The request is over the limit of {kb} kB.", "요청이 크기 제한({kb} kB)을 넘습니다."
).format(kb=limits.MAX_FORM_BYTES // 1000)
_TOO_SLOW = Text(
    "Nothing was accepted: the upload paused for {seconds} seconds, or stayed under {kb} kB a "
    "second. Check your network, and send it again.",
    "업로드가 {seconds}초 동안 멈췄거나 속도가 계속 초당 {kb} kB 미만이어서 접수하지 않았습니다. "
    "네트워크를 확인하고 다시 보내세요.",
).format(seconds=limits.PATIENCE_SECONDS, kb=limits.MIN_BYTES_PER_SECOND // 1000)
_AT_ONCE = Text("{mb} MB of uploads at once", "동시 업로드 {mb} MB").format(
    mb=limits.MAX_UPLOADS_AT_ONCE * limits.MAX_BODY_BYTES // 1_000_000
)


class RefusedBody(HTTPException):
    """While FastAPI reads a body, it turns any other exception into a 400."""

    def __init__(self, error: AppError, headers: dict[str, str] | None = None) -> None:
        super().__init__(error.status, headers=headers)
        self.error = error


def allow_upload(request: Request, sender: Person) -> None:
    """Only someone who is known can make us hold a large body."""
    request.scope[_BODY].sender = sender.id


def sender_of(request: Request) -> int | None:
    body: _Body = request.scope[_BODY]
    return body.sender


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._held: Counter[int] = Counter()  # Bytes of unanswered uploads, by person.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        # The parser has checked its value, but lets through more zeros than int() takes.
        announced = int(Headers(scope=scope).get("content-length", "").lstrip("0") or 0)
        body = scope[_BODY] = _Body(receive, announced, self._held)
        try:
            await self.app(scope, body.receive, send)
        finally:
            body.release()


class _Body:
    def __init__(self, receive: Receive, announced: int, held: Counter[int]) -> None:
        self.sender: int | None = None
        self._receive = receive
        self._announced = announced
        self._held = held
        self._received = self._charged = 0
        self._is_whole = False
        self._pace: limits.Pace | None = None

    async def receive(self) -> Message:
        if self._is_whole:  # A streamed reply listens for the client's leaving, however long.
            return await self._receive()
        self._check_size(self._announced)
        clock = asyncio.get_running_loop().time
        # Started by the first read: until then, the sender was waiting for us.
        self._pace = self._pace or limits.Pace(clock())
        try:
            async with asyncio.timeout_at(self._pace.deadline):
                message = await self._receive()
        except TimeoutError:
            error = AppError(408, "too_slow", _TOO_SLOW)
            raise RefusedBody(error, {"Connection": "close"}) from None
        size = len(message.get("body", b""))
        self._pace.count(size, clock())
        self._received += size
        self._is_whole = not message.get("more_body")
        self._check_size(self._received)
        self._charge(size)
        return message

    def release(self) -> None:
        if self.sender is not None:
            self._held[self.sender] -= self._charged
            self._charged = 0

    def _check_size(self, size: int) -> None:
        if self.sender is None and size > limits.MAX_FORM_BYTES:
            raise RefusedBody(AppError(413, "too_large", _FORM_TOO_LARGE))
        if size > limits.MAX_BODY_BYTES:
            raise HTTPException(413)

    def _charge(self, size: int) -> None:
        if self.sender is None:
            return
        if self._held[self.sender] + size > limits.MAX_UPLOADS_AT_ONCE * limits.MAX_BODY_BYTES:
            self.release()  # At once, so that their other uploads can finish.
            raise RefusedBody(rate_limited(limits.PATIENCE_SECONDS, _AT_ONCE))
        self._held[self.sender] += size
        self._charged += size
