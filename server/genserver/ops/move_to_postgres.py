"""Moving a course from its data folder into PostgreSQL: all of it, or nothing."""

import contextlib
import sqlite3
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from gengrader.core.text import Text
from genserver.core.errors import conflict, invalid
from genserver.core.settings import Settings
from genserver.db.backup_file import move_durably
from genserver.db.connect import connect_to_postgres
from genserver.db.data_folder import FILE_NAME, MOVED_NAME
from genserver.db.folder_locks import lock_exclusively
from genserver.db.postgres.sqlite_copy import sqlite_file
from genserver.db.sqlite import SqliteDatabase

_NO_COURSE = Text(
    "{folder} holds no course in SQLite. Give the data folder with --data.",
    "{folder}에 SQLite 강의가 없습니다. --data로 데이터 폴더를 지정하세요.",
)
_IN_USE = Text(
    "The server, or another program, has {file} open. Stop it first. Nothing was moved.",
    "서버나 다른 프로그램이 {file} 파일을 열고 있습니다. 먼저 종료하세요. 아무것도 옮기지 않았습니다.",
)


def move_course(settings: Settings) -> dict[str, int]:
    """The file is kept under another name, so that no server goes on with it by mistake."""
    data, file = settings.data, settings.data / FILE_NAME
    with contextlib.closing(connect_to_postgres(settings)) as target, lock_exclusively(data):
        if not file.exists():
            raise invalid(_NO_COURSE.format(folder=data))
        SqliteDatabase(data).close()  # Brings it up to this version.
        with sqlite_file(file) as sqlite:
            _lock_file(sqlite, file)
            counts = target.copy_from(sqlite)
            move_durably(file, data / MOVED_NAME)
    return counts


def _lock_file(sqlite: Connection, file: Path) -> None:
    """Leaving WAL mode fails while anyone else has the file open, and leaves no journal beside it."""
    try:
        for statement in (
            "PRAGMA journal_mode=DELETE",
            "PRAGMA locking_mode=EXCLUSIVE",
            "BEGIN EXCLUSIVE",
            "COMMIT",
        ):
            sqlite.exec_driver_sql(statement).close()
    except OperationalError as error:
        if getattr(error.orig, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
            raise conflict(_IN_USE.format(file=file)) from None
        raise
