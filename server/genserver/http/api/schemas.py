"""The replies that several routes share."""

import base64
from typing import Any

from pydantic import BaseModel

from genserver.spreadsheets import lms_gradebook

FILE_REPLY: dict[int | str, dict[str, Any]] = {200: {"content": {"application/octet-stream": {}}}}
ZIP_REPLY: dict[int | str, dict[str, Any]] = {200: {"content": {"application/zip": {}}}}


class ErrorDetail(BaseModel):
    code: str
    message: str


class ErrorReply(BaseModel):
    error: ErrorDetail


class FilledExport(BaseModel):
    system: str
    ending: str
    content_base64: str
    unmatched: list[str]  # In the file, and not on the roster.
    absent: list[str]  # On the roster, and not in the file.
    notes: list[str]


def filled_export(filled: lms_gradebook.FilledGradebook, language: str) -> FilledExport:
    return FilledExport(
        system=filled.system,
        ending=filled.ending,
        content_base64=base64.b64encode(filled.content).decode(),
        unmatched=filled.unmatched,
        absent=filled.absent,
        notes=[note.pick(language) for note in filled.notes],
    )
