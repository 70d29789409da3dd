"""Keeping each computed grade stored. Call these in the transaction that changed what it rests on."""

from sqlmodel import Session, bindparam, col, delete, insert, select, update

from genserver.core.clock import now
from genserver.db.database import Database
from genserver.db.models import CourseDetails, SavedSetting, StoredGrade
from genserver.features.grades.compute import ComputedGrade, GradeInputs, compute_grade
from genserver.features.grades.queries import (
    load_class_grade_inputs,
    load_grade_inputs,
    load_slip_days,
)

_FORGET_ALL = delete(StoredGrade).where(col(StoredGrade.assignment) == bindparam("its"))
_FORGET_ONE = _FORGET_ALL.where(col(StoredGrade.person_id) == bindparam("person"))
_CHANGE = update(StoredGrade).filter_by(assignment=bindparam("its"), person_id=bindparam("person"))
_KEEP = insert(StoredGrade)
_STALE = "stale_standings"


def refresh_grade(
    session: Session, assignment: str, person_id: int, inputs: GradeInputs | None = None
) -> ComputedGrade:
    """With their other grades, if this one may take slip days from them or give some back."""
    inputs = inputs or load_grade_inputs(session, assignment, person_id)
    if inputs.slip_days:
        term = load_slip_days(session, person_id, {assignment: {person_id: inputs}})
        for other in term.keys() - {assignment}:
            _store_one(session, other, person_id, term[other][person_id])
    return _store_one(session, assignment, person_id, inputs)


def refresh_grades(session: Session, assignment: str) -> None:
    """With those that share slip days with it, or did until now."""
    term = load_slip_days(session, None, {})
    if assignment not in term:
        term[assignment] = load_class_grade_inputs(session, assignment)
    for id, inputs_by_person in term.items():
        _store_all(session, id, inputs_by_person)


def _store_one(
    session: Session, assignment: str, person_id: int, inputs: GradeInputs
) -> ComputedGrade:
    grade, connection = compute_grade(inputs), session.connection()
    whose, fields = {"its": assignment, "person": person_id}, _fields(inputs, grade)
    if grade.state == "not_submitted":
        connection.execute(_FORGET_ONE, whose)
    elif not connection.execute(_CHANGE, whose | fields).rowcount:
        connection.execute(_KEEP, {"person_id": person_id, "assignment": assignment} | fields)
    return grade


def _store_all(session: Session, assignment: str, inputs_by_person: dict[int, GradeInputs]) -> None:
    rows = [
        {"person_id": id, "assignment": assignment} | _fields(inputs, grade)
        for id, inputs in inputs_by_person.items()
        if (grade := compute_grade(inputs)).state != "not_submitted"
    ]
    session.connection().execute(_FORGET_ALL, {"its": assignment})
    if rows:
        session.connection().execute(_KEEP, rows)


def refresh_grades_of(session: Session, person_id: int) -> None:
    theirs = select(StoredGrade.assignment).filter_by(person_id=person_id)
    for assignment in session.exec(theirs).all():
        refresh_grade(session, assignment, person_id)


def refresh_all_grades(session: Session) -> None:
    term = load_slip_days(session, None, {})
    for id in session.exec(select(StoredGrade.assignment).distinct()).all():
        _store_all(session, id, term.get(id) or load_class_grade_inputs(session, id))


def refresh_slip_days(session: Session) -> None:
    """After a change of which assignments count."""
    if session.exec(select(CourseDetails.slip_days)).first():
        refresh_all_grades(session)


def refresh_after_upgrade(database: Database) -> None:
    """A migration that changes the rules of grading leaves a note, since it cannot apply them."""
    with database.reading() as session:
        if session.get(SavedSetting, _STALE) is None:
            return
    with database.writing() as session:
        refresh_all_grades(session)
        session.exec(delete(SavedSetting).filter_by(key=_STALE))


def refresh_expired(database: Database) -> None:
    """A deadline that passes changes what a student, and so an LMS, is shown."""
    expired = select(StoredGrade.assignment).where(col(StoredGrade.expires_at) < now()).distinct()
    with database.reading() as session:
        assignments = session.exec(expired).all()
    for assignment in assignments:
        with database.writing() as session:
            refresh_grades(session, assignment)


def _fields(inputs: GradeInputs, grade: ComputedGrade) -> dict[str, object]:
    at, effective = now(), inputs.effective_policy
    shown = grade if (released := inputs.as_released(at)) is inputs else compute_grade(released)
    is_sealed = inputs.has_sealed and not effective.is_unsealed(at)
    return grade._asdict() | {
        "shown_score": shown.score,
        "shown_id": shown.counted_id,
        "expires_at": effective.deadline() if is_sealed else None,
    }
