"""Choosing between the SQLite file and PostgreSQL, so that a course never lives in both."""

import importlib.util
from typing import TYPE_CHECKING

from gengrader.core.text import Text
from genserver.core.errors import invalid
from genserver.core.settings import Settings
from genserver.db.data_folder import FILE_NAME, MOVED_NAME
from genserver.db.database import Database
from genserver.db.folder_locks import lock_for_use
from genserver.db.sqlite import SqliteDatabase

if TYPE_CHECKING:
    from genserver.db.postgres.database import PostgresDatabase

_NO_URL = Text(
    "This command needs PostgreSQL. Set GENSERVER_DATABASE_URL.",
    "이 명령에는 PostgreSQL이 필요합니다. GENSERVER_DATABASE_URL을 설정하세요.",
)
_NO_EXTRA = Text(
    "GENSERVER_DATABASE_URL is set, but the PostgreSQL packages are missing. In gencourse's folder, "
    "run `pip install '.[postgres]'`.",
    "GENSERVER_DATABASE_URL이 설정되어 있지만 PostgreSQL용 패키지가 없습니다. gencourse 폴더에서 "
    "`pip install '.[postgres]'`를 실행하세요.",
)
_NOT_MOVED = Text(
    "GENSERVER_DATABASE_URL is set, but {folder} holds a course in SQLite. Take it along with "
    "`genserver move-to-postgres`, or give another folder with --data.",
    "GENSERVER_DATABASE_URL이 설정되어 있지만 {folder}에 SQLite 강의가 있습니다. `genserver "
    "move-to-postgres`로 옮기거나 --data로 다른 폴더를 지정하세요.",
)
_MOVED = Text(
    "The course in {folder} has moved to PostgreSQL. Set GENSERVER_DATABASE_URL.",
    "{folder}의 강의는 PostgreSQL로 옮겨졌습니다. GENSERVER_DATABASE_URL을 설정하세요.",
)


def connect(settings: Settings) -> Database:
    with lock_for_use(settings.data):
        database = _open(settings)
        # From here on the open connection keeps a move away, and the file keeps a restore away.
        with database.reading() as session:
            session.connection()
    return database


def _open(settings: Settings) -> Database:
    has_file = (settings.data / FILE_NAME).exists()
    if settings.database_url:
        if has_file:
            raise invalid(_NOT_MOVED.format(folder=settings.data))
        return connect_to_postgres(settings)
    if not has_file and (settings.data / MOVED_NAME).exists():
        raise invalid(_MOVED.format(folder=settings.data))
    return SqliteDatabase(settings.data)


def connect_to_postgres(settings: Settings) -> "PostgresDatabase":
    url = require_url(settings)
    if not all(map(importlib.util.find_spec, ("psycopg", "psycopg_pool", "procrastinate"))):
        raise invalid(_NO_EXTRA)
    from genserver.db.postgres.database import PostgresDatabase

    return PostgresDatabase(settings.data, url, settings.backup_folder)


def require_url(settings: Settings) -> str:
    if not settings.database_url:
        raise invalid(_NO_URL)
    return settings.database_url.get_secret_value()
