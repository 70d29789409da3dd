"""What uvicorn has no setting for: limits on headers and pipelining, and the time of arrival.

A `Connection` sits between asyncio's transport and uvicorn's protocol, and speaks only asyncio's
protocol interface to both. It follows the requests with a parser of its own, and learns of the
replies from `ConnectionMiddleware`.
"""

import asyncio
import contextlib
import json
from collections import deque
from collections.abc import Callable
from http import HTTPStatus
from typing import Any, cast

import httptools
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gengrader.core.text import Text
from genserver.http import limits
from genserver.http.arrival import ARRIVAL, Arrival, has_unread, last_received

_HEAD_TOO_LARGE = Text(
    "The request's address and headers are over the limit of {kb} kB.",
    "요청의 주소와 헤더가 크기 제한({kb} kB)을 넘습니다.",
).format(kb=limits.MAX_HEAD_BYTES // 1000)
_HEAD_TOO_SLOW = Text(
    "The request did not arrive within {seconds} seconds.",
    "요청이 {seconds}초 안에 도착하지 않았습니다.",
).format(seconds=limits.PATIENCE_SECONDS)
_ERROR_HEAD = (
    "HTTP/1.1 {status.value} {status.phrase}\r\ncontent-type: application/json\r\n"
    "content-length: {length}\r\nconnection: close\r\n\r\n"
)
# The parser does not say where in a piece the headers began, so the count is this exact.
_PIECE_BYTES = 4096
_BUFFER = memoryview(bytearray(262_144))  # One for all, since each read is copied out at once.

# By the addresses of both ends, which is all that ASGI tells of a connection.
_connections: dict[object, "Connection"] = {}


class EventLoop(asyncio.SelectorEventLoop):
    """Puts a `Connection` in front of each protocol that it serves."""

    async def create_server(  # type: ignore[override]
        self, protocol_factory: Callable[[], asyncio.Protocol], *arguments: Any, **options: Any
    ) -> asyncio.Server:
        return await super().create_server(
            lambda: Connection(protocol_factory()), *arguments, **options
        )


class ConnectionMiddleware:
    """It must come before proxy headers are applied, since they replace the client's address."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = _connections.get((scope.get("client"), scope.get("server")))
        if connection is None:  # The lifespan, or a client that has gone.
            await self.app(scope, receive, send)
            return

        async def send_and_report(message: Message) -> None:
            await send(message)
            if message["type"] == "http.response.body" and not message.get("more_body"):
                connection.on_response_complete()

        scope[ARRIVAL] = connection.unanswered[0] if connection.unanswered else None
        await self.app(scope, receive, send_and_report)


class Connection(asyncio.BufferedProtocol):
    def __init__(self, protocol: asyncio.Protocol) -> None:
        self.unanswered: deque[Arrival] = deque()  # Requests whose headers are complete.
        self._protocol = protocol
        self._loop = asyncio.get_running_loop()
        self._incoming: Arrival | None = None
        self._is_in_head = False
        self._head_bytes = 0  # Since the last sign of progress, so that trailers count too.
        self._pace_timer: asyncio.TimerHandle | None = None
        self._idle_timer: asyncio.TimerHandle | None = None

    # Called by the transport.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._parser = httptools.HttpRequestParser(self)
        self._ends = tuple(transport.get_extra_info(end)[:2] for end in ("peername", "sockname"))
        _connections[self._ends] = self
        self._expect_request()
        self._protocol.connection_made(transport)

    def connection_lost(self, error: Exception | None) -> None:
        if _connections.get(self._ends) is self:
            del _connections[self._ends]
        del self._parser  # It refers back to us.
        _cancel(self._pace_timer, self._idle_timer)
        # Told of an error, uvicorn leaves its keep-alive timer running, and so is never freed.
        self._protocol.connection_lost(None)

    def get_buffer(self, sizehint: int) -> memoryview:
        # Before the read, which lets a sender whom we have held up go on.
        self._received_at = last_received(self._transport)
        return _BUFFER

    def buffer_updated(self, nbytes: int) -> None:
        _cancel(self._idle_timer)
        self._last_read = nbytes, self._received_at
        if self._incoming:
            self._incoming.count(*self._last_read)
        for start in range(0, nbytes, _PIECE_BYTES):
            piece = bytes(_BUFFER[start : min(start + _PIECE_BYTES, nbytes)])
            self._parse(piece)
            if self._transport.is_closing():
                return
            # The same pieces, or the parsers could disagree, and one request get another's time.
            self._protocol.data_received(piece)

    def eof_received(self) -> bool | None:
        return self._protocol.eof_received()

    def pause_writing(self) -> None:
        self._protocol.pause_writing()

    def resume_writing(self) -> None:
        self._protocol.resume_writing()

    # Called by the parser.

    def on_message_begin(self) -> None:
        self._is_in_head, self._incoming = True, Arrival()
        self._incoming.count(*self._last_read)

    def on_headers_complete(self) -> None:
        assert self._incoming
        self.unanswered.append(self._incoming)
        self._is_in_head, self._head_bytes = False, 0
        _cancel(self._pace_timer)

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        # The rest of a refused upload is thrown away. Many clients read no reply until it is sent.
        if not self.unanswered:
            self._pace.count(len(body), self._loop.time())

    def on_message_complete(self) -> None:
        self._incoming = None

    # Called by the middleware.

    def on_response_complete(self) -> None:
        if self.unanswered:
            self.unanswered.popleft()
        if not (self.unanswered or self._transport.is_closing()):
            self._expect_request()
            self._idle_timer = self._loop.call_later(limits.KEEP_ALIVE_SECONDS, self._close_if_idle)

    def _parse(self, piece: bytes) -> None:
        self._head_bytes += len(piece)
        # uvicorn answers these.
        with contextlib.suppress(httptools.HttpParserError, httptools.HttpParserUpgrade):
            self._parser.feed_data(piece)
        if self._head_bytes > limits.MAX_HEAD_BYTES:
            self._refuse(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE, "too_large", _HEAD_TOO_LARGE)
        elif len(self.unanswered) > 1 + limits.MAX_PIPELINED:
            self._transport.abort()

    def _expect_request(self) -> None:
        _cancel(self._pace_timer, self._idle_timer)
        self._pace = limits.Pace(self._loop.time())
        self._check_pace()

    def _check_pace(self) -> None:
        if self._loop.time() < self._pace.deadline:
            self._pace_timer = self._loop.call_at(self._pace.deadline, self._check_pace)
        else:
            self._refuse(HTTPStatus.REQUEST_TIMEOUT, "too_slow", _HEAD_TOO_SLOW)

    def _close_if_idle(self) -> None:
        # A request may have come while we were busy. Sent again, it would have a later time.
        if not has_unread(self._transport):
            self._transport.close()

    def _refuse(self, status: HTTPStatus, code: str, message: Text) -> None:
        """In both languages: the header that would choose one has not been read."""
        if self._is_in_head and not (self.unanswered or self._transport.is_closing()):
            body = json.dumps({"error": {"code": code, "message": f"{message.en} {message.ko}"}})
            head = _ERROR_HEAD.format(status=status, length=len(body))
            self._transport.write((head + body).encode())
        self._transport.close()


def _cancel(*timers: asyncio.TimerHandle | None) -> None:
    for timer in filter(None, timers):
        timer.cancel()
