"""Which row of an LMS's export is which of our students. Never by name."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from gengrader.core.text import Text, quoted
from genserver.core.errors import invalid
from genserver.spreadsheets.column_kinds import is_email
from genserver.spreadsheets.names import full_name, name_candidates
from genserver.spreadsheets.people_sheet import PeopleSheet, classify_rows
from genserver.spreadsheets.records import Record

_TWICE = Text(
    "{place}: the id `{id}` is on line {other} too, so it is not clear whose row is whose. "
    "Correct the id in the LMS, or delete one row.",
    "{place}: {other}번째 줄에도 같은 ID(`{id}`)가 있어 어느 쪽이 그 학생인지 알 수 없습니다. "
    "LMS에서 ID를 고치거나 한 행을 지우세요.",
)


@dataclass(frozen=True)
class Student:
    id: str
    email: str


@dataclass(frozen=True)
class Matches:
    rows: dict[str, Record]  # By student id, in the file's order.
    unmatched: list[str]
    absent: list[str]


def match_rows(sheet: PeopleSheet, students: Sequence[Student]) -> Matches:
    distinct = {tuple(row.cells): row for row, reason in classify_rows(sheet, {}) if not reason}
    people = list(distinct.values())
    number, login, email = (sheet.column(kind) for kind in ("id", "login", "email"))
    ours = {student.id for student in students}
    rows: dict[str, Record] = {}
    # A roster with no student numbers was imported by login, so that can be our id too.
    for column in (number, login):
        settled, taken = set(rows), {row.line for row in rows.values()}
        for row in people:
            id = sheet.id_in(row, column)
            if id in ours and id not in settled and row.line not in taken:
                other = rows.setdefault(id, row)
                if other is not row:
                    place = sheet.table.place(row.line)
                    raise invalid(_TWICE.format(place=place, id=quoted(id), other=other.line))

    our_addresses = {student.id: _address(student.email, student.id) for student in students}
    addresses = {row.line: _address(row.text(email), sheet.id_in(row, login)) for row in people}
    here, there = Counter(our_addresses.values()), Counter(addresses.values())
    taken = {row.line for row in rows.values()}
    free = {addresses[row.line]: row for row in people if row.line not in taken}
    for id, address in our_addresses.items():
        if id not in rows and address and address in free and here[address] == there[address] == 1:
            rows[id] = free[address]

    taken = {row.line for row in rows.values()}
    names = {field: found[0] for field, found in name_candidates(sheet, {}).items() if found}
    unmatched = []
    for row in people:
        if row.line not in taken:
            id = sheet.id_in(row, number) or sheet.id_in(row, login) or row.text(email)
            unmatched.append(quoted(f"{id} {full_name(sheet, row, names)}".strip()))
    absent = [student.id for student in students if student.id not in rows]
    return Matches(dict(sorted(rows.items(), key=lambda pair: pair[1].line)), unmatched, absent)


def _address(*candidates: str) -> str:
    return next((text.lower() for text in candidates if text and is_email(text)), "")
