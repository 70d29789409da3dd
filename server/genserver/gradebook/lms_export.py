"""Filling the grades into an LMS's own export."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from gengrader.text import LANGUAGES, Text
from genserver.course.catalog import Catalog, require_assignment
from genserver.gradebook.points import as_points
from genserver.gradebook.table import UNFINISHED, GradeRow, grade_table
from genserver.people import accounts
from genserver.policy.stored import policies_of
from genserver.sheets import lms
from genserver.storage.database import Database

_LEFT_BLANK = Text(
    "{count} grades await marking, and were left out. Export again when they are marked.",
    "채점 대기 중인 성적 {count}건은 비워 두었습니다. 채점을 마친 뒤 다시 내보내세요.",
)


def into_lms_export(
    database: Database, catalog: Catalog, export: bytes, targets: Mapping[str, str]
) -> lms.Filled:
    """Visible assignments only. A grade that may still rise is left out: students would see it."""
    for id in targets:
        require_assignment(catalog, id)
    with database.reading() as session:
        students = [lms.Student(each.login, each.email) for each in accounts.students(session)]
        visible = [id for id, policy in policies_of(session, catalog).items() if not policy.hidden]
    rows = grade_table(database, catalog)
    columns = [
        lms.GradeColumn(
            id,
            [catalog[id].title.pick(language) for language in LANGUAGES],
            as_points(catalog[id].max_points),
            {row.id: _for_lms(row, id) for row in rows},
        )
        for id in visible
        if not catalog[id].fault
    ]
    filled = lms.fill_grades(export, students, columns, targets)
    if unfinished := sum(row.states[id] in UNFINISHED for row in rows for id in visible):
        return replace(filled, notes=[*filled.notes, _LEFT_BLANK.format(count=unfinished)])
    return filled


def _for_lms(row: GradeRow, id: str) -> float | Literal["excused"] | None:
    if row.states[id] == "excused":
        return "excused"
    return None if row.states[id] in UNFINISHED else row.scores[id]
