"""The child process that turns a workbook into JSON. It is limited before it reads the file."""

import io
import json
import resource
import sys
import zipfile
from collections.abc import Iterable, Iterator
from typing import TypedDict

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from genserver.spreadsheets.html_tables import read_html_rows
from genserver.spreadsheets.number_formats import Widths, zero_padding_widths

MAX_CELLS = 2_000_000
MAX_UNPACKED_MB = 100
MEMORY_MB = 512
UNREADABLE, TOO_LARGE = 3, 4  # Exit statuses.
_MAX_SHEETS = 100
_LONGEST_CELL = 32_767  # Excel's own limit. The rest is dropped: no field may be nearly so long.


class Sheet(TypedDict):
    name: str
    rows: list[tuple[int, list[str]]]
    bare_numbers: list[int]


def main(kind: str) -> None:
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_MB * 2**20,) * 2)
    data = sys.stdin.buffer.read()
    try:
        sheets = [_read_html(data)] if kind == "markup" else list(_read_workbook(data))
        output = json.dumps(sheets, ensure_ascii=False).encode(errors="replace")
        _check_limit(MAX_UNPACKED_MB * 10**6, len(output))
    except MemoryError:
        sys.exit(TOO_LARGE)
    except BaseException as error:  # A panic in calamine is not an Exception.
        sys.exit(TOO_LARGE if "limit exceeded" in str(error) else UNREADABLE)
    sys.stdout.buffer.write(output)


def _check_limit(limit: int, size: int) -> None:
    if size > limit:
        raise MemoryError


def _read_html(data: bytes) -> Sheet:
    return Sheet(
        name="", rows=_number_rows(read_html_rows(data.decode(), MAX_CELLS)), bare_numbers=[]
    )


def _read_workbook(data: bytes) -> Iterator[Sheet]:
    formats = None
    if data.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        _check_limit(MAX_UNPACKED_MB * 10**6, sum(part.file_size for part in archive.infolist()))
        formats = zero_padding_widths(archive)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    cells = 0
    for about in workbook.sheets_metadata[:_MAX_SHEETS]:
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
            sheet = workbook.get_sheet_by_name(about.name)
            last_row, last_column = sheet.end or (0, 0)
            cells += (last_row + 1) * (last_column + 1)
            _check_limit(MAX_CELLS, cells)
            yield _read_sheet(sheet, None if formats is None else formats.get(about.name, {}))


def _read_sheet(sheet: CalamineSheet, widths: Widths | None) -> Sheet:
    rows, numeric = [], set()
    for row, values in enumerate(sheet.to_python(skip_empty_area=False)):
        rows.append([str(value) for value in values])
        for column, value in enumerate(values):
            if isinstance(value, int | float) and not isinstance(value, bool):
                numeric.add(column)
                # Past 15 digits this is `1.2E+15`: the digits are lost, and the id is refused.
                rows[row][column] = f"{value:.15G}".zfill((widths or {}).get((row, column), 0))
    # A section that is merged down several rows belongs to each of them.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
        for cells in rows[top + 1 : bottom + 1]:
            cells[column : column + 1] = rows[top][column : column + 1]
    bare_numbers = sorted(numeric) if widths is None else []
    return Sheet(name=sheet.name, rows=_number_rows(rows), bare_numbers=bare_numbers)


def _number_rows(rows: Iterable[list[str]]) -> list[tuple[int, list[str]]]:
    return [
        (line, [cell[:_LONGEST_CELL] for cell in cells])
        for line, cells in enumerate(rows, 1)
        if any(map(str.strip, cells))
    ]


if __name__ == "__main__":
    main(sys.argv[1])
