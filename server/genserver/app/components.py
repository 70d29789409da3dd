"""Building the parts that a server and a worker both have."""

from pathlib import Path

from gengrader.sandbox.protocol import Mode
from genserver.core.settings import Settings
from genserver.db.database import Database
from genserver.features.catalog import Catalog, checked_catalog, course_folders
from genserver.features.context import Server
from genserver.features.submissions.grading import Grader
from genserver.ops.course import course_folder
from genserver.ops.sandbox_mode import refuse_exposed
from genserver.workers.pool import Pool, default_size
from genserver.workers.postgres.node import Node, Role
from genserver.workers.queue import MemoryQueue, Queue
from genserver.workers.scheduler import Scheduler


def load_course(settings: Settings, database: Database, given: Path | None) -> Catalog:
    folders = course_folders(course_folder(database, given))
    refuse_exposed([settings.data, *folders])
    return checked_catalog(folders)


def build_server(
    settings: Settings, database: Database, catalog: Catalog, mode: Mode, role: Role
) -> Server:
    """Nothing runs yet."""
    working = {id: listing for id, listing in catalog.items() if not listing.fault}
    folders = [listing.folder for listing in working.values()]
    pool = Pool(
        settings.workers or default_size(), mode, folders, settings.preload and role != "web"
    )
    revisions = {id: listing.revision for id, listing in working.items()}
    queue = build_queue(database, pool, revisions, role)
    scheduler = Scheduler(queue, pool, Grader(database, pool, catalog).run)
    return Server(database, catalog, pool, scheduler, mode, settings)


def build_queue(database: Database, pool: Pool, revisions: dict[str, str], role: Role) -> Queue:
    if not database.is_shared:
        return MemoryQueue(database)
    from genserver.workers.postgres.queue import PostgresQueue  # It needs the optional extra.

    return PostgresQueue(database, Node(database, pool, revisions, role))
