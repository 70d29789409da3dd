"""Staff answer an appeal, and may mark its question in the same step."""

from collections.abc import Mapping
from types import MappingProxyType

from sqlmodel import Session

from gengrader.core.text import Text, join
from genserver.core.clock import now
from genserver.core.errors import conflict, invalid
from genserver.core.points import as_points, as_thousandths
from genserver.core.validation import Change, Remark
from genserver.db.database import Database
from genserver.db.models import Appeal, Person, Submission
from genserver.features import audit
from genserver.features.appeals import letters
from genserver.features.appeals.asking import log
from genserver.features.appeals.reading import AppealView, for_staff, for_student, require_appeal
from genserver.features.catalog import Catalog
from genserver.features.grades.compute import ComputedGrade, compute_grade
from genserver.features.grades.queries import load_grade_inputs
from genserver.features.marking import marks
from genserver.features.marking.answers import identify_answers
from genserver.features.marking.marks import MarkView, NewMark
from genserver.features.notices.posting import PostOffice
from genserver.features.syllabus.standing import is_final

_NO_TEXT = Text("Write an answer for the student.", "학생에게 보낼 답변을 입력하세요.")
_ALREADY = Text(
    "{marker} has answered this appeal, so yours was not saved.",
    "{marker} 님이 먼저 답변했으므로 저장하지 않았습니다.",
)
_WITHDRAWN = Text(
    "The student has withdrawn this appeal, so nothing was saved.",
    "학생이 이의 신청을 철회하여 저장하지 않았습니다.",
)
_ANSWERED = Text("Appeal {id} is answered.", "{id}번 이의 신청에 답변했습니다.")
_MOVED = Text("The grade went from {old} to {new}.", "성적이 {old}점에서 {new}점으로 바뀌었습니다.")
_STAYS = Text("The grade stays {new}.", "성적은 {new}점 그대로입니다.")
_OTHER_COUNTS = Text(
    "Submission {id} counts, not this one.",
    "성적에는 이 제출물이 아니라 {id}번 제출물이 반영됩니다.",
)
_SET_BY_HAND = Text(
    "The grade is set by hand, so no mark changes it.",
    "성적을 직접 지정해 두어 채점을 바꿔도 성적은 그대로입니다.",
)
_HELD = Text(
    "The student can read the answer once the question's points are released.",
    "학생은 이 문항의 점수가 공개된 뒤에 답변을 볼 수 있습니다.",
)
_FINAL = Text(
    "Final grades are frozen, and change only when an instructor takes the difference.",
    "최종 성적은 확정되어 있어 교수자가 차이를 반영해야 바뀝니다.",
)


class NewAnswer(Change):
    text: Remark
    mark: NewMark | None = None  # Without a comment of its own, it keeps the mark's.


class Answered(AppealView):
    outcome: str  # What it did to the grade.


def answer(
    database: Database,
    catalog: Catalog,
    actor: audit.Actor,
    id: int,
    new: NewAnswer,
    office: PostOffice,
    language: str,
    seen_items: Mapping[int, str] = MappingProxyType({}),
) -> Answered:
    if not new.text:
        raise invalid(_NO_TEXT)
    if new.mark:
        with database.reading() as session:
            appeal = _open_appeal(session, id)
        identify_answers(database, catalog, appeal.submission_id, appeal.question)
    with database.writing() as session:
        appeal = _open_appeal(session, id)
        submission = session.get_one(Submission, appeal.submission_id)
        student, before = session.get_one(Person, appeal.person_id), _grade(session, submission)
        if new.mark:
            _mark(session, actor, appeal, new.mark, seen_items)
        appeal.state, appeal.answer, appeal.answered_at = "answered", new.text, now()
        appeal.marker = actor.login if actor else None
        log(session, actor, "appeal_answered", appeal)
        letters.tell_student(session, appeal, office)
        after, seen = _grade(session, submission), for_student(session, appeal, submission, student)
        outcome = [
            _ANSWERED.format(id=id),
            _effect(before, after),
            _why_not_counted(after, submission.id),
            None if seen and seen.answer else _HELD,
            _FINAL if before.score != after.score and is_final(session) else None,
        ]
        view = for_staff(appeal, submission, student)
        return Answered(**dict(view), outcome=join(outcome, " ").pick(language))


def why_not_counted(database: Database, submission_id: int) -> Text | None:
    with database.reading() as session:
        grade = _grade(session, session.get_one(Submission, submission_id))
    return _why_not_counted(grade, submission_id)


def _open_appeal(session: Session, id: int) -> Appeal:
    appeal = require_appeal(session, id)
    if appeal.state == "answered":
        raise conflict(_ALREADY.format(marker=appeal.marker or "genserver"))
    if appeal.state == "withdrawn":
        raise conflict(_WITHDRAWN)
    return appeal


def _mark(
    session: Session, actor: audit.Actor, appeal: Appeal, new: NewMark, seen: Mapping[int, str]
) -> None:
    before = marks.mark_of(session, appeal.submission_id, appeal.question)
    marks.require_plausible(before, new)
    if "comment" not in new.given():
        new = new.model_copy(update={"comment": before.comment})
    after = marks.put_mark(session, actor, appeal.submission_id, appeal.question, new, seen)
    appeal.points_before, appeal.points_after = _points(before), _points(after)


def _points(mark: MarkView) -> int | None:
    points = mark.automatic_points if mark.points is None else mark.points
    return None if points is None else as_thousandths(points)


def _grade(session: Session, submission: Submission) -> ComputedGrade:
    return compute_grade(load_grade_inputs(session, submission.assignment, submission.person_id))


def _effect(before: ComputedGrade, after: ComputedGrade) -> Text | None:
    if after.score is None:
        return None
    words = _STAYS if before.score == after.score else _MOVED
    return words.format(old=as_points(before.score or 0), new=as_points(after.score))


def _why_not_counted(grade: ComputedGrade, submission_id: int) -> Text | None:
    if grade.state in ("overridden", "excused"):
        return _SET_BY_HAND
    if grade.counted_id in (None, submission_id):
        return None
    return _OTHER_COUNTS.format(id=grade.counted_id)
