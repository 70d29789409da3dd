"""What every kind of file is read into: rows of text that know where they stood."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from gengrader.core.text import Text, quoted
from genserver.core.errors import AppError, invalid
from genserver.core.validation import normalize_text
from genserver.spreadsheets.workbook_process import MAX_CELLS

ROWS_BEFORE_HEADER = 30
MAX_ROWS = 100_000
MAX_COLUMNS = 16_384
_EXAMPLES = 10

TABLE_TOO_LARGE = Text(
    "The table is over a limit: {rows:,} rows, {columns:,} columns, or {cells:,} cells with the "
    "empty ones. Keep only the people and the columns that are needed.",
    "표가 제한을 넘습니다: {rows:,}행, {columns:,}열, 빈칸 포함 {cells:,}칸. 필요한 행과 열만 남기세요.",
).format(rows=MAX_ROWS, columns=MAX_COLUMNS, cells=MAX_CELLS)
_LINE = Text("Line {line}", "{line}번째 줄")
_ROW = Text("Row {line}", "{line}행")
_FAULT = Text(
    "{place}: {fault} Nothing was imported.", "{place}: {fault} 아무것도 가져오지 않았습니다."
)
_AND_MORE = Text("{some} and {count} more", "{some} 외 {count}건")


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    cells: list[str]

    def raw(self, column: int | None) -> str:
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""

    def text(self, column: int | None) -> str:
        return normalize_text(self.raw(column))

    def filled(self) -> list[str]:
        return [text for cell in self.cells if cell and (text := normalize_text(cell))]


@dataclass(frozen=True)
class Table:
    """One sheet of a workbook, or a text file as one separator splits it. No row is empty."""

    top: list[Record]  # The rows among which the header is looked for.
    starting_at: Callable[[int], Iterator[Record]]
    separator: str = ""
    sheet_name: str = ""
    bare_numbers: Sequence[int] = ()  # Columns with numbers whose cell format could not be read.

    def place(self, line: int) -> Text:
        return (_LINE if self.separator else _ROW).format(line=line)

    def fault(self, line: int, fault: Text) -> AppError:
        return invalid(_FAULT.format(place=self.place(line), fault=fault))


def line_error(line: int, fault: Text) -> AppError:
    return invalid(_FAULT.format(place=_LINE.format(line=line), fault=fault))


def format_list(values: Sequence[str], limit: int = _EXAMPLES) -> Text:
    """Values from a file, few and short enough for a message."""
    some = ", ".join(f"`{quoted(value, 80)}`" for value in values[:limit])
    if len(values) > limit:
        return _AND_MORE.format(some=some, count=len(values) - limit)
    return Text(some, some)
