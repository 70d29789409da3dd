"""How one student's grade is made up, from what is released to them."""

from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel
from sqlmodel import Session

from gengrader.core.text import Text
from genserver.core.clock import now
from genserver.core.points import Points, as_points, as_points_or_none
from genserver.db.database import Database
from genserver.db.models import FinalGrade, Finalization, Person
from genserver.features.catalog import Catalog
from genserver.features.grades.compute import compute_grade
from genserver.features.grades.missing import load_closings
from genserver.features.grades.queries import load_grade_inputs
from genserver.features.policy.visibility import visible_assignments
from genserver.features.syllabus.categories import load_parts
from genserver.features.syllabus.columns import load_columns, load_scores
from genserver.features.syllabus.percent import Counted, compute_percent, ratio

_SO_FAR = Text(
    "Your grade on the work due so far: {due}%.", "지금까지 마감된 과제 기준 환산 점수: {due}%."
)
_WITH_EARLY = Text(
    "Your grade on the work due so far: {due}%. With what you sent early: {all}%.",
    "지금까지 마감된 과제 기준 환산 점수: {due}%. 미리 제출한 과제까지 넣으면 {all}%.",
)
_ONLY_EARLY = Text(
    "Nothing that counts is due yet. Your grade on what you sent early: {all}%.",
    "반영되는 과제 중 마감된 것이 아직 없습니다. 미리 제출한 과제 기준 환산 점수: {all}%.",
)


class ItemView(BaseModel):
    id: str
    title: str
    state: Literal["graded", "missing", "excused", "not_yet"]
    score: Points | None
    max_score: Points
    percent: Points | None
    dropped: bool = False
    may_rise: bool = False  # Marks or sealed points are still to come.
    imported: bool = False


class CategoryStanding(BaseModel):
    name: str
    weight: Points
    drop_lowest: int
    percent: Points | None
    items: list[ItemView]


class Standing(BaseModel):
    percent: Points | None
    due_percent: Points | None  # Without work that was sent ahead of its due time.
    summary: str | None  # None while there are no categories, or nothing counts.
    categories: list[CategoryStanding]
    others: list[ItemView]  # In no category.
    letter: str | None = None  # Their final grade, once it is released.

    @property
    def is_set_up(self) -> bool:
        return bool(self.categories) or any(each.imported for each in self.others)


class _Item(NamedTuple):
    view: ItemView
    counted: Counted | None
    is_due: bool = True


def get_standing(database: Database, catalog: Catalog, student: Person, language: str) -> Standing:
    """Staff have none: their own work is only a trial."""
    with database.reading() as session:
        parts, items, letter = [], {}, _released_letter(session, student)
        if not student.is_staff:
            parts = load_parts(session)
            items = _assignments(session, catalog, student, now(), language)
            items |= _imported(session, student, has_parts=bool(parts))
    work = {id: it.counted for id, it in items.items() if it.counted}
    result = compute_percent(parts, work)
    due = compute_percent(parts, {id: it for id, it in work.items() if items[id].is_due}).percent
    for id in (id for part in result.parts.values() for id in part.dropped):
        items[id].view.dropped = True
    words = _ONLY_EARLY if due is None else _SO_FAR if due == result.percent else _WITH_EARLY
    summary = words.format(due=due, all=result.percent).pick(language)
    placed = {id for part in parts for id in part.members}
    return Standing(
        percent=result.percent,
        due_percent=due,
        summary=summary if parts and result.percent is not None else None,
        categories=[
            CategoryStanding(
                name=part.name,
                weight=as_points(part.weight),
                drop_lowest=part.drop_lowest,
                percent=result.parts[part.name].percent,
                items=[items[id].view for id in part.members if id in items],
            )
            for part in parts
        ],
        others=[it.view for id, it in items.items() if id not in placed],
        letter=letter,
    )


def is_final(session: Session) -> bool:
    return session.get(Finalization, 1) is not None


def _released_letter(session: Session, student: Person) -> str | None:
    state = session.get(Finalization, 1)
    grade = session.get(FinalGrade, student.id) if state and state.is_released else None
    return grade.letter if grade else None


def _assignments(
    session: Session, catalog: Catalog, student: Person, at: datetime, language: str
) -> dict[str, _Item]:
    closings, items = load_closings(session, catalog, at), {}
    for id, listing in visible_assignments(session, catalog, student).items():
        inputs = load_grade_inputs(session, id, student.id)
        grade, effective = compute_grade(inputs.as_released(at)), inputs.effective_policy
        is_zero = id in closings and closings[id].is_zero(student.id, student.section)
        is_missing = is_zero and grade.state == "not_submitted"
        view = _view(id, listing.title.pick(language), grade.score, listing.max_points, is_missing)
        view.state = "excused" if grade.state == "excused" else view.state
        is_sealed = inputs.has_sealed and not effective.is_unsealed(at) and not inputs.override
        view.may_rise = bool(grade.pending) or is_sealed
        counted = Counted(grade.score or 0, listing.max_points, effective.policy.weight)
        deadline = effective.last_moment(late_days=0) or effective.last_moment()
        counts = view.state in ("graded", "missing")
        items[id] = _Item(view, counted if counts else None, deadline is None or at > deadline)
    return items


def _imported(session: Session, student: Person, *, has_parts: bool) -> dict[str, _Item]:
    scores, items = load_scores(session, person_id=student.id), {}
    for column in load_columns(session):
        if not column.hidden:
            state, points = scores.get((column.id, student.id), ("not_yet", None))
            view = _view(column.name, column.title, points, column.max_points, state == "missing")
            view.imported, view.state = True, "excused" if state == "excused" else view.state
            counts = has_parts and state in ("graded", "missing")
            counted = Counted(points or 0, column.max_points) if counts else None
            items[column.name] = _Item(view, counted)
    return items


def _view(id: str, title: str, score: int | None, maximum: int, is_missing: bool) -> ItemView:
    return ItemView(
        id=id,
        title=title,
        state="missing" if is_missing else "not_yet" if score is None else "graded",
        score=as_points_or_none(score),
        max_score=as_points(maximum),
        percent=0 if is_missing else None if score is None else ratio(score, maximum),
    )
