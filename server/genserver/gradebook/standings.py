"""Keeping each tally stored. Call these in the transaction that changed what it rests on."""

from sqlmodel import Session, bindparam, col, delete, insert, select, update

from genserver.gradebook.tally import Tally, Work, tally
from genserver.gradebook.work import load_work, work_of
from genserver.storage.database import Database
from genserver.storage.models import Remembered, Standing

_FORGET_ALL = delete(Standing).where(col(Standing.assignment) == bindparam("its"))
_FORGET_ONE = _FORGET_ALL.where(col(Standing.person_id) == bindparam("person"))
_CHANGE = update(Standing).filter_by(assignment=bindparam("its"), person_id=bindparam("person"))
_KEEP = insert(Standing)
_STALE = "stale_standings"


def update_standing(
    session: Session, assignment: str, person_id: int, work: Work | None = None
) -> Tally:
    work = work or work_of(session, assignment, person_id)
    standing, connection = tally(work), session.connection()
    whose, fields = {"its": assignment, "person": person_id}, _fields(work, standing)
    if standing.state == "not_submitted":
        connection.execute(_FORGET_ONE, whose)
    elif not connection.execute(_CHANGE, whose | fields).rowcount:
        connection.execute(_KEEP, {"person_id": person_id, "assignment": assignment} | fields)
    return standing


def update_standings(session: Session, assignment: str) -> None:
    rows = [
        {"person_id": id, "assignment": assignment} | _fields(work, standing)
        for id, work in load_work(session, assignment).items()
        if (standing := tally(work)).state != "not_submitted"
    ]
    session.connection().execute(_FORGET_ALL, {"its": assignment})
    if rows:
        session.connection().execute(_KEEP, rows)


def update_every_standing(session: Session) -> None:
    for assignment in session.exec(select(Standing.assignment).distinct()).all():
        update_standings(session, assignment)


def update_after_upgrade(database: Database) -> None:
    """A migration that changes the rules of grading leaves a note, since it cannot apply them."""
    with database.reading() as session:
        if session.get(Remembered, _STALE) is None:
            return
    with database.writing() as session:
        update_every_standing(session)
        session.exec(delete(Remembered).filter_by(key=_STALE))


def _fields(work: Work, standing: Tally) -> dict[str, object]:
    shown = standing if (released := work.as_released()) is work else tally(released)
    return standing._asdict() | {"shown_score": shown.score, "shown_id": shown.counted_id}
