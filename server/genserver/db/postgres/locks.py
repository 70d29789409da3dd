"""Chores that one process does for all, and that another takes up when it is gone."""

import asyncio
import contextlib
import zlib
from collections.abc import Callable, Coroutine
from typing import Any, NoReturn

import psycopg

_LOOK_EVERY_SECONDS = 1
# PostgreSQL ends the session of a process that has frozen, and with it the lock.
_LET_GO = "SET idle_session_timeout = '20s'"

Chore = Callable[[], Coroutine[Any, Any, object]]


async def while_chosen(
    parameters: dict[str, Any], name: str, chore: Chore, is_fit: Callable[[], bool] = lambda: True
) -> NoReturn:
    """Two may overlap for a moment, so the chore must be harmless to do twice."""
    lock = [zlib.crc32(name.encode())]
    while True:
        with contextlib.suppress(psycopg.Error):  # The health check tells of an outage.
            connecting = psycopg.AsyncConnection.connect(**parameters, autocommit=True)
            async with await connecting as connection:
                await connection.execute(_LET_GO)
                while is_fit() and not await _takes(connection, lock):
                    await asyncio.sleep(_LOOK_EVERY_SECONDS)
                if is_fit():
                    await _do(chore, connection, is_fit)
        await asyncio.sleep(_LOOK_EVERY_SECONDS)


async def _takes(connection: psycopg.AsyncConnection[Any], lock: list[int]) -> bool:
    cursor = await connection.execute("SELECT pg_try_advisory_lock(%s)", lock)
    return await cursor.fetchone() == (True,)


async def _do(
    chore: Chore, connection: psycopg.AsyncConnection[Any], is_fit: Callable[[], bool]
) -> None:
    task = asyncio.create_task(chore())
    try:
        while is_fit() and not task.done():
            await connection.execute("SELECT")
            await asyncio.sleep(_LOOK_EVERY_SECONDS)
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
