"""What a child that opens a file is asked, what it may answer, and its limits.

It sends `READY` and reads a pickled task and file. Then it sends a `LENGTH`, that much JSON, and
for a picture three bytes a pixel.
"""

import struct
from typing import Literal

Task = Literal["figure", "pdf", "document", "workbook"]
Fault = Literal["damaged", "memory", "time", "pixels", "scans", "pages", "unpacked", "cells"]

READY = b"!"
LENGTH = struct.Struct("I")

SECONDS = 5  # Of CPU time, for one file.
MAX_MEGAPIXELS = 40
MAX_SIDE = 65_535  # As for JPEG. Pillow spends memory on each row, however short.
MAX_SCANS = 100  # Each is a pass over the whole picture, and can be written in a few bytes.
MAX_PAGES = 10
MAX_UNPACKED_MB = 50
MAX_SHEETS = 100
MAX_WORKBOOK_CELLS = 50_000

# What comes back is cut or shrunk to these.
SHOWN_SIDE = 1600  # Of each page.
MAX_CHARACTERS = 100_000
MAX_JSON_BYTES = 3_000_000


class DocumentError(Exception):
    """The file is at fault."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf\0\t\n\r ").startswith(b"%PDF-")


def is_zip(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")
