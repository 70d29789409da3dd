"""A backup: one zip of the database at one moment, and of the instructor's own course folder."""

import contextlib
import logging
import os
import sqlite3
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from gengrader.core.text import Text
from genserver.core.errors import AppError
from genserver.db.data_folder import BACKUPS, FILE_NAME, MOVED_NAME, TEMP_FOLDER, free_bytes
from genserver.db.database import Database
from genserver.db.temp_folders import temp_folder_beside

COURSE = "course"

# Left for submissions: a backup must never be what fills the disk.
_RESERVE_BYTES = 50_000_000

_NO_ROOM = Text(
    "A backup needs {needed} MB free in {folder}, which has {free} MB. Free some space there.",
    "백업하려면 {folder}에 {needed} MB가 필요하지만 {free} MB만 남아 있습니다. 공간을 확보하세요.",
)
_DAMAGED = Text(
    "The database is damaged, so no backup was made of it ({why}). Keep the earlier backups, and "
    "run `genserver doctor`.",
    "데이터베이스가 손상되어 백업하지 않았습니다({why}). 이전 백업을 보관하고 `genserver doctor`를 "
    "실행하세요.",
)

log = logging.getLogger(__name__)


def save_backup(database: Database, target: Path) -> None:
    """`target` is whole and on disk when this returns, and otherwise stays as it was."""
    with temp_folder_beside(target, database.folder) as scratch:
        unfinished = scratch / "backup.zip"
        unfinished.touch(mode=0o600)
        with unfinished.open("wb") as stream:
            write_backup(database, stream, scratch)
        move_durably(unfinished, target)


def write_backup(database: Database, stream: IO[bytes], scratch: Path) -> None:
    """`scratch` is a private folder, for the copy of the database."""
    _require_room(scratch, 2 * database.size() + _RESERVE_BYTES)
    database.copy_to(scratch / FILE_NAME)
    recorded = _check_copy(scratch / FILE_NAME)
    course = database.folder.resolve() / recorded if recorded else None
    with zipfile.ZipFile(
        stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        if course and not course.is_dir():
            log.warning("the course folder %s is gone, so the backup lacks it", course)
        elif course:
            for file in course_files(course, database.folder.resolve()):
                if is_readable(file):
                    archive.write(file, COURSE / file.relative_to(course))
                else:  # The students' work matters more, so the backup goes on.
                    log.warning("%s cannot be read, so the backup lacks it", file)
        # Last, because an error closes the zip as it stands, and that must not pass for a backup.
        archive.write(scratch / FILE_NAME, FILE_NAME)


def is_readable(path: Path) -> bool:
    return os.access(path, os.R_OK | (os.X_OK if path.is_dir() else 0))


def move_durably(source: Path, target: Path) -> None:
    fsync_path(source)
    source.replace(target)
    fsync_path(target.parent)


def fsync_path(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _require_room(scratch: Path, needed: int) -> None:
    if (free := free_bytes(scratch)) < needed:
        sizes = {"needed": needed // 1_000_000 + 1, "free": free // 1_000_000}
        raise AppError(409, "backup_failed", _NO_ROOM.format(folder=scratch.parent, **sizes))


def _check_copy(copy: Path) -> Path | None:
    """Returns the course folder that the copy names."""
    with contextlib.closing(sqlite3.connect(copy)) as target:
        # A damaged copy must not push a sound backup out.
        if (verdict := target.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise AppError(409, "backup_failed", _DAMAGED.format(why=verdict))
        row = target.execute("SELECT value FROM remembered WHERE key = 'course_folder'").fetchone()
    return Path(row[0]) if row else None


def course_files(course: Path, data: Path) -> Iterator[Path]:
    """Without hidden files, such as `.git` and `.env`, and without the server's own.

    A file or folder that cannot be read is given too, for the caller to report.
    """
    # Closing a file that SQLite has open would also drop this process's locks on it.
    own = {data / f"{FILE_NAME}{ending}" for ending in ("", "-wal", "-shm")}
    own |= {data / BACKUPS, data / TEMP_FOLDER, data / MOVED_NAME}

    def files_in(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
        for path in sorted(folder.iterdir()):
            real = Path(os.path.realpath(path))
            if path.name.startswith(".") or path.name == "__pycache__" or real in own | above:
                continue
            if path.exists() and not is_readable(path):
                yield path
            elif path.is_dir():
                yield from files_in(path, above | {real})
            elif path.is_file() and not is_backup(path):  # Or each would hold all earlier ones.
                yield path

    return files_in(course, frozenset([course.resolve()]))


def is_backup(file: Path) -> bool:
    with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
        return FILE_NAME in archive.namelist()
    return False
