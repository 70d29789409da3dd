"""The zip that a workbook or document is."""

import io
from zipfile import ZipFile

from gengrader.sandbox.documents.protocol import MAX_UNPACKED_MB, DocumentError


def opened(data: bytes) -> ZipFile:
    archive = ZipFile(io.BytesIO(data))
    # zipfile reads no more than a part declares. Other readers meet the limit on memory.
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MB * 1_000_000:
        raise DocumentError("unpacked")
    return archive
