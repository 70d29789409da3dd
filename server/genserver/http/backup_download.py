"""A backup as a download, for the API and the pages alike."""

import contextlib
import functools
import tempfile
import threading
from collections.abc import Iterator
from typing import IO

from fastapi.responses import StreamingResponse

from gengrader.text import Text
from genserver.core.clock import now
from genserver.core.errors import too_often
from genserver.db.backup_file import write_backup
from genserver.db.models import Person
from genserver.db.temp_folders import scratch_in
from genserver.features import audit
from genserver.features.context import Server
from genserver.features.permissions import require_instructor
from genserver.http.downloads import download_headers

_CHUNK_BYTES = 256 * 1024
_one_at_a_time = threading.Lock()  # Each has checked for room as if it were alone.


def backup_download(server: Server, person: Person) -> StreamingResponse:
    """Made whole before its first byte is sent, so a failure is an error and not a short file.

    It blocks, so call it from a plain `def` route.
    """
    require_instructor(person)
    with contextlib.ExitStack() as unless_sent:
        # Nameless, so that it is gone however the download ends.
        backup = unless_sent.enter_context(tempfile.TemporaryFile())
        _write(server, backup)
        with server.database.writing() as session:
            audit.record(session, person, "backup")
        unless_sent.pop_all()
    headers = download_headers(f"gencourse-{now():%Y%m%dT%H%M%S}Z.zip")
    headers["Content-Length"] = str(backup.tell())
    return StreamingResponse(_chunks(backup), media_type="application/zip", headers=headers)


def _write(server: Server, backup: IO[bytes]) -> None:
    if not _one_at_a_time.acquire(blocking=False):
        raise too_often(10, Text("one backup at a time", "한 번에 백업 하나"))
    try:
        with scratch_in(server.database.folder) as scratch:
            write_backup(server.database, backup, scratch)
    finally:
        _one_at_a_time.release()


def _chunks(backup: IO[bytes]) -> Iterator[bytes]:
    with backup:
        backup.seek(0)
        yield from iter(functools.partial(backup.read, _CHUNK_BYTES), b"")
