"""The grade tables as rows of cells, and as files."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from genserver.course.catalog import Catalog
from genserver.gradebook.breakdown import question_table
from genserver.gradebook.outcomes import outcome_table, outcomes_of
from genserver.gradebook.table import UNFINISHED, grade_table
from genserver.sheets.writing import Cells
from genserver.storage.database import Database

By = Literal["assignment", "question", "outcome"]

EXCUSED = "EX"
_WHO = ("id", "name", "section")
_IN_PLACE_OF_POINTS = {"excused": EXCUSED, "awaiting_marking": "awaiting marking"}


def table_by(database: Database, catalog: Catalog, by: By) -> Sequence[BaseModel]:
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
        [*_WHO, *map("/".join, columns)],
        *(
            [
                *(row.id, row.name, row.section),
                *(_IN_PLACE_OF_POINTS.get(row.states[a][q], row.scores[a][q]) for a, q in columns),
            ]
            for row in question_table(database, catalog)
        ),
    ]


def _by_outcome(database: Database, catalog: Catalog) -> Cells:
    endings = ("", "_points", "_max_points")
    return [
        [*_WHO, *(f"outcome_{number}{end}" for number in outcomes_of(catalog) for end in endings)],
        *(
            [
                *(row.id, row.name, row.section),
                *(cell for each in row.outcomes.values() for cell in dict(each).values()),
            ]
            for row in outcome_table(database, catalog)
        ),
    ]
