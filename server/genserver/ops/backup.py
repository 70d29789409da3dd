"""Taking a backup on request: to a file, to a stream, or for an instructor to download."""

import contextlib
import os
import tempfile
import threading
from pathlib import Path
from typing import IO

from gengrader.core.text import Text
from genserver.core.errors import invalid, rate_limited
from genserver.db.backup_file import is_backup, save_backup, write_backup
from genserver.db.database import Database
from genserver.db.models import Person
from genserver.db.temp_folders import temp_folder_in
from genserver.features import audit
from genserver.features.permissions import require_instructor

_NO_FOLDER = Text("There is no folder {folder}.", "{folder} 폴더가 없습니다.")
_NOT_WRITABLE = Text(
    "{file} cannot be written. Choose another folder; from a container, use `backup - > FILE`.",
    "{file}에 쓸 수 없습니다. 다른 폴더를 지정하세요. 컨테이너에서는 `backup - > 파일`을 쓰세요.",
)
_NOT_A_BACKUP = Text(
    "{file} exists and is not a backup, so it was left alone. Choose another name.",
    "{file} 파일이 이미 있고 백업 파일이 아니어서 덮어쓰지 않았습니다. 다른 이름을 지정하세요.",
)

_one_at_a_time = threading.Lock()  # Each has checked for room as if it were alone.


def back_up_to_file(database: Database, file: Path) -> None:
    """It replaces an earlier backup, and no other file."""
    if not file.parent.is_dir():
        raise invalid(_NO_FOLDER.format(folder=file.parent))
    if not os.access(file.parent, os.W_OK):
        raise invalid(_NOT_WRITABLE.format(file=file))
    # An empty one is what `mktemp` leaves.
    if file.exists() and not (file.is_file() and (not file.stat().st_size or is_backup(file))):
        raise invalid(_NOT_A_BACKUP.format(file=file))
    save_backup(database, file)


def back_up_to_stream(database: Database, stream: IO[bytes]) -> None:
    with temp_folder_in(database.folder) as scratch:
        write_backup(database, stream, scratch)


def temporary_backup(database: Database, actor: Person) -> IO[bytes]:
    """In a nameless file, so that it is gone however the download ends."""
    require_instructor(actor)
    if not _one_at_a_time.acquire(blocking=False):
        raise rate_limited(10, Text("one backup at a time", "한 번에 백업 하나"))
    with contextlib.ExitStack() as unless_returned:
        try:
            backup = unless_returned.enter_context(tempfile.TemporaryFile())
            back_up_to_stream(database, backup)
        finally:
            _one_at_a_time.release()
        with database.writing() as session:
            audit.record(session, actor, "backup")
        unless_returned.pop_all()
    return backup
