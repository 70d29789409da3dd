"""Opening the database, and reading from or writing to it.

Queries on a submission's way are module-level constants with bound parameters: building a query
costs SQLAlchemy several times as much as running it.
"""

import contextlib
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Executable, create_engine, event
from sqlalchemy.exc import OperationalError
from sqlmodel import Session

from genserver.db.backup_file import save_backup
from genserver.db.data_folder import BACKUPS, FILE_NAME, database_bytes
from genserver.db.migrate import is_current, migrate, require_known

_BUSY_SECONDS = 10
_MOMENT_SECONDS = 0.05


class Database:
    is_shared = False  # Between machines.

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = folder / FILE_NAME
        if not path.exists():
            path.touch(mode=0o600)  # SQLite gives its journal files the same mode.
            with contextlib.suppress(PermissionError):  # A mounted volume may be another user's.
                folder.chmod(0o700)
        revision = require_known(path)
        url = URL.create("sqlite", database=str(path))
        # An error's text reaches the log, and its parameters may be someone's work or password hash.
        self._engine = create_engine(
            url, connect_args={"timeout": _BUSY_SECONDS}, hide_parameters=True
        )
        event.listen(self._engine, "connect", _configure)
        event.listen(self._engine, "begin", _begin)
        self._writer: Engine = self._engine.execution_options(writing=True)
        # SQLite makes a second writer sleep and poll; threads of one process can just take turns.
        self._turn = threading.Lock()
        if not is_current(revision):
            self._upgrade()

    def _upgrade(self) -> None:
        with self.writing() as session:
            connection = session.connection()
            # Asked again under the lock: another process may have been first.
            revision = require_known(self.folder / FILE_NAME)
            if revision and not is_current(revision):
                (self.folder / BACKUPS).mkdir(mode=0o700, exist_ok=True)
                save_backup(self, self.folder / BACKUPS / f"before-upgrade-{revision}.zip")
            migrate(connection)

    @contextlib.contextmanager
    def reading(self) -> Iterator[Session]:
        with Session(self._engine, expire_on_commit=False) as session:
            yield session

    @contextlib.contextmanager
    def writing(self) -> Iterator[Session]:
        """Every write goes through here: alone from its first read, and durable on leaving."""
        # While another program holds the lock, those in line must not wait out each other's turns.
        if not self._turn.acquire(timeout=_BUSY_SECONDS):
            raise OperationalError(None, None, sqlite3.OperationalError("database is locked"))
        try:
            with Session(self._writer, expire_on_commit=False) as session, session.begin():
                yield session
        finally:
            self._turn.release()

    def enqueue(self, session: Session, submission_id: int, assignment: str) -> None:
        """Call it in the write that stores a submission. Here its row is all the queue needs."""

    def size(self) -> int:
        return database_bytes(self.folder)

    def copy_to(self, file: Path) -> None:
        """As a new SQLite file."""
        with (
            contextlib.closing(sqlite3.connect(self.folder / FILE_NAME)) as source,
            contextlib.closing(sqlite3.connect(file)) as target,
        ):
            # In one step, this is one read transaction: a single moment, and no writer waits.
            source.backup(target)

    def empty_journal(self) -> bool:
        """Whether it could be emptied now. Until then the files hold old copies of pages.

        It never waits for a long read, which needs those copies: writers would wait behind it.
        """
        file = self.folder / FILE_NAME
        with contextlib.closing(sqlite3.connect(file, timeout=_MOMENT_SECONDS)) as connection:
            # The copying is done beside the writers. Only the last step shuts them out.
            is_busy, pages, copied = connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
            if is_busy or copied < pages:
                return False
            is_busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            return not is_busy

    def close(self) -> None:
        self._engine.dispose()


def rows(
    session: Session, query: Executable, values: Mapping[str, Any] | None = None
) -> Iterable[Any]:
    """Plain tuples, one at a time: several times quicker than objects, and never all in memory."""
    return session.connection().execute(query, values)


def _configure(connection: sqlite3.Connection, record: object) -> None:
    connection.isolation_level = None  # The driver's own BEGIN comes too late; see `_begin`.
    # `secure_delete` leaves nothing of an erased person in the file's free pages.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    is_writing = connection.get_execution_options().get("writing")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_writing else "BEGIN")
