"""The grade tables as rows of cells, and as files."""

from collections.abc import Callable, Sequence
from typing import Literal

from genserver.db.database import Database
from genserver.features.catalog import Catalog
from genserver.features.reports.by_outcome import OutcomeRow, outcome_table, outcomes_of
from genserver.features.reports.by_question import QuestionRow, question_table
from genserver.features.reports.filters import RowFilter, kept_ids
from genserver.features.reports.grade_table import UNFINISHED, GradeRow, grade_table
from genserver.spreadsheets.writer import Cells

By = Literal["assignment", "question", "outcome"]

_Row = GradeRow | QuestionRow | OutcomeRow

EXCUSED = "EX"
_EVERYONE = RowFilter()
_WHO = ("id", "name", "section")
_IN_PLACE_OF_POINTS = {
    "excused": EXCUSED,
    "awaiting_marking": "awaiting marking",
    "unmarked": "not marked",
    "not_asked": "not asked",
}


def table_by(
    database: Database, catalog: Catalog, by: By, wanted: RowFilter = _EVERYONE
) -> Sequence[_Row]:
    makers: dict[By, Callable[[Database, Catalog], Sequence[_Row]]] = {
        "assignment": grade_table,
        "question": question_table,
        "outcome": outcome_table,
    }
    ids = kept_ids(database, catalog, wanted)
    return [row for row in makers[by](database, catalog) if ids is None or row.id in ids]


def cells_by(database: Database, catalog: Catalog, by: By, wanted: RowFilter = _EVERYONE) -> Cells:
    """An empty cell is work that was not submitted."""
    makers = {"assignment": _by_assignment, "question": _by_question, "outcome": _by_outcome}
    ids, (header, *rows) = kept_ids(database, catalog, wanted), makers[by](database, catalog)
    return [header, *(row for row in rows if ids is None or row[0] in ids)]


def _by_assignment(database: Database, catalog: Catalog) -> Cells:
    """A score that may still rise stays a number, and `awaiting_marking` names its assignment.

    What a syllabus adds comes last, so that no other column moves.
    """
    table = grade_table(database, catalog)
    return [
        [
            *_WHO,
            *catalog,
            "total",
            "max_total",
            "awaiting_marking",
            *(_added(table[0]) if table else ()),
        ],
        *(
            [
                *(row.id, row.name, row.section),
                *(EXCUSED if row.states[id] == "excused" else row.scores[id] for id in catalog),
                *(row.total, row.max_total),
                " ".join(id for id in catalog if row.states[id] in UNFINISHED),
                *_added(row).values(),
            ]
            for row in table
        ),
    ]


def _added(row: GradeRow) -> dict[str, str | float | None]:
    cells = {id: EXCUSED if it == "excused" else it for id, it in row.imported.items()}
    if row.categories:
        cells |= {f"{name} %": percent for name, percent in row.categories.items()}
        cells |= {"percent": row.percent, "missing": " ".join(row.missing)}
    return cells


def _by_question(database: Database, catalog: Catalog) -> Cells:
    columns = [(id, question) for id, listing in catalog.items() for question in listing.questions]
    return [
        [*_WHO, *map("/".join, columns), "overrides"],
        *(
            [
                *(row.id, row.name, row.section),
                *(_IN_PLACE_OF_POINTS.get(row.states[a][q], row.scores[a][q]) for a, q in columns),
                " ".join(f"{id}={grade}" for id, grade in row.overrides.items()),
            ]
            for row in question_table(database, catalog)
        ),
    ]


def _by_outcome(database: Database, catalog: Catalog) -> Cells:
    endings = ("", "_points", "_max_points")
    return [
        [
            *_WHO,
            *(f"outcome_{number}{end}" for number in outcomes_of(catalog) for end in endings),
            "overridden",
        ],
        *(
            [
                *(row.id, row.name, row.section),
                *(
                    cell
                    for it in row.outcomes.values()
                    for cell in (it.state, it.points, it.max_points)
                ),
                " ".join(f"outcome_{n}" for n, it in row.outcomes.items() if it.overridden),
            ]
            for row in outcome_table(database, catalog)
        ),
    ]
