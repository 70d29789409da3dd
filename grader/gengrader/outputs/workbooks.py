"""One workbook may hold several tables, each on a sheet that is named for its question."""

import functools
from collections.abc import Collection

from gengrader.assignment import Assignment
from gengrader.documents.opener import Opener
from gengrader.documents.protocol import Refused
from gengrader.matching.names import (
    ending_of,
    hinting_at,
    is_called,
    is_clutter,
    likeness,
    named_for,
)
from gengrader.matching.parts import Matches
from gengrader.matching.settling import Match, picked
from gengrader.questions import Table
from gengrader.submitted import MAX_OUTPUT_BYTES, Files

_ENDINGS = (".xlsx", ".xls", ".ods")
_MAX_OPENED = 5


def table_ids(assignment: Assignment) -> list[str]:
    return [question.id for question in assignment.questions if isinstance(question, Table)]


def sheets_for(id: str, ids: Collection[str], sheets: Collection[str]) -> list[str]:
    """Those whose names say most clearly that they are for this table, of all the `ids`."""
    return (
        [sheet for sheet in sheets if is_called(sheet, id)]
        or [sheet for sheet in sheets if named_for(sheet, ids) == [id]]
        or [sheet for sheet in sheets if len(ids) > 1 and hinting_at(sheet, ids) == [id]]
    )


def with_workbooks(
    assignment: Assignment, matches: Matches, files: Files, opener: Opener
) -> Matches:
    """A table with no file of its own gets the workbook that has a sheet for it.

    `matching` cannot see to this, since only the sandbox opens a workbook.
    """
    ids = table_ids(assignment)
    used = {matches[id].path for id in ids}
    books = [path for path in files if ending_of(path) in _ENDINGS and not is_clutter(path)]
    books = [path for path in books if len(files[path]) <= MAX_OUTPUT_BYTES]
    books = sorted(books, key=lambda path: (path not in used, path))[:_MAX_OPENED]

    @functools.cache
    def sheets_in(path: str) -> list[str]:
        try:
            sheets = opener.open("workbook", files[path]).sheets
        except Refused:
            return []
        return [name for name, rows in sheets.items() if any(map(any, rows))]

    found = {}
    for id in ids:
        paths = matches[id].paths
        is_settled = any(likeness(path, id) for path in paths) or picked(files, id, paths)
        if is_settled or [matches[id].path] == books:
            continue
        holding = [path for path in books if sheets_for(id, ids, sheets_in(path))]
        holding = [path for path in holding if path in used] or holding
        if len(holding) == 1:
            found[id] = Match(holding[0], [path for path in paths if path not in holding])
    return matches | found
