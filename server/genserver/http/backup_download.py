"""A backup as a download, for the API and the pages alike."""

import functools
from collections.abc import Iterator
from typing import IO

from fastapi.responses import StreamingResponse

from genserver.core.clock import now
from genserver.db.models import Person
from genserver.features.context import Server
from genserver.http.downloads import download_headers
from genserver.ops.backup import temporary_backup

_CHUNK_BYTES = 256 * 1024


def backup_download(server: Server, person: Person) -> StreamingResponse:
    """Made whole before its first byte is sent, so a failure is an error and not a short file.

    It blocks, so call it from a plain `def` route.
    """
    backup = temporary_backup(server.database, person)
    headers = download_headers(f"gencourse-{now():%Y%m%dT%H%M%S}Z.zip")
    headers["Content-Length"] = str(backup.tell())
    return StreamingResponse(_chunks(backup), media_type="application/zip", headers=headers)


def _chunks(backup: IO[bytes]) -> Iterator[bytes]:
    with backup:
        backup.seek(0)
        yield from iter(functools.partial(backup.read, _CHUNK_BYTES), b"")
