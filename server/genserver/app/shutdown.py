"""Stopping a server or a worker."""

import asyncio
import signal
import sys
from collections.abc import Collection
from typing import Any

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_CLEAN_UP_SECONDS = 3


def exit_cleanly_on_signal() -> None:
    """uvicorn raises the signal again after its own stop, and this lets our clean-up run too."""
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: sys.exit(0))


async def cancel_tasks(
    tasks: Collection[asyncio.Task[Any]], spared: Collection[asyncio.Task[Any]]
) -> None:
    """A library can swallow a cancellation, and a task group cancels its children only once. So
    after a pause, every task that is not spared is cancelled again."""
    unfinished = set(tasks)
    while unfinished:
        for task in unfinished:
            task.cancel()
        _, left = await asyncio.wait(tasks, timeout=_CLEAN_UP_SECONDS)
        unfinished = asyncio.all_tasks() - {*spared} if left else set()
