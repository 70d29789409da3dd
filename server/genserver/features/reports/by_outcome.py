"""The grade table by outcome: has each student shown what the course sets out to teach?"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from gengrader.core.text import Text
from genserver.core.points import Points, as_points, share
from genserver.db.database import Database
from genserver.features.catalog import Catalog
from genserver.features.people import accounts
from genserver.features.policy.queries import policies_of
from genserver.features.policy_changes.course_details import course_details
from genserver.features.reports.by_question import breakdown


class OutcomeView(BaseModel):
    state: Literal["met", "not_met", "unassessed"]
    points: Points
    max_points: Points
    overridden: bool = False  # Staff set the grade of an assignment that it rests on.


class OutcomeRow(BaseModel):
    id: str
    name: str
    section: str
    outcomes: dict[int, OutcomeView]


@dataclass
class _Evidence:
    points: int = 0
    max_points: int = 0
    is_complete: bool = True
    is_overridden: bool = False


def outcomes_of(catalog: Catalog) -> dict[int, Text]:
    questions = [each for listing in catalog.values() for each in listing.questions.values()]
    titles = {each.outcome: each.outcome_title for each in questions if each.outcome is not None}
    return dict(sorted(titles.items()))


def outcome_table(database: Database, catalog: Catalog) -> list[OutcomeRow]:
    """Hidden assignments, and those that a student is excused from, are left out.

    An override does not say which questions it is for. One below their sum scales them all down,
    and one above it leaves open whether an outcome was missed.
    """
    percent, numbers = course_details(database).outcome_percent, list(outcomes_of(catalog))
    evidence: defaultdict[tuple[int, int], _Evidence] = defaultdict(_Evidence)
    with database.reading() as session:
        students = accounts.students(session)
        for id, policy in policies_of(session, catalog).items():
            tagged = [
                (q, q.outcome) for q in catalog[id].questions.values() if q.outcome is not None
            ]
            if policy.hidden or not tagged:
                continue
            for person_id, earned, override in breakdown(session, catalog[id]):
                total = sum(each.points or 0 for each in earned.values())
                grade = total if override is None else override
                for question, outcome in tagged:
                    state, points = earned[question.id]
                    if state != "excused":
                        so_far = evidence[person_id, outcome]
                        so_far.points += share(points or 0, min(grade, total), total or 1)
                        so_far.max_points += question.max_points
                        so_far.is_complete &= state == "graded" and grade <= total
                        so_far.is_overridden |= override is not None
    return [
        OutcomeRow(
            id=each.login,
            name=each.name,
            section=each.section,
            outcomes={number: _judged(evidence[each.id, number], percent) for number in numbers},
        )
        for each in students
    ]


def _judged(evidence: _Evidence, percent: int) -> OutcomeView:
    points, full = evidence.points, evidence.max_points
    view = OutcomeView(state="unassessed", points=as_points(points), max_points=as_points(full))
    view.overridden = evidence.is_overridden
    # Once there are enough points, what is still open cannot take the outcome away.
    if full and 100 * points >= percent * full:
        view.state = "met"
    elif full and evidence.is_complete:
        view.state = "not_met"
    return view
