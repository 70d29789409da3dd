"""The people that a file lists, without the rows that only look like people."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from gengrader.core.text import Text
from genserver.core.errors import invalid
from genserver.spreadsheets.column_kinds import classify_headings, is_brightspace, is_canvas
from genserver.spreadsheets.header_detection import Header
from genserver.spreadsheets.records import MAX_COLUMNS, MAX_ROWS, TABLE_TOO_LARGE, Record, Table
from genserver.spreadsheets.workbook_process import MAX_CELLS

_TOTAL = re.compile(r"(?:total|합 ?계|총 ?계|소 ?계|총 ?인원|총원) ?:?", re.IGNORECASE)
_LABEL = re.compile(
    r"points possible|manual posting.*|muted|date|points|class average|total\b.*"
    r"|날짜|점수|합계.*|총계.*|총 ?인원.*|총 ?\d+ ?명",
    re.IGNORECASE,
)
_TEST_NAME = re.compile(r"student,? test|test,? student|학생,? 테스트|테스트,? 학생", re.IGNORECASE)
NAME_KINDS = ("name", "any_name", "student", "family_name", "given_name")

_TOO_MANY_CELLS = Text(
    "there are more cells than headings. Put quotes around text that holds the separator.",
    "머리글보다 칸이 많습니다. 구분 문자가 들어 있는 값은 따옴표로 감싸세요.",
)
_NOT_A_PERSON = Text("Left out, as not people: {rows}.", "사람이 아니어서 제외한 행: {rows}.")
_TEST_STUDENT = Text(
    "Left out, as the LMS's test student: {rows}.", "LMS의 테스트 학생이어서 제외한 행: {rows}."
)


@dataclass(frozen=True)
class PeopleSheet:
    table: Table
    header: Record  # With empty cells if the file has none.
    records: list[Record]

    @cached_property
    def headings(self) -> list[str]:
        return [self.header.text(column) for column in range(len(self.header.cells))]

    @cached_property
    def kinds(self) -> list[str | None]:
        return classify_headings(self.header.cells)

    @cached_property
    def from_canvas(self) -> bool:
        return is_canvas(self.headings)

    @cached_property
    def from_brightspace(self) -> bool:
        return is_brightspace(self.headings)

    def columns(self, *kinds: str) -> list[int]:
        return [column for column, kind in enumerate(self.kinds) if kind in kinds]

    def column(self, kind: str) -> int | None:
        return next(iter(self.columns(kind)), None)

    def id_in(self, record: Record, column: int | None) -> str:
        text = strip_text_formula(record.text(column)).removeprefix("'")
        return text.removeprefix("#") if self.from_brightspace else text


def strip_text_formula(text: str) -> str:
    """`="007"` is how people and programs keep a spreadsheet from touching a cell."""
    return text[2:-1] if len(text) > 2 and text.startswith('="') and text.endswith('"') else text


def read_people_sheet(header: Header) -> PeopleSheet:
    table = header.table
    records = table.starting_at(header.record.line if header.record else 1)
    # The row that was found may have been cut short, so it is read again.
    first = next(records, header.record) if header.record else None
    body = list(islice(records, MAX_ROWS + 1))
    first = first or Record(0, [""] * max((len(record.cells) for record in body), default=0))
    rows, columns = len(body), len(first.cells)
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise invalid(TABLE_TOO_LARGE)
    for record in body:
        if table.separator and "".join(record.cells[len(first.cells) :]).strip():
            raise table.fault(record.line, _TOO_MANY_CELLS)
    return PeopleSheet(table, first, body)


def classify_rows(
    sheet: PeopleSheet, assigned: Mapping[str, int]
) -> Iterator[tuple[Record, Text | None]]:
    """Each row but the header's repeats, with the reason if it is not a student."""
    keys = {*sheet.columns("id", "login", "email")}
    keys |= {assigned[field] for field in ("id", "email") if field in assigned}
    names = {*sheet.columns(*NAME_KINDS)}
    names |= {column for field, column in assigned.items() if field in NAME_KINDS}
    known = sorted(keys | names)
    headings = [sheet.headings[column].casefold() for column in known]
    number, login = sheet.column("id"), sheet.column("login")
    # The name of Canvas's test student follows the locale, but its login is the one hash.
    hashed = [row for row in sheet.records if re.fullmatch("[0-9a-f]{40}", row.raw(login))]
    for record in sheet.records:
        texts = {column: record.text(column) for column in known}
        if any(headings) and [text.casefold() for text in texts.values()] == headings:
            continue
        name = " ".join(filter(None, (texts[column] for column in known if column in names)))
        if not any(texts[column] for column in keys):
            if not (cells := record.filled()):
                continue
            is_label = _LABEL.fullmatch(name or cells[0]) or (names and not name)
            yield record, _NOT_A_PERSON if is_label else None
        elif not name and _TOTAL.fullmatch(record.filled()[0]):  # Its count may be under the ids.
            yield record, _NOT_A_PERSON
        elif sheet.from_canvas and not record.text(number):
            is_test = _TEST_NAME.fullmatch(name) or hashed == [record]
            yield record, _TEST_STUDENT if is_test else None
        else:
            yield record, _TEST_STUDENT if record.text(login).endswith("_previewuser") else None
