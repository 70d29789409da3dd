"""Restoring a backup. It is unpacked and checked aside, and the database appears last."""

import contextlib
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from sqlalchemy import Connection

from gengrader.core.text import Text, quoted
from genserver.core.errors import invalid
from genserver.core.settings import Settings
from genserver.db.backup_file import COURSE, fsync_path, move_durably
from genserver.db.connect import connect_to_postgres
from genserver.db.data_folder import FILE_NAME, TEMP_FOLDER, UNFINISHED_RESTORE, free_bytes
from genserver.db.folder_locks import lock_exclusively
from genserver.db.migrate import revision_of_file
from genserver.db.postgres.sqlite_copy import sqlite_file
from genserver.db.saved_settings import save_setting
from genserver.db.sqlite import SqliteDatabase
from genserver.features import audit

_NOT_EMPTY = Text(
    "{folder} is not empty: it holds {name}. A restore overwrites nothing. Give it a new or empty "
    "folder with --data; in a container, a new volume.",
    "{folder} 폴더가 비어 있지 않습니다({name}). 복원은 아무것도 덮어쓰지 않습니다. --data로 새 "
    "폴더나 빈 폴더를 지정하세요. 컨테이너에서는 새 볼륨을 쓰세요.",
)
_NOT_A_BACKUP = Text(
    "This is not a whole backup from `genserver backup` ({why}). Nothing was restored.",
    "`genserver backup`으로 만든 온전한 백업이 아닙니다({why}). 아무것도 복원하지 않았습니다.",
)
_NO_ROOM = Text(
    "The backup unpacks to {needed} MB, and {folder} has {free} MB free. Nothing was restored.",
    "백업을 풀면 {needed} MB인데 {folder}에는 {free} MB만 남아 있습니다. 아무것도 복원하지 않았습니다.",
)
_NO_DATABASE = Text("it holds no course database", "강의 데이터베이스가 들어 있지 않음")


def restore_course(backup: IO[bytes], settings: Settings) -> Path | None:
    """Returns where the instructor's own course folder now is, if the backup had one."""
    if not settings.database_url:
        return restore_backup(backup, settings.data)
    with contextlib.closing(connect_to_postgres(settings)) as postgres:
        return restore_backup(backup, settings.data, postgres.copy_from)


def restore_backup(
    backup: IO[bytes], data: Path, load: Callable[[Connection], object] | None = None
) -> Path | None:
    """`load` takes the unpacked database somewhere else than into the data folder."""
    with lock_exclusively(data), _scratch_in_empty(data) as unpacked:
        try:
            _unpack(backup, unpacked)
            _check(unpacked / FILE_NAME)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, sqlite3.Error) as error:
            raise invalid(_NOT_A_BACKUP.format(why=quoted(str(error)))) from None
        course = data.resolve() / COURSE if (unpacked / COURSE).is_dir() else None
        with contextlib.closing(SqliteDatabase(unpacked)) as database:
            if course:
                save_setting(database, "course_folder", COURSE)
            with database.writing() as session:
                audit.record(session, None, "restore")
        if load:  # It may refuse, and then the folder must stay empty.
            with sqlite_file(unpacked / FILE_NAME) as sqlite:
                load(sqlite)
        if course:
            for path in (unpacked / COURSE).rglob("*"):
                fsync_path(path)
            move_durably(unpacked / COURSE, course)
        if not load:
            (unpacked / FILE_NAME).chmod(0o600)
            move_durably(unpacked / FILE_NAME, data / FILE_NAME)
    return course


@contextlib.contextmanager
def _scratch_in_empty(data: Path) -> Iterator[Path]:
    with contextlib.suppress(OSError):
        (data / TEMP_FOLDER).rmdir()  # A server that could not start leaves it, empty.
    for entry in sorted(data.iterdir()):
        if entry.name.startswith(UNFINISHED_RESTORE):
            shutil.rmtree(entry)
        elif entry.name != "lost+found":  # A new disk has it.
            raise invalid(_NOT_EMPTY.format(folder=data, name=entry.name))
    with contextlib.suppress(PermissionError):  # A mounted volume may be another user's.
        data.chmod(0o700)
    with tempfile.TemporaryDirectory(prefix=UNFINISHED_RESTORE, dir=data) as scratch:
        yield Path(scratch)


def _unpack(backup: IO[bytes], folder: Path) -> None:
    with tempfile.TemporaryFile(dir=folder) as spool:
        if not backup.seekable():  # A zip is read from its end, which a pipe does not allow.
            shutil.copyfileobj(backup, spool)
            backup = spool
        with zipfile.ZipFile(backup) as archive:
            if FILE_NAME not in archive.namelist():
                raise invalid(_NOT_A_BACKUP.format(why=_NO_DATABASE))
            ours = [
                member
                for member in archive.infolist()
                if member.filename == FILE_NAME or member.filename.startswith(f"{COURSE}/")
            ]
            needed, free = sum(member.file_size for member in ours), free_bytes(folder)
            if needed > free:
                sizes = {"needed": needed // 1_000_000 + 1, "free": free // 1_000_000}
                raise invalid(_NO_ROOM.format(folder=folder.parent, **sizes))
            # zipfile checks each CRC, drops `..` from names and makes no links.
            archive.extractall(folder, ours)


def _check(file: Path) -> None:
    if revision_of_file(file) is None:
        raise invalid(_NOT_A_BACKUP.format(why=_NO_DATABASE))
    with contextlib.closing(sqlite3.connect(file)) as connection:
        if (verdict := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(verdict)
