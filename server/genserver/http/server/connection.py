"""Limits on what a connection sends while no route is reading it.

With httptools, uvicorn keeps headers of any size and queues any number of pipelined requests. Its
one timer starts after a reply, and the next byte stops it.
"""

import asyncio
import json

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from gengrader.text import Text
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
# The parser does not say where in a piece the headers began, so the count is this exact.
_PIECE_BYTES = 4096
_BUFFER = memoryview(bytearray(262_144))  # One for all, since each read is copied out at once.


class LimitedConnection(HttpToolsProtocol, asyncio.BufferedProtocol):
    _timer: asyncio.TimerHandle | None = None
    _head_bytes = 0  # Since the last sign of progress, so that trailers count too.
    _is_in_head = False
    _arrival: Arrival | None = None  # Of the request that is coming in.

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_waiting()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def get_buffer(self, sizehint: int) -> memoryview:
        # Before the read, which lets a sender whom we have held up go on.
        self._received = last_received(self.transport)
        return _BUFFER

    def buffer_updated(self, nbytes: int) -> None:
        self._read = nbytes, self._received
        if self._arrival:
            self._arrival.count(*self._read)
        self.data_received(bytes(_BUFFER[:nbytes]))

    def data_received(self, data: bytes) -> None:
        for start in range(0, len(data), _PIECE_BYTES):
            if self.transport.is_closing():
                return
            piece = data[start : start + _PIECE_BYTES]
            self._head_bytes += len(piece)
            super().data_received(piece)
            if self._head_bytes > limits.MAX_HEAD_BYTES:
                self._refuse(431, "too_large", _HEAD_TOO_LARGE)
            elif len(self.pipeline) > limits.MAX_PIPELINED:
                self.transport.abort()

    def on_message_begin(self) -> None:
        self._is_in_head = True
        super().on_message_begin()
        self._arrival = self.scope[ARRIVAL] = Arrival()  # type: ignore[literal-required]
        self._arrival.count(*self._read)

    def on_message_complete(self) -> None:
        self._arrival = None
        super().on_message_complete()

    def on_headers_complete(self) -> None:
        self._head_bytes, self._is_in_head = 0, False
        self._stop_waiting()
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = 0
        # The rest of a refused upload is thrown away. Many clients read no reply until it is sent.
        if self._timer:
            self._pace.count(len(body), self.loop.time())
        super().on_body(body)

    def on_response_complete(self) -> None:
        if not self.pipeline and not self.transport.is_closing():
            self._start_waiting()
        super().on_response_complete()

    def timeout_keep_alive_handler(self) -> None:
        # A request may have come while we were busy. Sent again, it would have a later time.
        if self.transport.is_closing() or not has_unread(self.transport):
            super().timeout_keep_alive_handler()

    def _start_waiting(self) -> None:
        self._stop_waiting()
        self._pace = limits.Pace(self.loop.time())
        self._look_at_the_time()

    def _stop_waiting(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _look_at_the_time(self) -> None:
        if self.loop.time() < self._pace.deadline:
            self._timer = self.loop.call_at(self._pace.deadline, self._look_at_the_time)
        else:
            self._refuse(408, "too_slow", _HEAD_TOO_SLOW)

    def _refuse(self, status: int, code: str, message: Text) -> None:
        """In both languages: the header that would choose one has not been read."""
        is_its_turn = self._is_in_head and (self.cycle is None or self.cycle.response_complete)
        if is_its_turn and not self.transport.is_closing():
            error = {"code": code, "message": f"{message.en} {message.ko}"}
            body = json.dumps({"error": error}).encode()
            head = (
                b"content-type: application/json\r\ncontent-length: %d\r\nconnection: close\r\n\r\n"
            )
            self.transport.write(STATUS_LINE[status] + head % len(body) + body)
        self.transport.close()
