"""An upload that we failed to store. The student is left in no doubt, staff are told, and the same
files, sent again, count from their first arrival.

The database may be what failed, so each is held in memory until the audit log takes it.
"""

import logging
from datetime import datetime, timedelta

from sqlmodel import Session, col, select

from gengrader.core.text import Text
from genserver.core.clock import now
from genserver.core.errors import AppError
from genserver.db.database import Database
from genserver.db.models import AuditEntry, Person
from genserver.features.context import FailedUpload, UnloggedFailures

ACTION = "not_accepted"
REPORTED_FOR = timedelta(days=7)

log = logging.getLogger(__name__)

_NOT_ACCEPTED = Text(
    "Your work was NOT accepted: the server cannot store it just now. No attempt was used. Submit "
    "the same files again in a minute, and tell the staff if it keeps failing.",
    "제출물이 접수되지 않았습니다. 서버가 지금은 파일을 저장할 수 없습니다. 제출 횟수는 차감되지 "
    "않았으니 잠시 뒤 같은 파일을 다시 제출하고, 계속 실패하면 담당자에게 알리세요.",
)


def storage_error(cause: Exception) -> AppError:
    log.error("an upload was not accepted", extra={"error": str(getattr(cause, "orig", cause))})
    return AppError(503, "unavailable", _NOT_ACCEPTED, retry_after=30)


def log_failed_uploads(database: Database, unlogged: UnloggedFailures) -> None:
    if not (failed := list(unlogged)):
        return
    with database.writing() as session:
        for each in failed:
            if person := session.get(Person, each.person_id):
                entry = AuditEntry(
                    at=each.at,
                    actor=person.login,
                    action=ACTION,
                    person_id=person.id,
                    assignment=each.assignment,
                    changes={"files": (None, each.digest)},
                    reason="",
                )
                session.add(entry)
    for _ in failed:
        unlogged.popleft()


def recent_failures(
    session: Session, unlogged: UnloggedFailures, person_id: int | None = None
) -> set[FailedUpload]:
    held = [each for each in list(unlogged) if person_id in (None, each.person_id)]
    query = select(AuditEntry).filter_by(action=ACTION)
    query = query.where(col(AuditEntry.at) > now() - REPORTED_FOR)
    logged = session.exec(query.filter_by(person_id=person_id) if person_id else query)
    return {
        *held,
        *(
            FailedUpload(it.person_id or 0, it.assignment or "", it.at, it.changes["files"][1])
            for it in logged
        ),
    }


def first_arrival(session: Session, unlogged: UnloggedFailures, sent: FailedUpload) -> datetime:
    """When these files first came, counting the times that we failed to store them."""
    earlier = recent_failures(session, unlogged, sent.person_id)
    return min([sent.at, *(it.at for it in earlier if it._replace(at=sent.at) == sent)])
