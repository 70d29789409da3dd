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
from genserver.ops.next_term import Shift, temporary_next_term

_CHUNK_BYTES = 256 * 1024


def backup_download(server: Server, person: Person) -> StreamingResponse:
    """Made whole before its first byte is sent, so a failure is an error and not a short file.

    It blocks, so call it from a plain `def` route.
    """
    backup = temporary_backup(server.database, person)
    return _download(backup, f"gencourse-{now():%Y%m%dT%H%M%S}Z.zip")


def next_term_download(server: Server, person: Person, shift: Shift) -> StreamingResponse:
    return _download(temporary_next_term(server.database, person, shift), "gencourse-next-term.zip")


def _download(backup: IO[bytes], name: str) -> StreamingResponse:
    headers = download_headers(name)
    headers["Content-Length"] = str(backup.tell())
    return StreamingResponse(_chunks(backup), media_type="application/zip", headers=headers)


def _chunks(backup: IO[bytes]) -> Iterator[bytes]:
    with backup:
        backup.seek(0)
        yield from iter(functools.partial(backup.read, _CHUNK_BYTES), b"")
