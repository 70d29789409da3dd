"""Mail about appeals: an answer to its student, and to staff that some are waiting."""

from datetime import timedelta

from sqlmodel import Session, col, select

from gengrader.core.text import Text
from genserver.core import smtp
from genserver.core.clock import now
from genserver.db.models import Appeal, Person, QueuedEmail, Submission
from genserver.features import outbox
from genserver.features.appeals.reading import for_student, open_count
from genserver.features.notices.posting import PostOffice
from genserver.features.policy.sittings import running_sitting

_BETWEEN_STAFF_LETTERS = timedelta(hours=6)

_NONE_OPEN = Text("no appeal was open any longer", "답변을 기다리는 이의 신청이 없었습니다")
_NOT_THEIRS = Text("they had left the course", "강의에서 빠진 사람입니다")
_WAITING = (
    "답변을 기다리는 이의 신청이 {count}건 있습니다. 이 메일은 6시간에 한 번까지만 보냅니다.\n"
    "Appeals that await an answer: {count}. You get this at most once in six hours.\n\n"
    "{address}/appeals\n"
)
_ANSWERED = "이의 신청에 답변이 등록되었습니다.\nStaff have answered your appeal."


def tell_staff(session: Session, appeal: Appeal, office: PostOffice) -> None:
    """A letter counts the open appeals as it leaves, so one that waits covers those that follow."""
    if not smtp.is_configured(office.settings):
        return
    staff = select(Person).where(Person.role != "student", col(Person.is_active))
    for person in session.exec(staff.where(Person.id != appeal.person_id)).all():
        theirs = select(QueuedEmail).filter_by(person_id=person.id)
        theirs = theirs.where(col(QueuedEmail.appeal_id).is_not(None))
        latest = theirs.where(col(QueuedEmail.state).in_(("waiting", "sending", "sent")))
        last = session.exec(latest.order_by(col(QueuedEmail.id).desc()).limit(1)).first()
        if smtp.is_address(person.email) and not (last and last.state == "waiting"):
            letter = _letter(person, appeal, office)
            if last and last.tried_at:
                letter.due_at = max(letter.due_at, last.tried_at + _BETWEEN_STAFF_LETTERS)
            session.add(letter)


def tell_student(session: Session, appeal: Appeal, office: PostOffice) -> None:
    student = session.get_one(Person, appeal.person_id)
    if smtp.is_configured(office.settings) and smtp.is_address(student.email):
        session.add(_letter(student, appeal, office))


def obstacle(session: Session, letter: QueuedEmail, person: Person) -> Text | None:
    if session.get_one(Appeal, letter.appeal_id).person_id == person.id:
        return None if person.is_active else _NOT_THEIRS
    if not (person.is_active and person.is_staff):
        return _NOT_THEIRS
    return None if open_count(session) else _NONE_OPEN


def write(session: Session, letter: QueuedEmail, person: Person, course: str) -> outbox.Message:
    """In both languages. It holds the answer only if the student could read that on the page now."""
    appeal = session.get_one(Appeal, letter.appeal_id)
    if appeal.person_id != person.id:
        body = _WAITING.format(count=open_count(session), address=letter.address)
        return outbox.Message(f"[{course}] 이의 신청 대기 / Appeals await an answer", body)
    view = for_student(session, appeal, session.get_one(Submission, appeal.submission_id), person)
    parts = [_ANSWERED]
    if view and view.answer and not running_sitting(session, person):
        parts += [f"{view.assignment}, {view.question} (#{view.submission}):", view.answer]
        if view.points_after is not None:
            before = "-" if view.points_before is None else view.points_before
            parts.append(f"점수 / Points: {before} → {view.points_after}")
    body = "\n\n".join([*parts, f"{letter.address}/appeals\n"])
    return outbox.Message(f"[{course}] 이의 신청 답변 / Your appeal is answered", body)


def _letter(person: Person, appeal: Appeal, office: PostOffice) -> QueuedEmail:
    at = now()
    return QueuedEmail(
        person_id=person.id,
        appeal_id=appeal.id,
        asked_at=at,
        due_at=at,
        address=office.address,
        by_ta=False,
    )
