"""A few of one person's requests at a time, where each may hold a whole submission in memory.

The others wait, and hold nothing. So whoever asks for too much, or reads no reply, delays only
themselves.
"""

import asyncio
import contextlib
import functools
from collections import defaultdict

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from genserver.db.models import Person
from genserver.http.limits import MAX_REPLIES_AT_ONCE

_SLOTS = "genserver.slots"
_PIECE_BYTES = 262_144


async def acquire_slot(request: Request, person: Person) -> None:
    """It lasts until the reply has left."""
    slots, held = request.scope[_SLOTS]
    await held.enter_async_context(slots[person.id])


class ConcurrencyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._slots: dict[int, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(MAX_REPLIES_AT_ONCE)
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with contextlib.AsyncExitStack() as held:
            scope[_SLOTS] = self._slots, held
            await self.app(scope, receive, functools.partial(_send_in_pieces, send))


async def _send_in_pieces(send: Send, message: Message) -> None:
    """uvicorn copies what the socket cannot take yet, and waits for that to drain only before its
    next write. In one piece, a reply would be held twice, and would outlast its slot."""
    body = message.get("body", b"")
    if len(body) <= _PIECE_BYTES:
        await send(message)
        return
    for start in range(0, len(body), _PIECE_BYTES):
        await send({**message, "body": body[start : start + _PIECE_BYTES], "more_body": True})
    await send({**message, "body": b""})
