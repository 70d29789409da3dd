"""Marking one file. A marker names the version that they saw, so no mark is lost unseen."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from types import MappingProxyType

from pydantic import BaseModel, Field
from sqlmodel import Session

from gengrader.core.text import Text, quoted
from genserver.core.clock import now
from genserver.core.errors import NO_SUCH_SUBMISSION, conflict, invalid, not_found
from genserver.core.points import Points, as_points, as_thousandths
from genserver.core.validation import Change, Remark, RowId, SignedPoints
from genserver.db.database import Database
from genserver.db.models import Blob, Mark, Person, Result, Submission
from genserver.features import audit
from genserver.features.grades.compute import GivenMark, points_of
from genserver.features.grades.stored import refresh_grade
from genserver.features.marking.feedback import find_mark, rubric_items
from genserver.features.marking.rubrics import MAX_ITEMS

_NOTHING_TO_MARK = Text(
    "Submission {id} has no file to mark for `{question}`.",
    "{id}번 제출물에는 `{question}` 문항의 채점할 파일이 없습니다.",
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
    "This file has no mark yet, so its `version` is 0. Your mark was not saved.",
    "아직 채점하지 않은 파일이어서 `version`은 0입니다. 채점을 저장하지 않았습니다.",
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
    file: str
    max_points: Points
    points: Points | None = None  # None until it is marked.
    items: list[int] = []
    adjustment: Points = 0
    from_full: bool = False
    comment: str = ""
    marker: str | None = None
    marked_at: datetime | None = None
    version: int = 0


class NewMark(Change):
    """The points are the items' and the adjustment, kept between 0 and the question's own.

    They count down from full marks with `from_full`, and whenever the mark only deducts.
    """

    items: list[RowId] = Field(default=[], max_length=MAX_ITEMS)
    adjustment: SignedPoints = 0
    from_full: bool = False
    comment: Remark = ""
    version: RowId = 0


@dataclass(frozen=True)
class _File:
    submission: Submission
    question: str
    path: str
    sha256: str
    max_points: int


def get_mark(database: Database, submission_id: int, question: str) -> MarkView:
    with database.reading() as session:
        return _view(session, _file(session, submission_id, question))


def get_marked_file(database: Database, submission_id: int, question: str) -> bytes:
    with database.reading() as session:
        return session.get_one(Blob, _file(session, submission_id, question).sha256).content


def only_deducts(points: Iterable[float]) -> bool:
    """Such a mark counts down from full marks."""
    return max(points, default=0) < 0


def require_plausible(database: Database, submission_id: int, question: str, new: NewMark) -> None:
    """For a mark typed into the page, where more points than the question has are a slip."""
    full = get_mark(database, submission_id, question).max_points
    if abs(new.adjustment) > full:
        raise invalid(_TOO_MANY_POINTS.format(full=full))


def save_mark(
    database: Database,
    actor: audit.Actor,
    submission_id: int,
    question: str,
    new: NewMark,
    seen_items: Mapping[int, str] = MappingProxyType({}),
) -> MarkView:
    """`seen_items` has the version of each rubric item, as the marker's page showed it."""
    with database.writing() as session:
        file = _file(session, submission_id, question)
        submission, before = file.submission, _view(session, file)
        if new.version and not before.version:
            raise conflict(_NOT_MARKED)
        if new.version != before.version:
            marker = before.marker or "genserver"
            raise conflict(_ALREADY_MARKED.format(marker=marker, points=before.points))
        items = rubric_items(session, submission.assignment, question)
        rubric = {it.id: it.points for it in items}
        for item in (it for it in items if it.id in new.items and it.id in seen_items):
            if seen_items[item.id] != str(item.version):
                raise conflict(_ITEM_CHANGED.format(points=as_points(item.points), text=item.text))
        if unknown := set(new.items) - rubric.keys():
            raise conflict(_ITEM_GONE.format(id=min(unknown)))
        mark = find_mark(session, submission, question, file.sha256) or Mark(
            person_id=submission.person_id,
            assignment=submission.assignment,
            question=question,
            sha256=file.sha256,
        )
        mark.items, mark.adjustment = sorted(set(new.items)), as_thousandths(new.adjustment)
        parts = [rubric[id] for id in mark.items] + ([mark.adjustment] if mark.adjustment else [])
        mark.from_full = new.from_full or only_deducts(parts)
        mark.comment, mark.marker = new.comment, actor.login if actor else None
        mark.marked_at, mark.version = now(), mark.version + 1
        session.add(mark)
        after = _view(session, file)
        audit.record(
            session,
            actor,
            "mark",
            person=session.get(Person, submission.person_id),
            assignment=submission.assignment,
            before=_logged(before),
            after=_logged(after),
        )
        refresh_grade(session, submission.assignment, submission.person_id)
    return after


def _file(session: Session, submission_id: int, question: str) -> _File:
    submission = session.get(Submission, submission_id) if 0 < submission_id < 2**31 else None
    if submission is None:
        raise not_found(NO_SUCH_SUBMISSION)
    result = session.get(Result, submission.result_id) if submission.result_id else None
    if submission.is_practice or result is None or question not in result.to_mark:
        raise not_found(_NOTHING_TO_MARK.format(id=submission_id, question=quoted(question, 60)))
    path = next(check["file"] for check in result.checks if check["id"] == question)
    return _File(submission, question, path, *result.to_mark[question])


def _view(session: Session, file: _File) -> MarkView:
    submission = file.submission
    student = session.get_one(Person, submission.person_id)
    view = MarkView(
        submission=submission.id,
        assignment=submission.assignment,
        question=file.question,
        student=student.login,
        name=student.name,
        file=file.path,
        max_points=as_points(file.max_points),
    )
    if mark := find_mark(session, submission, file.question, file.sha256):
        rubric = rubric_items(session, submission.assignment, file.question)
        used = [item for item in rubric if item.id in mark.items]
        given = mark.adjustment + sum(item.points for item in used)
        view.points = as_points(points_of(GivenMark(given, mark.from_full), file.max_points))
        view.from_full = mark.from_full
        view.items, view.adjustment = [item.id for item in used], as_points(mark.adjustment)
        view.comment, view.marker = mark.comment, mark.marker
        view.marked_at, view.version = mark.marked_at, mark.version
    return view


def _logged(view: MarkView) -> dict[str, object]:
    return {
        view.question: view.points,
        "items": view.items or None,
        "comment": view.comment or None,
    }
