"""What `serve` records, so that other commands need not be told again."""

from pathlib import Path
from typing import Literal

from genserver.storage.database import Database
from genserver.storage.models import Remembered

Key = Literal["course_folder", "address", "heartbeat", "lti_key", "unverifying_issuer"]


def recall(database: Database, key: Key) -> str | None:
    with database.reading() as session:
        row = session.get(Remembered, key)
        return row.value if row else None


def remember(database: Database, key: Key, value: str) -> None:
    with database.writing() as session:
        session.merge(Remembered(key=key, value=value))


def recall_course(database: Database) -> Path | None:
    recorded = recall(database, "course_folder")
    return database.folder.resolve() / recorded if recorded else None


def remember_course(database: Database, folder: Path) -> None:
    """One inside the data folder is stored relative to it, so that the two can move together."""
    data = database.folder.resolve()
    stored = folder.relative_to(data) if folder.is_relative_to(data) else folder
    remember(database, "course_folder", str(stored))
