"""Sending the letters that are due, at the pace that the mail server allows."""

import smtplib
from collections.abc import Callable

from genserver.core import smtp
from genserver.core.settings import Settings
from genserver.db.database import Database
from genserver.features.invitations import links, outbox
from genserver.features.people import tokens
from genserver.features.policy_changes.course_details import course_details

_SUBJECT = "[{course}] 비밀번호 설정 / Choose your password"
_BODY = """\
{name} 님, 아래 링크에서 {course} 비밀번호를 정하세요.
링크는 {days}일 안에 한 번만 쓸 수 있습니다. ID는 {login}입니다.

{link}

Hello {name}. Open the link above to choose your password for {course}.
It works once, within {days} days. Your id is {login}.
"""


def send_due(
    database: Database, settings: Settings, is_stopping: Callable[[], bool] = lambda: False
) -> None:
    """Over one connection. It never waits for the next letter's turn."""
    outbox.fail_abandoned(database)
    pace, has_sent = settings.mails_per_minute, False
    with database.reading() as session:
        if not outbox.next_due(session, pace):
            return
    course = course_details(database).name or "gencourse"
    try:
        with smtp.connected(settings) as server:
            while (
                server.sock and not is_stopping() and (taken := outbox.claim_next(database, pace))
            ):
                has_sent |= _deliver(database, settings, server, course, taken)
    except smtp.SmtpServerError as fault:
        # Servers hang up after so many letters, and then a new connection is all that it takes.
        if not has_sent or fault.is_explained:
            outbox.record_server_error(database, fault)


def _deliver(
    database: Database,
    settings: Settings,
    server: smtplib.SMTP,
    course: str,
    taken: outbox.ClaimedEmail,
) -> bool:
    person, link = taken.person, links.url_of(taken.letter.address, taken.secret)
    fields = {"name": person.name or person.login, "login": person.login, "link": link}
    body = _BODY.format(course=course, days=tokens.LINK_LIFETIME.days, **fields)
    try:
        smtp.send(server, settings, person.email, _SUBJECT.format(course=course), body)
    except smtp.MessageRejected as fault:
        outbox.record_failed(database, taken, fault)
        return False
    except (OSError, UnicodeError):
        outbox.record_failed(database, taken, None)
        raise
    outbox.record_sent(database, taken)
    return True
