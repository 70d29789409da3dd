"""Regrading in a command's own processes, with the assignment as it is on disk."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from genserver.core.errors import AppError
from genserver.core.settings import Settings
from genserver.db.database import Database
from genserver.features.catalog import Catalog, checked_catalog, course_folders, require_working
from genserver.features.regrades import regrades
from genserver.features.regrades.runner import run_regrade
from genserver.ops.course import course_folder
from genserver.ops.sandbox_mode import refuse_exposed, require_safe_mode
from genserver.workers.pool import Pool, default_size

# Is given the number of submissions, and gives a function to call with each batch's size.
Progress = Callable[[int], AbstractContextManager[Callable[[int], object]]]


@contextlib.contextmanager
def propose_regrade(
    settings: Settings, database: Database, assignment: str, progress: Progress, *, is_unsafe: bool
) -> Iterator[tuple[Catalog, int]]:
    """Gives the finished regrade's id. On leaving it is discarded, unless it was applied."""
    catalog = checked_catalog(course_folders(course_folder(database)))
    folder = require_working(catalog, assignment).folder
    refuse_exposed([settings.data, folder])
    mode = "unsafe" if is_unsafe else require_safe_mode(settings)
    id = regrades.start(database, catalog, assignment, by_command=True)

    async def grade(pool: Pool) -> None:
        await pool.start()
        try:
            with progress(regrades.preview(database, catalog, id).submissions) as advance:
                await run_regrade(
                    database, pool, catalog, id, asyncio.Semaphore(pool.size), advance
                )
        finally:
            pool.stop()

    try:
        asyncio.run(grade(Pool(settings.workers or default_size(), mode, [folder])))
        yield catalog, id
    finally:
        with contextlib.suppress(AppError):  # Once applied, there is nothing to discard.
            regrades.discard(database, id)
