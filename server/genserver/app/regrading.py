"""Regrading in a command's own processes, so that it needs no running server."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager

from genserver.core.errors import AppError
from genserver.core.settings import Settings
from genserver.db.database import Database
from genserver.db.saved_settings import load_course_folder
from genserver.features.catalog import course_folders
from genserver.features.publishing import previews
from genserver.features.regrades import regrades
from genserver.features.regrades.catch_up import catch_up, left_to_catch_up
from genserver.features.regrades.runner import run_regrade
from genserver.features.regrades.steps import Regrader
from genserver.ops.sandbox_mode import refuse_exposed, require_safe_mode
from genserver.workers.pool import Pool, default_size

# Is given the number of steps, and gives a function to call with each batch's size.
Progress = Callable[[int], AbstractContextManager[Callable[[int], object]]]


@contextlib.contextmanager
def finished_preview(
    settings: Settings, database: Database, id: int, progress: Progress, *, is_unsafe: bool
) -> Iterator[None]:
    """On leaving it is discarded, unless it was applied."""
    try:
        if not (view := previews.preview(database, id, "en")).ready:
            with progress(view.instances + view.submissions) as advance:
                run_in_own_pool(
                    settings, database, lambda it: run_regrade(it, id, advance), is_unsafe
                )
        yield
    finally:
        with contextlib.suppress(AppError):  # Once applied, there is nothing to discard.
            regrades.discard(database, id)


def finish_catching_up(settings: Settings, database: Database, *, is_unsafe: bool) -> None:
    if left_to_catch_up(database):
        run_in_own_pool(settings, database, catch_up, is_unsafe)


def run_in_own_pool(
    settings: Settings,
    database: Database,
    task: Callable[[Regrader], Awaitable[None]],
    is_unsafe: bool,
) -> None:
    async def run(pool: Pool) -> None:
        await pool.start()
        try:
            await task(Regrader(database, pool, asyncio.Semaphore(pool.size)))
        finally:
            pool.stop()

    refuse_exposed([settings.data, *course_folders(load_course_folder(database))])
    mode = "unsafe" if is_unsafe else require_safe_mode(settings)
    asyncio.run(run(Pool(settings.workers or default_size(), mode)))
