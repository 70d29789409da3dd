"""Marking one answer. A marker names the version that they saw, so no mark is lost unseen."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from types import MappingProxyType

from pydantic import AliasChoices, BaseModel, Field
from sqlmodel import Session, select

from gengrader.core.text import Text
from genserver.core.clock import now
from genserver.core.errors import conflict, invalid, not_found
from genserver.core.points import Points, as_points, as_thousandths
from genserver.core.validation import Change, Remark, RowId, SignedPoints
from genserver.db.database import Database
from genserver.db.models import AuditEntry, Blob, Mark, Person, Submission
from genserver.features import audit
from genserver.features.catalog import Catalog
from genserver.features.grades.compute import GivenMark, points_of, scaled
from genserver.features.grades.stored import refresh_grade
from genserver.features.marking.answers import Answer, find_answer, identify_answers
from genserver.features.marking.feedback import find_mark, rubric_items
from genserver.features.marking.rubrics import MAX_ITEMS

_NO_FILE = Text(
    "Submission {id} has no file to mark for `{question}`.",
    "{id}번 제출물에는 `{question}` 문항의 채점할 파일이 없습니다.",
)
_OUT_OF_RANGE = Text(
    "Give `{question}` between 0 and {full} points. They replace its automatic points.",
    "`{question}` 문항에는 0점부터 {full}점까지 줄 수 있습니다. 이 점수가 자동 채점 점수를 대신합니다.",
)
_NOTHING_GIVEN = Text("Give points, or write a comment.", "점수를 입력하거나 의견을 쓰세요.")
_VOIDED = Text(
    "`{question}` is voided, so everyone has its points. You can still write a comment.",
    "`{question}` 문항은 무효 처리되어 모두 만점을 받습니다. 의견은 남길 수 있습니다.",
)
_NO_MARK = Text("This answer has no mark to take back.", "이 답안에는 취소할 채점이 없습니다.")
_ALREADY_COMMENTED = Text(
    "{marker} has commented on this, and your change was not saved. Look at theirs before you "
    "replace it.",
    "{marker} 님이 먼저 의견을 남겼으므로 저장하지 않았습니다. 그 의견을 확인한 뒤에 바꾸세요.",
)
_ALREADY_MARKED = Text(
    "{marker} has given this {points} points, and your mark was not saved. Look at theirs before "
    "you replace it.",
    "{marker} 님이 먼저 {points}점을 주었으므로 저장하지 않았습니다. 그 채점을 확인한 뒤에 바꾸세요.",
)
_TOO_MANY_POINTS = Text(
    "This question has only {full} points, so nothing was saved.",
    "이 문항은 {full}점 만점이어서 저장하지 않았습니다.",
)
_NOT_MARKED = Text(
    "This answer has no mark yet, or it was taken back, so its `version` is 0. Your mark was not saved.",
    "채점되어 있지 않은 답안이어서 `version`은 0입니다. 채점을 저장하지 않았습니다.",
)
_ITEM_CHANGED = Text(
    "Your mark was not saved, because an item that you ticked is now: {points:+} {text}. Check it, "
    "then save again.",
    "선택한 기준이 그사이 바뀌어 저장하지 않았습니다(현재: {points:+} {text}). 확인한 뒤 다시 저장하세요.",
)
_ITEM_GONE = Text(
    "Item {id} is not in this question's rubric. Someone may have deleted it.",
    "{id}번 기준은 이 문항의 채점 기준에 없습니다. 다른 사람이 삭제했을 수 있습니다.",
)


class MarkView(BaseModel):
    submission: int
    assignment: str
    question: str
    student: str
    name: str
    file: str  # The one that awaits staff. Empty if the answer has automatic points.
    max_points: Points
    automatic_points: Points | None = None
    points: Points | None = None  # None until it is marked, and for a comment alone.
    items: list[int] = []
    adjustment: Points = 0
    from_full: bool = False
    comment: str = ""
    marker: str | None = None
    marked_at: datetime | None = None
    version: int = 0

    @property
    def given_points(self) -> Points | None:
        """The marker's own, where `points` are those that count."""
        return self.points if self.file or self.points is None else self.adjustment

    @property
    def has_given_way(self) -> bool:
        """To the grader, which now gives more."""
        return self.points != self.given_points


class NewMark(Change):
    """The points are the items' and the adjustment, kept between 0 and the question's own.

    They count down from full marks with `from_full`, and whenever the mark only deducts.
    On an answer with automatic points they replace those, and a comment alone leaves those.
    """

    items: list[RowId] = Field(default=[], max_length=MAX_ITEMS)
    adjustment: SignedPoints = Field(
        default=0, validation_alias=AliasChoices("adjustment", "points")
    )
    from_full: bool = False
    comment: Remark = ""
    version: RowId = 0


def get_mark(database: Database, catalog: Catalog, submission_id: int, question: str) -> MarkView:
    identify_answers(database, catalog, submission_id, question)
    with database.reading() as session:
        return mark_of(session, submission_id, question)


def mark_of(session: Session, submission_id: int, question: str) -> MarkView:
    return _view(session, find_answer(session, submission_id, question))


def get_marked_file(database: Database, submission_id: int, question: str) -> bytes:
    with database.reading() as session:
        answer = find_answer(session, submission_id, question)
        if answer.is_automatic:
            raise not_found(_NO_FILE.format(id=submission_id, question=question))
        return session.get_one(Blob, answer.key).content


def only_deducts(points: Iterable[float]) -> bool:
    """Such a mark counts down from full marks."""
    return max(points, default=0) < 0


def require_plausible(present: MarkView, new: NewMark) -> None:
    """For a mark typed into the page, where more points than the question has are a slip."""
    if abs(new.adjustment) > present.max_points:
        raise invalid(_TOO_MANY_POINTS.format(full=present.max_points))


def save_mark(
    database: Database,
    catalog: Catalog,
    actor: audit.Actor,
    submission_id: int,
    question: str,
    new: NewMark,
    seen_items: Mapping[int, str] = MappingProxyType({}),
) -> MarkView:
    """`seen_items` has the version of each rubric item, as the marker's page showed it."""
    identify_answers(database, catalog, submission_id, question)
    with database.writing() as session:
        return put_mark(session, actor, submission_id, question, new, seen_items)


def put_mark(
    session: Session,
    actor: audit.Actor,
    submission_id: int,
    question: str,
    new: NewMark,
    seen_items: Mapping[int, str],
) -> MarkView:
    """After `identify_answers`."""
    answer = find_answer(session, submission_id, question)
    submission, before = answer.submission, _view(session, answer)
    _require_version(before, new.version)
    rubric = _ticked(session, answer, new, seen_items)
    mark = find_mark(session, submission, question, answer.key) or Mark(
        person_id=submission.person_id,
        assignment=submission.assignment,
        question=question,
        sha256=answer.key,
        version=_last_taken_back(session, submission),
    )
    if answer.is_automatic:
        _replace_points(mark, answer, new)
    else:
        mark.items, mark.adjustment = sorted(rubric), as_thousandths(new.adjustment)
        parts = [*rubric.values()] + ([mark.adjustment] if mark.adjustment else [])
        mark.from_full = new.from_full or only_deducts(parts)
    mark.comment, mark.marker = new.comment, actor.login if actor else None
    mark.marked_at, mark.version = now(), mark.version + 1
    session.add(mark)
    return _record(session, actor, answer, before)


def take_back(
    database: Database,
    catalog: Catalog,
    actor: audit.Actor,
    submission_id: int,
    question: str,
    version: int | None = None,
) -> MarkView:
    """The answer has its automatic points again, or awaits staff again."""
    identify_answers(database, catalog, submission_id, question)
    with database.writing() as session:
        answer = find_answer(session, submission_id, question)
        if (mark := find_mark(session, answer.submission, question, answer.key)) is None:
            raise not_found(_NO_MARK)
        before = _view(session, answer)
        _require_version(before, before.version if version is None else version)
        session.delete(mark)
        return _record(session, actor, answer, before)


def _last_taken_back(session: Session, submission: Submission) -> int:
    """Versions go on from there, or a page that showed the old mark could replace the new one."""
    whose = {"person_id": submission.person_id, "assignment": submission.assignment}
    log = session.exec(select(AuditEntry.changes).filter_by(action="mark", **whose))
    return max((it[audit.TAKEN_BACK][0] for it in log if audit.TAKEN_BACK in it), default=0)


def _require_version(present: MarkView, seen: int) -> None:
    if seen and not present.version:
        raise conflict(_NOT_MARKED)
    if seen != present.version:
        words = _ALREADY_COMMENTED if present.points is None else _ALREADY_MARKED
        marker = present.marker or "genserver"
        raise conflict(words.format(marker=marker, points=present.given_points))


def _ticked(
    session: Session, answer: Answer, new: NewMark, seen: Mapping[int, str]
) -> dict[int, int]:
    """The points of each item."""
    rubric = rubric_items(session, answer.submission.assignment, answer.question)
    items = [item for item in rubric if item.id in new.items and not answer.is_automatic]
    for item in items:
        if item.id in seen and seen[item.id] != str(item.version):
            raise conflict(_ITEM_CHANGED.format(points=as_points(item.points), text=item.text))
    if unknown := set(new.items) - {item.id for item in items}:
        raise conflict(_ITEM_GONE.format(id=min(unknown)))
    return {item.id: item.points for item in items}


def _replace_points(mark: Mark, answer: Answer, new: NewMark) -> None:
    full, submission = answer.max_points, answer.submission
    points, effect = as_thousandths(new.adjustment) + new.from_full * full, "comments"
    if not (new.from_full or "adjustment" in new.given()):
        if not new.comment:
            raise invalid(_NOTHING_GIVEN)
    elif points == _points_given(mark, full):
        # They come back with each new comment, and say nothing of what the grader gives by now.
        if submission.status == "invalid":  # Such work counts only by a mark given on it.
            mark.given_on = submission.id
        return
    elif answer.check.get("is_voided"):
        raise invalid(_VOIDED.format(question=answer.question))
    elif not 0 <= points <= full:
        raise invalid(_OUT_OF_RANGE.format(question=answer.question, full=as_points(full)))
    else:
        effect = "lowers" if points < answer.check["points"] else "raises"
    mark.adjustment, mark.effect, mark.out_of, mark.given_on = points, effect, full, submission.id


def _points_given(mark: Mark, full: int) -> int | None:
    """In place of the automatic ones, out of what the question is worth now."""
    if not mark.out_of or mark.effect == "comments":
        return None
    return scaled(mark.adjustment, mark.out_of, full)


def _record(session: Session, actor: audit.Actor, answer: Answer, before: MarkView) -> MarkView:
    submission, after = answer.submission, _view(session, answer)
    audit.record(
        session,
        actor,
        "mark",
        person=session.get(Person, submission.person_id),
        assignment=submission.assignment,
        before=_logged(before) | ({} if after.version else {audit.TAKEN_BACK: before.version}),
        after=_logged(after),
    )
    refresh_grade(session, submission.assignment, submission.person_id)
    return after


def _view(session: Session, answer: Answer) -> MarkView:
    submission, full = answer.submission, answer.max_points
    student = session.get_one(Person, submission.person_id)
    view = MarkView(
        submission=submission.id,
        assignment=submission.assignment,
        question=answer.question,
        student=student.login,
        name=student.name,
        file=answer.check["file"] or "",
        max_points=as_points(full),
        automatic_points=as_points(answer.check["points"]) if answer.is_automatic else None,
    )
    if (mark := find_mark(session, submission, answer.question, answer.key)) is None:
        return view
    view.comment, view.marker = mark.comment, mark.marker
    view.marked_at, view.version = mark.marked_at, mark.version
    if not answer.is_automatic:
        rubric = rubric_items(session, submission.assignment, answer.question)
        used = [item for item in rubric if item.id in mark.items]
        given = mark.adjustment + sum(item.points for item in used)
        view.points = as_points(points_of(GivenMark(given, mark.from_full), full))
        view.from_full = mark.from_full
        view.items, view.adjustment = [item.id for item in used], as_points(mark.adjustment)
    elif (own := _points_given(mark, full)) is not None:
        view.adjustment = as_points(own)
        view.points = as_points(
            own if mark.effect == "lowers" else max(own, answer.check["points"])
        )
    return view


def _logged(view: MarkView) -> dict[str, object]:
    return {
        view.question: view.given_points,
        "items": view.items or None,
        "comment": view.comment or None,
    }
