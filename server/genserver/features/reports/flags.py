"""Answers that are wrong for a student's own instance and right for a classmate's.

For staff only. A flag is a reason to talk to the student, and changes no grade.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pydantic import BaseModel
from sqlmodel import col, select

from gengrader.core.text import Text
from gengrader.core.tolerance import is_near
from gengrader.grading.copies import Answers, Copy, find_copies
from genserver.db.database import Database, rows
from genserver.db.models import Instance, Person, Result, Submission
from genserver.features.catalog import Catalog, require_working


class Match(BaseModel):
    question: str
    submitted: str
    own_key: float
    classmate_key: float


class Flag(BaseModel):
    student: str
    name: str
    submission: int
    received_at: datetime
    classmate: str
    classmate_name: str
    matches: list[Match]
    chance: float  # That a search of an honest class of this size finds as close a fit.


def find_flags(database: Database, catalog: Catalog, assignment: str) -> list[Flag]:
    """The strongest evidence for each pair of students, the least likely by chance first."""
    require_working(catalog, assignment)
    issued = (
        select(Instance.id, Instance.key, Person.login, Person.name)
        .join(Person)
        .where(Instance.assignment == assignment, Instance.number == 0, Person.role == "student")
        .order_by(col(Instance.id))
    )
    graded = (
        select(Submission.instance_id, Submission.id, Submission.received_at, Result.checks)
        .join(Result, col(Result.id) == Submission.result_id)
        .where(Submission.assignment == assignment, Submission.status == "graded")
        .order_by(col(Submission.id))
    )
    with database.reading() as session:
        owners = session.exec(issued).all()
        keys = [key for _, key, _, _ in owners]
        position_of = {owner[0]: position for position, owner in enumerate(owners)}
        submissions, submitted = [], []
        for instance_id, id, received_at, checks in rows(session, graded):
            if (owner := position_of.get(instance_id)) is not None:
                submissions.append((id, received_at))
                submitted.append(_wrong_numbers(owner, keys[owner], checks))

    def flag(copy: Copy) -> Flag:
        answers, (id, received_at) = submitted[copy.answers], submissions[copy.answers]
        (_, own, student, name), (_, theirs, classmate, their_name) = (
            owners[answers.owner],
            owners[copy.source],
        )
        return Flag(
            student=student,
            name=name,
            submission=id,
            received_at=received_at,
            classmate=classmate,
            classmate_name=their_name,
            matches=[
                Match(
                    question=q, submitted=answers.wrong[q], own_key=own[q], classmate_key=theirs[q]
                )
                for q in copy.questions
            ],
            chance=copy.chance,
        )

    strongest: dict[tuple[str, str], Flag] = {}
    for each in map(flag, sorted(find_copies(keys, submitted), key=lambda copy: copy.chance)):
        strongest.setdefault((each.student, each.classmate), each)
    return list(strongest.values())


def _wrong_numbers(owner: int, key: Mapping[str, float], checks: list[dict[str, Any]]) -> Answers:
    wrong = [
        check
        for check in checks
        if check["verdict"] in ("wrong", "partial", "skipped")
        and check["id"] in key
        and not is_near(float(check["read_as"]), key[check["id"]])
    ]
    explained = {
        check["id"] for check in wrong if check["mistake"] or check["verdict"] == "partial"
    }
    return Answers(owner, {check["id"]: check["read_as"] for check in wrong}, explained)


def format_odds(chance: float) -> Text:
    if chance < 1e-6:
        return Text("less than 1 in a million", "100만분의 1 미만")
    odds = float(f"{1 / chance:.1g}")
    return Text(f"about 1 in {odds:,.0f}", f"약 {odds:,.0f}분의 1")
