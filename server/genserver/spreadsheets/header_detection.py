"""Finding the sheet or separator, and the header row, below whatever titles the file has."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median_high

from genserver.spreadsheets.column_kinds import classify_headings, heading_key, is_email
from genserver.spreadsheets.records import Record, Table

_IDENTIFYING = {"id", "login", "email"}


@dataclass(frozen=True)
class Header:
    table: Table
    record: Record | None  # None if the file begins with its first student.
    doubtful: bool = False  # The row looks no different from those below it.


def find_headers(tables: Sequence[Table], named: Collection[str] = ()) -> list[Header]:
    """Each table's row with known headings, or with the `named` ones. The likeliest is first."""
    wanted = {heading_key(heading) or heading for heading in named}
    found = []
    for table in tables:
        rated = [(rating, row) for row in table.top if (rating := _header_score(row, wanted))]
        if rated:
            rating, row = max(rated, key=lambda pair: pair[0])
            named_found, identifies, known = rating
            # Of separators, the one that splits best. Of sheets, the first with a real header.
            tie = (known, len(row.cells)) if table.separator else (min(known, 2), 0)
            found.append(((named_found, identifies, tie), Header(table, row)))
    return [header for _, header in sorted(found, key=lambda pair: pair[0], reverse=True)]


def _header_score(row: Record, wanted: set[str]) -> tuple[int, bool, int] | None:
    cells = row.filled()
    kinds = {kind for kind in classify_headings(cells) if kind}
    named = len(wanted.intersection(heading_key(cell) or cell for cell in cells))
    identifies = bool(kinds & _IDENTIFYING)
    # `E-mail, teacher@example.com` is a title.
    if any(map(is_email, cells)) or not (named or identifies or len(kinds) > 1):
        return None
    return named, identifies, len(kinds)


def guess_header(tables: Sequence[Table]) -> Header | None:
    """With no heading known: the last wide row above the first that looks like a student."""
    filled = [table for table in tables if table.top]
    if not filled:
        return None
    table = max(filled, key=_usual_width)
    wide = [row for row in table.top if 2 * len(row.filled()) > _usual_width(table)]
    for above, row in zip([None, *wide], wide, strict=False):
        if _looks_like_a_student(row.filled()):
            return Header(table, above)
    return Header(table, next(iter(wide), None), doubtful=True)


def _usual_width(table: Table) -> int:
    return median_high(len(row.filled()) for row in table.top)


def _looks_like_a_student(cells: list[str]) -> bool:
    return cells[0].isdecimal() or any(
        is_email(cell) or re.fullmatch(r"\D{0,3}\d{3}[\w-]*", cell) for cell in cells
    )


def column_labels(headings: Sequence[str]) -> list[str]:
    """How staff can name each column: by its number where its heading would not single it out."""
    counts = Counter(headings)
    return [
        heading if heading and counts[heading] == 1 and not heading.isdecimal() else str(number)
        for number, heading in enumerate(headings, 1)
    ]
