"""Sending the letters that are due, at the pace that the mail server allows."""

import asyncio
import smtplib
import time
from collections.abc import Callable, Collection
from typing import NamedTuple

from anyio.to_thread import run_sync
from pydantic import BaseModel

from gengrader.core.text import Text
from genserver.core import smtp
from genserver.core.clock import now
from genserver.core.errors import AppError
from genserver.core.settings import Settings
from genserver.db.database import Database
from genserver.db.models import Person
from genserver.features import outbox
from genserver.features.appeals import letters as appeals
from genserver.features.invitations import letters as invitations
from genserver.features.notices import letters as notices
from genserver.features.policy_changes.course_details import course_details

_LOOK_EVERY_SECONDS = 0.5
_PATIENCE_SECONDS = 600  # Longer than a sender that works ever goes without news.

_STILL_WAITING = Text(
    "it has not gone yet, and stays in the queue", "아직 보내지 못했으며 대기열에 남아 있습니다"
)


class Mailing(BaseModel):
    sent: list[str] = []
    failed: dict[str, str] = {}  # Why, by id. Sending again tries just these.


class ClaimedEmail(NamedTuple):
    id: int
    to: str
    message: outbox.Message


def send_due(
    database: Database, settings: Settings, is_stopping: Callable[[], bool] = lambda: False
) -> None:
    """Over one connection. It never waits for the next letter's turn."""
    outbox.fail_abandoned(database)
    pace, has_sent = settings.mails_per_minute, False
    with database.reading() as session:
        if not outbox.next_due(session, pace):
            return
    try:
        with smtp.connected(settings) as server:
            while server.sock and not is_stopping() and (taken := claim_next(database, pace)):
                has_sent |= _deliver(database, settings, server, taken)
    except smtp.SmtpServerError as fault:
        # Servers hang up after so many letters, and then a new connection is all that it takes.
        if not has_sent or fault.is_explained:
            outbox.record_server_error(database, fault)


def claim_next(database: Database, per_minute: int) -> ClaimedEmail | None:
    course = course_details(database).name or "gencourse"
    with database.writing() as session:
        while letter := outbox.next_due(session, per_minute):
            person = session.get_one(Person, letter.person_id)
            kind = notices if letter.notice_id else appeals if letter.appeal_id else invitations
            if why := kind.obstacle(session, letter, person):
                outbox.refuse(letter, why)
            elif not smtp.is_address(person.email):
                outbox.refuse(letter, smtp.NO_ADDRESS)
            else:
                letter.state, letter.tried_at = "sending", now()
                message = kind.write(session, letter, person, course)
                return ClaimedEmail(letter.id, person.email, message)
    return None


async def wait_for(
    database: Database,
    letters: Collection[int],
    language: str,
    meanwhile: Callable[[outbox.Progress], bool],
) -> Mailing:
    """Until none of them waits, `meanwhile` returns False, or nothing has happened for too long."""
    last, deadline = None, 0.0
    while (progress := await run_sync(outbox.progress, database, language, letters)).waiting:
        if progress != last:
            last, deadline = progress, time.monotonic() + _PATIENCE_SECONDS
        if time.monotonic() > deadline or not meanwhile(progress):
            break
        await asyncio.sleep(_LOOK_EVERY_SECONDS)
    if progress.stopped_by and not progress.sent:
        raise AppError(409, "mail_failed", progress.stopped_by)
    waiting = dict.fromkeys(progress.waiting, _STILL_WAITING.pick(language))
    return Mailing(sent=progress.sent, failed=progress.failed | waiting)


def _deliver(
    database: Database, settings: Settings, server: smtplib.SMTP, taken: ClaimedEmail
) -> bool:
    try:
        smtp.send(server, settings, taken.to, taken.message.subject, taken.message.body)
    except smtp.MessageRejected as fault:
        _record_failed(database, taken, fault)
        return False
    except (OSError, UnicodeError):
        _record_failed(database, taken, None)
        raise
    with database.writing() as session:
        outbox.record_sent(session, taken.id)
        if taken.message.secret:
            invitations.end_earlier_links(session, taken.message.secret)
    return True


def _record_failed(
    database: Database, taken: ClaimedEmail, fault: smtp.MessageRejected | None
) -> None:
    secret, may_have_gone = taken.message.secret, bool(fault and fault.kind == "unsure")
    with database.writing() as session:
        is_wanted = not secret or invitations.end_unsent_link(
            session, secret, may_have_gone=may_have_gone
        )
        outbox.record_failed(session, taken.id, fault, is_wanted=is_wanted)
