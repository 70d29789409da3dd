"""Finding similar work in a command's own process, so that it needs no running server."""

import asyncio

from genserver.core.settings import Settings
from genserver.db.database import Database
from genserver.db.saved_settings import load_course_folder
from genserver.features.catalog import Catalog, course_folders, require_working
from genserver.features.reports.similar.comparing import Comparison, Pair
from genserver.features.reports.similar.views import SimilarPair, describe_pairs
from genserver.ops.sandbox_mode import refuse_exposed, require_safe_mode
from genserver.workers.pool import Pool


def find_similar(
    settings: Settings, database: Database, catalog: Catalog, assignment: str, *, is_unsafe: bool
) -> list[SimilarPair]:
    listing = require_working(catalog, assignment)

    async def compare(pool: Pool) -> list[Pair]:
        await pool.start()
        try:
            return await Comparison(database, pool, asyncio.Semaphore()).update(listing)
        finally:
            pool.stop()

    refuse_exposed([settings.data, *course_folders(load_course_folder(database))])
    pool = Pool(1, "unsafe" if is_unsafe else require_safe_mode(settings))
    return describe_pairs(database, assignment, asyncio.run(compare(pool)))
