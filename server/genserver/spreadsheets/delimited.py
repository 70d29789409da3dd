"""Text with a separator: CSV and its relatives."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from gengrader.core.text import Text
from genserver.core.errors import invalid
from genserver.spreadsheets.records import (
    ROWS_BEFORE_HEADER,
    TABLE_TOO_LARGE,
    Record,
    Table,
    line_error,
)
from genserver.spreadsheets.workbook_process import MAX_CELLS

_SEPARATORS = ",;\t|"
_LINES_IN_A_HEADER = 10
_MAX_LINES = 500_000
_TOO_LONG = Text(
    "The file is over the limit of {limit:,} lines.", "파일의 줄 수가 제한({limit:,}줄)을 넘습니다."
).format(limit=_MAX_LINES)
_BAD_QUOTES = Text(
    'a quote is not closed. Close it, or remove the stray `"`.',
    '닫히지 않은 따옴표가 있습니다. 따옴표를 닫거나 불필요한 `"`를 지우세요.',
)
_HUGE_CELL = Text(
    "a cell is over {limit} characters. Look for a quote that is not closed.",
    "{limit}자를 넘는 칸이 있습니다. 닫히지 않은 따옴표가 있는지 확인하세요.",
)


def read_delimited(text: str) -> list[Table]:
    """The file as each separator splits it. The header decides which reading is right."""
    if text.count("\n") > _MAX_LINES:
        raise invalid(_TOO_LONG)
    lines = io.StringIO(text).readlines()
    filled = (index for index, line in enumerate(lines) if line.strip(f'{_SEPARATORS}" \n'))
    starts = list(islice(filled, ROWS_BEFORE_HEADER))
    return [
        Table(
            list(_header_candidates(lines, starts, mark)),
            partial(_read_records, lines, mark),
            separator=mark,
        )
        for mark in _SEPARATORS
    ]


def _header_candidates(lines: list[str], starts: list[int], separator: str) -> Iterator[Record]:
    # Each line is tried afresh, so that a stray quote in a title cannot swallow the header.
    for start in starts:
        few = [line[:10_000] for line in lines[start : start + _LINES_IN_A_HEADER]]
        with suppress(csv.Error):
            cells = next(csv.reader(few, delimiter=separator, skipinitialspace=True))
            yield Record(start + 1, cells)


def _read_records(lines: list[str], separator: str, first: int) -> Iterator[Record]:
    # The added line gives a quote that opens on the last line something to swallow.
    body = [*lines[first - 1 :], "\n"]
    # Counted first: one line of short cells takes thirty times its size once it is split.
    blank = f'{separator}" \n'
    if sum(line.count(separator) for line in body if line.strip(blank)) > MAX_CELLS:
        raise invalid(TABLE_TOO_LARGE)
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            if reader.line_num > done + 1 and not _has_closed_quotes(
                body[done : reader.line_num], separator
            ):
                raise line_error(first + done, _BAD_QUOTES)
            if any(cell.strip() for cell in cells):
                yield Record(first + done, cells)
            done = reader.line_num
    except csv.Error:
        raise line_error(first + done, _HUGE_CELL.format(limit=csv.field_size_limit())) from None


def _has_closed_quotes(lines: list[str], separator: str) -> bool:
    """Whether a cell runs over several lines by design, and not by eating the next students."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True
