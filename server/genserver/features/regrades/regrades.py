"""Starting a regrade, seeing what it would change, and deciding.

New results are stored as proposals, and count for nothing until they are applied. Marks belong to
files and overrides to students, so a regrade touches neither.
"""

import importlib.metadata
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from pydantic import BaseModel
from sqlalchemy import ColumnElement
from sqlmodel import Session, col, delete, func, select, update

from gengrader.core.text import Text
from genserver.core.clock import now
from genserver.core.errors import conflict, not_found
from genserver.core.points import Points, as_points_or_none
from genserver.db.database import Database, rows
from genserver.db.models import Instance, Person, ProposedKey, Regrade, Result, Submission
from genserver.features import audit
from genserver.features.catalog import AssignmentListing, Catalog, require_working
from genserver.features.grades.compute import GradedSubmission, compute_grade
from genserver.features.grades.queries import load_class_grade_inputs
from genserver.features.grades.stored import refresh_grades

_LONGEST_COMMAND = timedelta(days=1)

_OUTDATED = Text(
    "The assignment or the grader has changed since this regrade began, so it cannot be applied. "
    "Start it again.",
    "재채점을 시작한 뒤에 과제나 채점기가 바뀌어 적용할 수 없습니다. 재채점을 다시 시작하세요.",
)
_GONE = Text(
    "That regrade has been applied, discarded or started again.",
    "이미 적용했거나, 취소했거나, 새로 시작한 재채점입니다.",
)
_STILL_RUNNING = Text("The regrade is still running.", "재채점이 아직 진행 중입니다.")


class GradeChange(BaseModel):
    id: str
    name: str
    before: Points | None
    after: Points | None


class RegradeView(BaseModel):
    id: int
    assignment: str
    ready: bool
    outdated: bool  # The assignment or the grader has changed since it began.
    done: int
    submissions: int
    failures: int  # Submissions that could not be graded again, and keep their results.
    changes: list[GradeChange]  # Once it is ready.


def to_regrade(assignment: str) -> tuple[ColumnElement[bool], ...]:
    is_finished = col(Submission.status) != "queued"
    return col(Submission.assignment) == assignment, is_finished, ~col(Submission.is_practice)


def start(
    database: Database, catalog: Catalog, assignment: str, *, by_command: bool = False
) -> int:
    """The server keeps one for each assignment. A command's is its own, and disturbs no other."""
    listing = require_working(catalog, assignment)
    with database.writing() as session:
        for earlier in _all_of(session, assignment):
            is_abandoned = earlier.by_command and earlier.started_at < now() - _LONGEST_COMMAND
            if is_abandoned or not (by_command or earlier.by_command):
                _forget(session, earlier)
        last = session.exec(select(func.max(Submission.id)).where(*to_regrade(assignment))).one()
        regrade = Regrade(
            assignment=assignment,
            revision=_revision(listing),
            last_submission_id=last or 0,
            by_command=by_command,
        )
        session.add(regrade)
    return regrade.id


def current(database: Database, assignment: str) -> int | None:
    with database.reading() as session:
        return session.exec(
            select(Regrade.id).filter_by(assignment=assignment, by_command=False)
        ).first()


def is_outdated(regrade: Regrade, catalog: Catalog) -> bool:
    listing = catalog.get(regrade.assignment)
    return listing is None or regrade.revision != _revision(listing)


def preview(database: Database, catalog: Catalog, id: int) -> RegradeView:
    with database.reading() as session:
        return _preview(session, catalog, _require(session, id))


def apply(database: Database, catalog: Catalog, actor: audit.Actor, id: int) -> RegradeView:
    """Any other preview of the assignment goes, since it rests on the results that this replaces."""
    with database.writing() as session:
        regrade = _require(session, id)
        if is_outdated(regrade, catalog):
            raise conflict(_OUTDATED)
        if not regrade.is_ready:
            raise conflict(_STILL_RUNNING)
        view, assignment = _preview(session, catalog, regrade), regrade.assignment
        proposals = select(Result.submission_id, Result.id, Result.status).filter_by(proposed_by=id)
        switches = [
            {"id": of, "result_id": new, "status": s} for of, new, s in session.exec(proposals)
        ]
        if switches:
            session.exec(update(Submission), params=switches)
        session.exec(update(Result).filter_by(proposed_by=id).values(proposed_by=None))
        keys = select(ProposedKey.instance_id, ProposedKey.key).filter_by(regrade_id=id)
        if new_keys := [{"id": of, "key": key} for of, key in session.exec(keys)]:
            session.exec(update(Instance), params=new_keys)
        for each in _all_of(session, assignment):
            _forget(session, each)
        audit.record(session, actor, "regrade", assignment=assignment)
        people = {person.login: person for person in session.exec(select(Person))}
        for change in view.changes:
            audit.record(
                session,
                actor,
                "regrade",
                person=people[change.id],
                assignment=assignment,
                before={"score": change.before},
                after={"score": change.after},
            )
        refresh_grades(session, assignment)
    return view


def discard(database: Database, id: int) -> None:
    with database.writing() as session:
        _forget(session, _require(session, id))


def _revision(listing: AssignmentListing) -> str:
    return f"{importlib.metadata.version('gencourse')} {listing.revision}"


def _all_of(session: Session, assignment: str) -> Sequence[Regrade]:
    return session.exec(select(Regrade).filter_by(assignment=assignment)).all()


def _require(session: Session, id: int) -> Regrade:
    if 0 < id < 2**31 and (regrade := session.get(Regrade, id)):
        return regrade
    raise not_found(_GONE)


def _forget(session: Session, regrade: Regrade) -> None:
    session.exec(delete(Result).filter_by(proposed_by=regrade.id))
    session.exec(delete(ProposedKey).filter_by(regrade_id=regrade.id))
    session.delete(regrade)
    session.flush()


def _preview(session: Session, catalog: Catalog, regrade: Regrade) -> RegradeView:
    def count_up_to(last: int) -> int:
        counted = select(func.count()).where(*to_regrade(regrade.assignment), Submission.id <= last)
        return session.exec(counted).one()

    return RegradeView(
        id=regrade.id,
        assignment=regrade.assignment,
        ready=regrade.is_ready,
        outdated=is_outdated(regrade, catalog),
        done=count_up_to(regrade.done_up_to),
        submissions=count_up_to(regrade.last_submission_id),
        failures=regrade.failures,
        changes=_changes(session, regrade) if regrade.is_ready else [],
    )


def _changes(session: Session, regrade: Regrade) -> list[GradeChange]:
    proposals = select(Result.submission_id, Result.status, Result.score, Result.to_mark)
    proposed = {
        id: rest for id, *rest in rows(session, proposals.filter_by(proposed_by=regrade.id))
    }
    inputs_by_person, changes = load_class_grade_inputs(session, regrade.assignment), []
    for person in session.exec(select(Person).filter_by(role="student").order_by(Person.login)):
        inputs = inputs_by_person[person.id]
        entries = [
            GradedSubmission(entry.id, entry.received_at, *proposed[entry.id])
            if entry.id in proposed
            else entry
            for entry in inputs.submissions
        ]
        before, after = (
            as_points_or_none(compute_grade(w).score)
            for w in (inputs, replace(inputs, submissions=entries))
        )
        if before != after:
            changes.append(
                GradeChange(id=person.login, name=person.name, before=before, after=after)
            )
    return changes
