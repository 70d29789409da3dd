"""Bringing a database up to this version. Each migration's file name starts with its number."""

import contextlib
import sqlite3
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from gengrader.core.text import Text
from genserver.core.errors import AppError
from genserver.db.backup_file import save_backup
from genserver.db.database import Database

MIGRATIONS = Path(__file__).with_name("migrations")

_NEWER = Text(
    "This database was written by a newer version of genserver. Upgrade genserver to open it.",
    "더 새로운 버전의 genserver가 만든 데이터베이스입니다. genserver를 업그레이드한 뒤 여세요.",
)


def revision_of_file(file: Path) -> str | None:
    """The database's revision, if it has one yet. One from a newer version is refused untouched."""
    # Closing a writable connection folds a left-over journal into the file. Where there is none,
    # a read-only connection would leave one behind.
    mode = "ro" if file.with_name(f"{file.name}-wal").exists() else "rw"
    address = f"{file.resolve().as_uri()}?mode={mode}"
    with contextlib.closing(sqlite3.connect(address, uri=True, timeout=10)) as connection:
        if not connection.execute("PRAGMA table_info(alembic_version)").fetchall():
            return None
        (stored,) = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()
    return _known(stored)


def revision_in(connection: Connection) -> str | None:
    """As `revision_of_file`, for a database that is open."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    return _known(connection.scalar(text("SELECT max(version_num) FROM alembic_version")))


def _known(stored: object) -> str:
    if stored not in _revisions():
        raise AppError(500, "newer_database", _NEWER)
    return str(stored)


def is_current(revision: str | None) -> bool:
    return revision == _revisions()[-1]


def _revisions() -> list[str]:
    """Answered without Alembic, which is slow to import and stays in memory."""
    return sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/*.py"))


def upgrade(database: Database, connection: Connection, backups: Path) -> None:
    """Call it in a write. A database that holds an older revision is backed up first."""
    revision = revision_in(connection)  # Under the lock: another process may have been first.
    if revision and not is_current(revision):
        backups.mkdir(mode=0o700, parents=True, exist_ok=True)
        save_backup(database, backups / f"before-upgrade-{revision}.zip")
    migrate(connection)


def migrate(connection: Connection, revision: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)
