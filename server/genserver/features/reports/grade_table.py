"""The grade table, by assignment."""

from collections import defaultdict
from typing import Any

from pydantic import BaseModel
from sqlalchemy import select
from sqlmodel import col

from genserver.core.points import Points, as_points, as_points_or_none, share
from genserver.db.database import Database, rows
from genserver.db.models import Person, StoredGrade
from genserver.features.catalog import Catalog
from genserver.features.grades.compute import State
from genserver.features.people.accounts import IS_ENROLLED
from genserver.features.policy.queries import policies_of

_STUDENTS = (
    select(*map(col, (Person.id, Person.login, Person.name, Person.section)))
    .where(*IS_ENROLLED)
    .order_by(col(Person.login))
)
_GRADES = select(
    *map(
        col,
        (
            StoredGrade.person_id,
            StoredGrade.assignment,
            StoredGrade.state,
            StoredGrade.score,
            StoredGrade.late_days,
        ),
    )
)
UNFINISHED = ("queued", "awaiting_marking")
_NOTHING = ("not_submitted", None, 0)


class GradeRow(BaseModel):
    id: str
    name: str
    section: str
    scores: dict[str, Points | None]
    total: Points
    max_total: Points  # Without what the student is excused from.
    states: dict[str, State]
    late_days: dict[str, int]  # Only where the submission that counts was late.


def grade_table(database: Database, catalog: Catalog) -> list[GradeRow]:
    grades: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    with database.reading() as session:
        policies = policies_of(session, catalog)
        students = list(rows(session, _STUDENTS))
        for person_id, assignment, *grade in rows(session, _GRADES):
            grades[person_id][assignment] = grade
    weights = {id: 0 if policy.hidden else policy.weight for id, policy in policies.items()}
    maxima = {id: listing.max_points for id, listing in catalog.items()}
    table = []
    for person_id, login, name, section in students:
        states, scores, late_days, total, max_total = {}, {}, {}, 0, 0
        for id, weight in weights.items():
            states[id], score, days = grades[person_id].get(id, _NOTHING)
            scores[id] = as_points_or_none(score)
            total += weight * (score or 0)
            max_total += 0 if states[id] == "excused" else weight * maxima[id]
            if days:
                late_days[id] = days
        table.append(
            GradeRow(
                id=login,
                name=name,
                section=section,
                scores=scores,
                total=as_points(share(total, 1, 1000)),
                max_total=as_points(share(max_total, 1, 1000)),
                states=states,
                late_days=late_days,
            )
        )
    return table
