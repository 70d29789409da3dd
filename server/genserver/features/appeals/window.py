"""Which verdicts a student can appeal, and until when."""

from datetime import datetime, timedelta

from sqlmodel import Session, col, func, select

from gengrader.core.text import Text
from genserver.core.clock import now
from genserver.core.timezones import days_later, end_of
from genserver.db.models import Appeal, AuditEntry, CourseDetails, Mark, Result, Submission
from genserver.features import audit
from genserver.features.grades.queries import answer_key
from genserver.features.policy.effective import EffectivePolicy

_DATES = ("due", "closes", "grace_minutes")
_DEADLINE = ("policy", "deadline")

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
    marks = session.exec(select(Mark).filter_by(**whose))
    marked = {(mark.question, mark.sha256): mark for mark in marks}
    answers = select(Appeal.question, Appeal.answered_at).filter_by(
        submission_id=submission.id, state="answered"
    )
    answered = dict(session.exec(answers.order_by(col(Appeal.id))).all())
    changed = _last_changes(session, submission)
    shown, released = changed.get(("policy", "hidden")), changed.get(("policy", "marks_released"))
    shared = [_counts_since(session, submission, result), effective.deadline(), shown]
    found = {}
    for id in (check["id"] for check in result.checks):
        if why_unseen(effective, submission, result, id):
            continue
        key = answer_key(submission.instance_id, (submission.answers or {}).get(id, ""))
        key = result.to_mark[id][0] if id in result.to_mark else key
        waited = effective.policy.is_exam or _awaits_release(effective, result, id)
        waited |= id in (result.sealed or {}) and effective.deadline() is None
        moments = [*shared, answered.get(id), released if waited else None]
        if mark := marked.get((id, key)):
            moments += [mark.marked_at, changed.get(("rubric", id)) if mark.items else None]
        else:
            moments.append(changed.get(("taken back", id)))
        if id in result.to_mark:
            moments.append(changed.get(("policy", "completion_only")))
        if id in (result.sealed or {}):  # A deadline that is moved into the past unseals it.
            moments.append(changed.get(_DEADLINE))
        start = max(filter(None, moments)).replace(second=0, microsecond=0)
        # Pages show the minute, so all of that minute counts.
        found[id] = end_of(days_later(start, days, effective.zone))
    return found


def _awaits_release(effective: EffectivePolicy, result: Result, question: str) -> bool:
    return question in result.to_mark and question not in effective.policy.completion_only


def _last_changes(session: Session, submission: Submission) -> dict[tuple[str, str], datetime]:
    """From the log: when each thing last changed that can show this student other points."""
    whose, where = col(AuditEntry.person_id), col(AuditEntry.assignment)
    is_theirs = whose == submission.person_id
    log = select(AuditEntry.at, AuditEntry.action, AuditEntry.changes).where(
        col(AuditEntry.action).in_(("policy", "extension", "accommodation", "rubric", "mark")),
        ((where == submission.assignment) & whose.is_(None))
        | (is_theirs & ((where == submission.assignment) | where.is_(None))),
    )
    found = {}
    for at, action, changes in session.exec(log.order_by(col(AuditEntry.id))):
        for name, (old, new) in changes.items():
            if action == "policy":
                found[_DEADLINE if name in _DATES else (action, name)] = at
            elif action == "rubric":  # An item is logged as its points, and then its words.
                if old and str(old).split()[:1] != str(new).split()[:1]:
                    found[action, name] = at
            elif action == "mark":
                if audit.TAKEN_BACK in changes:
                    found["taken back", name] = at
            elif old and (name == "until" or (name == "days" and (new or 0) < old)):
                found[_DEADLINE] = at
    return found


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
