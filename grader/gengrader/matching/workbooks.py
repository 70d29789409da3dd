"""One workbook may hold several tables, each on a sheet that is named for its question."""

import functools

from gengrader.core.filenames import ending_of, is_clutter, likeness, sheets_for
from gengrader.core.files import MAX_OUTPUT_BYTES, Files
from gengrader.matching.deliverables import Deliverables
from gengrader.matching.parts import Matches
from gengrader.matching.selection import Match, picked
from gengrader.sandbox.documents.opener import Opener
from gengrader.sandbox.documents.protocol import DocumentError

_ENDINGS = (".xlsx", ".xls", ".ods")
_MAX_OPENED = 5


def with_workbooks(
    deliverables: Deliverables, matches: Matches, files: Files, opener: Opener
) -> Matches:
    """A table with no file of its own gets the workbook that has a sheet for it.

    It is a step of its own, because only the sandbox opens a workbook.
    """
    ids = [
        id
        for id, names in deliverables.outputs.items()
        if any(ending_of(name) in _ENDINGS for name in names)
    ]
    used = {matches[id].path for id in ids}
    books = [path for path in files if ending_of(path) in _ENDINGS and not is_clutter(path)]
    books = [path for path in books if len(files[path]) <= MAX_OUTPUT_BYTES]
    books = sorted(books, key=lambda path: (path not in used, path))[:_MAX_OPENED]

    @functools.cache
    def sheets_in(path: str) -> list[str]:
        try:
            sheets = opener.open("workbook", files[path]).sheets
        except DocumentError:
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
