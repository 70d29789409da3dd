"""Reading the stored policy, with its defaults."""

import functools
from collections.abc import Iterable
from zoneinfo import ZoneInfo

from sqlalchemy import literal
from sqlmodel import Session, bindparam, col, select

from genserver.db.database import Database
from genserver.db.models import CourseDetails, Policy

_ZONE = select(CourseDetails.timezone)
_POLICIES = select(Policy)
_IS_ITS = col(Policy.assignment) == bindparam("assignment")
_POLICY = _POLICIES.where(_IS_ITS)
# Either may have no row yet.
_POLICY_AND_ZONE = (
    select(Policy, _ZONE.scalar_subquery())
    .select_from(select(literal(1)).subquery())
    .outerjoin(Policy, _IS_ITS)
)


def course_zone(session: Session) -> ZoneInfo:
    return ZoneInfo(session.connection().scalar(_ZONE) or "UTC")


def policy_of(session: Session, assignment: str) -> Policy:
    return session.exec(_POLICY, params={"assignment": assignment}).first() or _default(assignment)


def policy_and_zone(session: Session, assignment: str) -> tuple[Policy, ZoneInfo]:
    """Only for reading."""
    stored, zone = session.exec(_POLICY_AND_ZONE, params={"assignment": assignment}).one()
    return stored or _shared_default(assignment), ZoneInfo(zone or "UTC")


def policies_of(session: Session, assignments: Iterable[str]) -> dict[str, Policy]:
    stored = {policy.assignment: policy for policy in session.exec(_POLICIES)}
    return {id: stored.get(id) or _default(id) for id in assignments}


def _default(assignment: str) -> Policy:
    # Left to its default, the list costs SQLModel a look at the signature of `list`: 0.6 ms.
    return Policy(assignment=assignment, completion_only=[])


_shared_default = functools.lru_cache(_default)


def get_course_zone(database: Database) -> ZoneInfo:
    with database.reading() as session:
        return course_zone(session)
