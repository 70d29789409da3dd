"""Any file as tables. Its content decides how it is read: an `.xls` is often text or HTML."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from gengrader.core.decoding import decode
from gengrader.core.text import Text
from genserver.core.errors import invalid
from genserver.spreadsheets import workbook_process
from genserver.spreadsheets.delimited import read_delimited
from genserver.spreadsheets.records import ROWS_BEFORE_HEADER, Record, Table

MAX_BYTES = 20_000_000
_TIMEOUT_SECONDS = 20

_TOO_LARGE = Text("The file is over the limit of 20 MB.", "파일이 크기 제한(20 MB)을 넘습니다.")
_UNREADABLE = Text(
    "This workbook cannot be read: it is damaged, has a password, or is another kind of file. "
    "Export it again, or save it as CSV.",
    "통합 문서를 읽을 수 없습니다. 손상되었거나, 암호가 걸려 있거나, 다른 종류의 파일입니다. "
    "다시 내보내거나 CSV로 저장하세요.",
)
_EXPANDS = Text(
    "This workbook expands beyond a limit: {cells:,} cells (empty ones between others count), "
    "{unpacked} MB unpacked, {memory} MB of memory or {seconds} seconds. "
    "Delete stray cells far from the table, or copy the table into a new file.",
    "통합 문서가 제한을 넘습니다: 칸 {cells:,}개(사이의 빈칸 포함), 압축 해제 후 {unpacked} MB, "
    "메모리 {memory} MB, {seconds}초. 표에서 멀리 떨어진 칸을 지우거나 표만 새 파일에 복사하세요.",
).format(
    cells=workbook_process.MAX_CELLS,
    unpacked=workbook_process.MAX_UNPACKED_MB,
    memory=workbook_process.MEMORY_MB,
    seconds=_TIMEOUT_SECONDS,
)


def read_tables(data: bytes) -> list[Table]:
    if len(data) > MAX_BYTES:
        raise invalid(_TOO_LARGE)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _read_in_subprocess("workbook", data)
    text = decode(data)
    if text.lstrip().startswith("<") and re.search(r"<table\b", text, re.IGNORECASE):
        return _read_in_subprocess("markup", text.encode(errors="replace"))
    return read_delimited(text)


def _read_in_subprocess(kind: str, data: bytes) -> list[Table]:
    # When calamine cannot allocate a sheet it aborts the process, which must not be the server.
    command = [sys.executable, "-P", "-m", workbook_process.__name__, kind]
    try:
        child = subprocess.run(command, input=data, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise invalid(_EXPANDS) from None
    if child.returncode == workbook_process.UNREADABLE:
        raise invalid(_UNREADABLE)
    if child.returncode == workbook_process.TOO_LARGE or child.returncode < 0:
        raise invalid(_EXPANDS)
    if child.returncode:  # Our fault, and not the file's.
        raise RuntimeError(child.stderr.decode(errors="replace"))
    return [_table(sheet) for sheet in json.loads(child.stdout)]


def _table(sheet: workbook_process.Sheet) -> Table:
    records = [Record(line, cells) for line, cells in sheet["rows"]]
    return Table(
        records[:ROWS_BEFORE_HEADER],
        partial(_starting_at, records),
        sheet_name=sheet["name"],
        bare_numbers=sheet["bare_numbers"],
    )


def _starting_at(records: list[Record], line: int) -> Iterator[Record]:
    return (record for record in records if record.line >= line)
