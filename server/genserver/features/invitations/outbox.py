"""The letters that wait to be mailed, and what became of each.

They are stored, so a closed tab or a restart loses none. A letter is taken in a write, so no two
senders get the same one.
"""

from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from pydantic import BaseModel, Field
from sqlmodel import Session, col, delete, func, select, update

from gengrader.core.text import Text
from genserver.core import smtp
from genserver.core.clock import now
from genserver.db.database import Database
from genserver.db.models import Person, QueuedEmail, Token
from genserver.features import audit
from genserver.features.invitations import links
from genserver.features.people import tokens

# Over a minute, since the mail server counts a letter a moment after we do.
_WINDOW = timedelta(seconds=63)
# After each refusal in a row. Together they outlast a limit that is counted by the minute.
PAUSES = [timedelta(seconds=seconds) for seconds in (2, 10, 30, 60, 120)]
# Longer than all the steps of one letter can take.
_ABANDONED_AFTER = timedelta(minutes=2)
_IS_OPEN = col(QueuedEmail.state).in_(("waiting", "sending"))
_IS_WAITING = col(QueuedEmail.state) == "waiting"

_CANCELLED = Text(
    "it was called off, or their links were replaced or revoked while it waited",
    "발송을 중단했거나, 기다리는 동안 이 사람의 링크가 바뀌거나 폐기되었습니다",
)


class Progress(BaseModel):
    sent: list[str] = []
    waiting: list[str] = []
    failed: dict[str, str] = {}  # Why, by id.
    delay: str | None = None  # The refusal that is being waited out.
    stopped_by: Text | None = Field(default=None, exclude=True)


class ClaimedEmail(NamedTuple):
    letter: QueuedEmail
    person: Person
    secret: str


def pending_emails(session: Session) -> dict[int, QueuedEmail]:
    """By person."""
    return {each.person_id: each for each in session.exec(select(QueuedEmail).where(_IS_OPEN))}


def add(
    session: Session, actor: audit.Actor, people: Sequence[Person], address: str
) -> list[QueuedEmail]:
    """They join the mailing that is under way, if there is one."""
    asked_at = session.exec(select(QueuedEmail.asked_at).where(_IS_OPEN)).first() or now()
    letters = [
        QueuedEmail(
            person_id=person.id, asked_at=asked_at, address=address, by_ta=links.is_ta(actor)
        )
        for person in people
    ]
    session.add_all(letters)
    for person in people:
        audit.record(session, actor, "link", person=person)
    session.flush()
    return letters


def cancel(database: Database) -> None:
    with database.writing() as session:
        session.exec(update(QueuedEmail).where(_IS_WAITING).values(state="cancelled"))


def progress(database: Database, language: str, ids: Collection[int] | None = None) -> Progress:
    """Of those letters, or else of the latest mailing."""
    latest = select(func.max(QueuedEmail.asked_at)).scalar_subquery()
    wanted = (
        col(QueuedEmail.asked_at) == latest
        if ids is None
        else col(QueuedEmail.id) >= min(ids, default=0)
    )
    query = (
        select(Person.login, QueuedEmail)
        .join(QueuedEmail)
        .where(wanted)
        .order_by(col(QueuedEmail.id))
    )
    with database.reading() as session:
        newest = {login: it for login, it in session.exec(query) if ids is None or it.id in ids}
    found = Progress()
    for login, letter in newest.items():
        fault = Text(**letter.fault) if letter.fault else None
        if letter.state == "sent":
            found.sent.append(login)
        elif letter.state in ("waiting", "sending"):
            found.waiting.append(login)
            found.delay = fault.pick(language) if fault and letter.refusals else found.delay
        else:
            why = fault if fault and letter.state != "cancelled" else _CANCELLED
            found.failed[login] = why.pick(language)
            found.stopped_by = fault if letter.state == "stopped" else found.stopped_by
    return found


def next_due(session: Session, per_minute: int) -> QueuedEmail | None:
    recent = select(func.count()).where(col(QueuedEmail.tried_at) > now() - _WINDOW)
    due = (
        select(QueuedEmail)
        .where(_IS_WAITING, QueuedEmail.due_at <= now())
        .order_by(col(QueuedEmail.id))
    )
    letter = session.exec(due.limit(1)).first()
    return letter if letter and session.exec(recent).one() < per_minute else None


def claim_next(database: Database, per_minute: int) -> ClaimedEmail | None:
    """Its link works from now on, beside the earlier ones. Those end only once it has gone."""
    with database.writing() as session:
        while letter := next_due(session, per_minute):
            person, secret = session.get_one(Person, letter.person_id), tokens.new_secret()
            if letter.by_ta and links.is_in_use(session, person):
                letter.sqlmodel_update(_ending("failed", links.IN_USE.format(login=person.login)))
            elif not smtp.is_address(person.email):
                letter.sqlmodel_update(_ending("failed", smtp.NO_ADDRESS))
            else:
                letter.state, letter.tried_at = "sending", now()
                tokens.store(session, secret, person, "link").by_ta = letter.by_ta
                return ClaimedEmail(letter, person, secret)
    return None


def record_sent(database: Database, taken: ClaimedEmail) -> None:
    with database.writing() as session:
        session.exec(
            update(QueuedEmail).filter_by(id=taken.letter.id).values(state="sent", fault=None)
        )
        session.exec(
            update(QueuedEmail).where(_IS_WAITING, col(QueuedEmail.refusals) > 0).values(refusals=0)
        )
        # Unless a newer link has ended this one meanwhile.
        if link := tokens.find(session, taken.secret, "link"):
            theirs = delete(Token).filter_by(person_id=link.person_id, purpose="link")
            session.exec(theirs.where(col(Token.digest) != link.digest))
            session.get_one(Person, link.person_id).mailed_at = now()


def record_failed(
    database: Database, taken: ClaimedEmail, fault: smtp.MessageRejected | None
) -> None:
    """With no fault of its own, it waits again."""
    is_it = col(QueuedEmail.id) == taken.letter.id
    with database.writing() as session:
        link = tokens.find(session, taken.secret, "link")
        if link and not (fault and fault.kind == "unsure"):
            session.delete(link)
        state = "waiting" if link else "cancelled"
        session.exec(update(QueuedEmail).where(is_it).values(state=state))
        if fault and fault.kind == "busy":
            _put_off(session, is_it, fault.message, at_last="failed")
        elif fault:
            session.exec(update(QueuedEmail).where(is_it).values(_ending("failed", fault.message)))


def record_server_error(database: Database, fault: smtp.SmtpServerError) -> None:
    """A server that has never been reached is set up wrongly, and waiting would not help."""
    under_way = select(QueuedEmail.asked_at).where(_IS_WAITING)
    has_gone = (
        select(QueuedEmail.id)
        .filter_by(state="sent")
        .where(col(QueuedEmail.asked_at).in_(under_way))
    )
    with database.writing() as session:
        if fault.kind == "busy" or (fault.kind == "unreachable" and session.exec(has_gone).first()):
            _put_off(session, _IS_WAITING, fault.message, at_last="stopped")
        else:
            stopped = _ending("stopped", fault.message)
            session.exec(update(QueuedEmail).where(_IS_WAITING).values(stopped))


def fail_abandoned(database: Database) -> None:
    """Their sender was killed. To send one again unasked might double it."""
    abandoned = (
        col(QueuedEmail.state) == "sending",
        col(QueuedEmail.tried_at) < now() - _ABANDONED_AFTER,
    )
    with database.reading() as session:
        if not session.exec(select(QueuedEmail.id).where(*abandoned)).first():
            return
    with database.writing() as session:
        session.exec(update(QueuedEmail).where(*abandoned).values(_ending("failed", smtp.UNSURE)))


def purge(session: Session) -> None:
    session.exec(
        delete(QueuedEmail).where(~_IS_OPEN, col(QueuedEmail.due_at) < now() - tokens.LINK_LIFETIME)
    )


def _put_off(session: Session, which: Any, why: Text, at_last: str) -> None:
    moment = now()  # One for all, so that they keep their order.
    for letter in session.exec(select(QueuedEmail).where(which, _IS_WAITING)).all():
        if letter.refusals < len(PAUSES):
            letter.due_at = moment + PAUSES[letter.refusals]
            letter.sqlmodel_update(_ending("waiting", why) | {"refusals": letter.refusals + 1})
        else:
            letter.sqlmodel_update(_ending(at_last, why))


def _ending(state: str, why: Text) -> dict[str, Any]:
    return {"state": state, "fault": {"en": why.en, "ko": why.ko}}
