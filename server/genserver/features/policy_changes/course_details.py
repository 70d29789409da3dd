"""The course's name, its time zone, and the share of points from which an outcome is met."""

import pydantic

from gengrader.core.text import Text
from genserver.core.edit_conflicts import NO_EDITS, Edits, Field, Fields, require_current
from genserver.core.timezones import zone_name
from genserver.core.validation import Change, Line
from genserver.db.database import Database
from genserver.db.models import CourseDetails
from genserver.features import audit
from genserver.features.grades.stored import refresh_all_grades

_LABELS = {
    "name": Text("course name", "강의명"),
    "timezone": Text("time zone", "시간대"),
    "outcome_percent": Text("outcome threshold", "성과 달성 기준"),
}


class DetailsView(pydantic.BaseModel):
    name: str
    timezone: str | None
    outcome_percent: int


class DetailsChange(Change):
    name: Line = ""
    timezone: Line = ""
    outcome_percent: int = pydantic.Field(default=0, ge=1, le=100)


def course_details(database: Database) -> DetailsView:
    with database.reading() as session:
        return DetailsView(**dict(session.get(CourseDetails, 1) or CourseDetails()))


def details_fields(details: DetailsView) -> Fields:
    return {name: Field(_LABELS[name], str(value or "")) for name, value in details}


def change_details(
    database: Database, actor: audit.Actor, change: DetailsChange, edits: Edits = NO_EDITS
) -> DetailsView:
    """Deadlines stay at the same moments when the zone changes; only late days follow it."""
    given = change.given()
    if "timezone" in given:
        given["timezone"] = zone_name(change.timezone)
    with database.writing() as session:
        details = session.get(CourseDetails, 1) or CourseDetails()
        before = details.model_dump()
        require_current(edits, details_fields(DetailsView(**before)))
        session.add(details.sqlmodel_update(given))
        audit.record(session, actor, "course", before=before, after=details.model_dump())
        if details.timezone != before["timezone"]:
            refresh_all_grades(session)
    return DetailsView(**dict(details))
