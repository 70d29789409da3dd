"""The queue that suits the database."""

from typing import TYPE_CHECKING

from genserver.db.database import Database
from genserver.features.catalog import Catalog
from genserver.workers.pool import Pool
from genserver.workers.scheduler import Queue

if TYPE_CHECKING:
    from genserver.workers.postgres.queue import Role


def queue_for(database: Database, pool: Pool, catalog: Catalog, role: "Role") -> Queue:
    if not database.is_shared:
        return Queue(database, pool, catalog)
    from genserver.db.postgres.database import PostgresDatabase
    from genserver.workers.postgres.queue import SharedQueue

    assert isinstance(database, PostgresDatabase)
    return SharedQueue(database, pool, catalog, role)
