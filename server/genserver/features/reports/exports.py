"""The grade tables as rows of cells, and as files."""

from collections.abc import Sequence
from typing import Literal

from genserver.db.database import Database
from genserver.features.catalog import Catalog
from genserver.features.reports.by_outcome import OutcomeRow, outcome_table, outcomes_of
from genserver.features.reports.by_question import QuestionRow, question_table
from genserver.features.reports.grade_table import UNFINISHED, GradeRow, grade_table
from genserver.spreadsheets.writer import Cells

By = Literal["assignment", "question", "outcome"]

EXCUSED = "EX"
_WHO = ("id", "name", "section")
_IN_PLACE_OF_POINTS = {
    "excused": EXCUSED,
    "awaiting_marking": "awaiting marking",
    "unmarked": "not marked",
}


def table_by(
    database: Database, catalog: Catalog, by: By
) -> Sequence[GradeRow | QuestionRow | OutcomeRow]:
    if by == "assignment":
        return grade_table(database, catalog)
    return (
        question_table(database, catalog) if by == "question" else outcome_table(database, catalog)
    )


def cells_by(database: Database, catalog: Catalog, by: By) -> Cells:
    """An empty cell is work that was not submitted."""
    makers = {"assignment": _by_assignment, "question": _by_question, "outcome": _by_outcome}
    return makers[by](database, catalog)


def _by_assignment(database: Database, catalog: Catalog) -> Cells:
    """A score that may still rise stays a number, and the last column names its assignment."""
    return [
        [*_WHO, *catalog, "total", "max_total", "awaiting_marking"],
        *(
            [
                *(row.id, row.name, row.section),
                *(EXCUSED if row.states[id] == "excused" else row.scores[id] for id in catalog),
                *(row.total, row.max_total),
                " ".join(id for id in catalog if row.states[id] in UNFINISHED),
            ]
            for row in grade_table(database, catalog)
        ),
    ]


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
