"""Refusing a person who submits too often, or too much in a day."""

import math
from datetime import datetime, timedelta

from sqlmodel import Session, bindparam, col, func, select

from gengrader.core.text import Text
from genserver.core.errors import rate_limited
from genserver.core.limits import MAX_BYTES_PER_DAY, MAX_PER_MINUTE, SMALL_BYTES
from genserver.db.models import Blob, Submission, SubmittedFile

_IS_RECENT = (
    Submission.person_id == bindparam("person"),
    Submission.received_at > bindparam("since"),
)
_RECENT = select(Submission.received_at).where(*_IS_RECENT)
_RECENT_BYTES = select(func.sum(func.length(Blob.content))).where(
    col(Blob.sha256).in_(select(SubmittedFile.sha256).join(Submission).where(*_IS_RECENT))
)

_A_MINUTE = Text("{count} submissions a minute", "1분에 제출 {count}번").format(
    count=MAX_PER_MINUTE
)
_A_DAY = Text("{mb:,} MB of files a day", "하루에 파일 {mb:,} MB").format(
    mb=MAX_BYTES_PER_DAY // 1_000_000
)


def check_rate(session: Session, person_id: int, at: datetime) -> None:
    window_start = at - timedelta(minutes=1)
    recent = (
        session.connection().scalars(_RECENT, {"person": person_id, "since": window_start}).all()
    )
    if len(recent) >= MAX_PER_MINUTE:
        raise rate_limited(math.ceil((min(recent) - window_start).total_seconds()), _A_MINUTE)


def check_volume(session: Session, person_id: int, at: datetime, new_bytes: int) -> None:
    if new_bytes <= SMALL_BYTES:
        return
    since = at - timedelta(days=1)
    day = {"person": person_id, "since": since}
    if (session.exec(_RECENT_BYTES, params=day).one() or 0) + new_bytes > MAX_BYTES_PER_DAY:
        oldest = min(session.exec(_RECENT, params=day))
        raise rate_limited(math.ceil((oldest - since).total_seconds()), _A_DAY)
