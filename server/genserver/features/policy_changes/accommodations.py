"""One student's extra days, and their time in exams. Why they have them is for instructors only."""

import contextlib
import unicodedata
from typing import Annotated

import pydantic
from sqlmodel import Session

from gengrader.core.text import Text
from genserver.core.edit_conflicts import NO_EDITS, Edits, Field, Fields, require_current
from genserver.core.points import Points, as_points, as_thousandths
from genserver.core.validation import Change, Remark
from genserver.db.database import Database
from genserver.db.models import Accommodation, Person
from genserver.features import audit
from genserver.features.grades.stored import refresh_grades_of
from genserver.features.people import accounts

_LOGGED = {"days", "time_factor"}


def _as_factor(typed: object) -> object:
    """`1.5x` and `150%` are both 1.5."""
    if not isinstance(typed, str):
        return typed
    text = unicodedata.normalize("NFKC", typed).lower().replace(",", ".").strip(" x×배")
    with contextlib.suppress(ValueError):
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    return typed


_Factor = Annotated[float, pydantic.Field(ge=1, le=10), pydantic.BeforeValidator(_as_factor)]


class AccommodationView(pydantic.BaseModel):
    student: str
    days: int = 0
    time_factor: Points = 1
    reason: str | None = None  # None for a TA.


class AccommodationChange(Change):
    """Only the fields that are given change. With 0 days and a factor of 1, it is gone."""

    days: int = pydantic.Field(default=0, ge=0, le=365)
    time_factor: _Factor = 1
    reason: Remark = ""


def get_accommodation(
    database: Database, viewer: audit.Actor, student: Person
) -> AccommodationView:
    with database.reading() as session:
        view = _view(session, student)
    return (
        view if viewer is None or viewer.is_instructor else view.model_copy(update={"reason": None})
    )


def accommodation_fields(view: AccommodationView) -> Fields:
    return {
        "days": Field(Text("extra days", "추가 일수"), str(view.days)),
        "time_factor": Field(Text("time factor", "시험 시간 배율"), str(view.time_factor)),
        "reason": Field(Text("reason", "사유"), view.reason or ""),
    }


def accommodate(
    database: Database,
    actor: audit.Actor,
    login: str,
    change: AccommodationChange,
    edits: Edits = NO_EDITS,
) -> AccommodationView:
    with database.writing() as session:
        student = accounts.require_student(session, login)
        before = _view(session, student)
        require_current(edits, accommodation_fields(before))
        after = before.model_copy(update=change.given())
        if after == before:
            return before
        factor = as_thousandths(after.time_factor)
        after.time_factor = as_points(factor)
        row = session.merge(
            Accommodation(
                person_id=student.id, days=after.days, time_factor=factor, reason=after.reason or ""
            )
        )
        session.flush()
        if not after.days and after.time_factor == 1:
            session.delete(row)
        audit.record(
            session,
            actor,
            "accommodation",
            person=student,
            before=before.model_dump(include=_LOGGED),
            after=after.model_dump(include=_LOGGED),
            reason=change.reason,
        )
        refresh_grades_of(session, student.id)
        return _view(session, student)


def _view(session: Session, student: Person) -> AccommodationView:
    session.flush()
    row = session.get(Accommodation, student.id) or Accommodation(person_id=student.id, days=0)
    factor = as_points(row.time_factor)
    return AccommodationView(
        student=student.login, days=row.days, time_factor=factor, reason=row.reason
    )
