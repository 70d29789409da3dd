"""Which verdicts a student can appeal, and until when."""

from datetime import datetime, timedelta

from sqlmodel import Session, col, func, select

from gengrader.core.text import Text
from genserver.core.clock import now
from genserver.core.timezones import days_later, end_of
from genserver.db.models import Appeal, AuditEntry, CourseDetails, Mark, Result, Submission
from genserver.features.grades.queries import answer_key
from genserver.features.policy.effective import EffectivePolicy

_NOT_RELEASED = Text(
    "The points for this question are not released yet. You can appeal once they are.",
    "이 문항의 점수는 아직 공개되지 않았습니다. 공개된 뒤에 이의 신청을 할 수 있습니다.",
)


def appeal_days(session: Session) -> int:
    return (session.get(CourseDetails, 1) or CourseDetails()).appeal_days


def why_unseen(
    effective: EffectivePolicy, submission: Submission, result: Result, question: str
) -> Text | None:
    """While a student may not know a question's points, they neither appeal nor read an answer."""
    policy = effective.policy
    is_unseen = (
        policy.hidden
        or effective.withholds(submission.received_at, now())
        or (question in (result.sealed or {}) and not effective.is_unsealed(now()))
        or (_awaits_release(effective, result, question) and not policy.marks_released)
    )
    return _NOT_RELEASED if is_unseen else None


def last_moments(
    session: Session, effective: EffectivePolicy, submission: Submission, result: Result
) -> dict[str, datetime]:
    """By question, for those whose points the student can see. It may be in the past."""
    if not (days := appeal_days(session)):
        return {}
    whose = {"person_id": submission.person_id, "assignment": submission.assignment}
    marks = session.exec(select(Mark.question, Mark.sha256, Mark.marked_at).filter_by(**whose))
    marked = {(question, key): at for question, key, at in marks}
    answers = select(Appeal.question, Appeal.answered_at).filter_by(
        submission_id=submission.id, state="answered"
    )
    answered = dict(session.exec(answers.order_by(col(Appeal.id))).all())
    shown, released = _shown_and_released(session, submission.assignment)
    shared = [_counts_since(session, submission, result), effective.deadline(), shown]
    found = {}
    for id in (check["id"] for check in result.checks):
        if why_unseen(effective, submission, result, id):
            continue
        key = answer_key(submission.instance_id, (submission.answers or {}).get(id, ""))
        key = result.to_mark[id][0] if id in result.to_mark else key
        waited = effective.policy.is_exam or _awaits_release(effective, result, id)
        waited |= id in (result.sealed or {}) and effective.deadline() is None
        moments = [*shared, marked.get((id, key)), answered.get(id), released if waited else None]
        start = max(filter(None, moments)).replace(second=0, microsecond=0)
        # Pages show the minute, so all of that minute counts.
        found[id] = end_of(days_later(start, days, effective.zone))
    return found


def _awaits_release(effective: EffectivePolicy, result: Result, question: str) -> bool:
    return question in result.to_mark and question not in effective.policy.completion_only


def _shown_and_released(
    session: Session, assignment: str
) -> tuple[datetime | None, datetime | None]:
    """When the assignment last stopped being hidden, and when its marks were last released."""
    log = select(AuditEntry.at, AuditEntry.changes).filter_by(
        action="policy", assignment=assignment, person_id=None
    )
    shown = released = None
    for at, changes in session.exec(log.order_by(col(AuditEntry.id))):
        shown = at if "hidden" in changes else shown
        released = at if "marks_released" in changes else released
    return shown, released


def _counts_since(session: Session, submission: Submission, result: Result) -> datetime:
    """A regrade makes its results for a preview, and students see them once it is applied."""
    first = select(func.min(Result.id)).filter_by(submission_id=submission.id)
    if session.exec(first).one() == result.id:
        return result.graded_at
    applied = select(AuditEntry.at).where(
        col(AuditEntry.action).in_(("regrade", "publish")),
        col(AuditEntry.assignment) == submission.assignment,
        col(AuditEntry.person_id).is_(None),
        col(AuditEntry.at) >= result.graded_at - timedelta(seconds=1),
    )
    return session.exec(applied.order_by(col(AuditEntry.id))).first() or result.graded_at
