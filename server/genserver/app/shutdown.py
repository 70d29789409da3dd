"""Ending the background tasks of a server or a worker."""

import asyncio
from collections.abc import Collection
from typing import Any

_TIDYING_SECONDS = 3


async def stop(tasks: Collection[asyncio.Task[Any]], spared: Collection[asyncio.Task[Any]]) -> None:
    """A library can swallow a cancellation, and a task group cancels its children only once. So
    after a pause, every task that is not spared is cancelled again."""
    unfinished = set(tasks)
    while unfinished:
        for task in unfinished:
            task.cancel()
        _, left = await asyncio.wait(tasks, timeout=_TIDYING_SECONDS)
        unfinished = asyncio.all_tasks() - {*spared} if left else set()
