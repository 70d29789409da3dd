"""Whom the instructor must excuse in the LMS by hand. LTI can only empty a grade."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from sqlalchemy import and_, false, func, select
from sqlmodel import Session, col

from genserver.core.clock import now
from genserver.db.database import Database, rows
from genserver.db.models import (
    Delivery,
    Identity,
    LmsColumn,
    LmsCourse,
    LmsMember,
    Person,
    StoredGrade,
)
from genserver.features.catalog import Catalog


class Excusal(NamedTuple):
    column_id: int
    identity_id: int
    assignment: str
    login: str
    name: str
    course: str
    is_excused: bool  # If not, it was taken back here and still stands in the LMS.


def pending_excusals(session: Session, catalog: Catalog) -> list[Excusal]:
    is_excused = func.coalesce(StoredGrade.state, "") == "excused"
    fields: list[Any] = [LmsColumn.id, Identity.id, LmsColumn.assignment, Person.login, Person.name]
    its_grade = and_(
        col(StoredGrade.person_id) == Person.id, col(StoredGrade.assignment) == LmsColumn.assignment
    )
    its_delivery = and_(
        col(Delivery.column_id) == LmsColumn.id, col(Delivery.identity_id) == Identity.id
    )
    query = (
        select(*fields, col(LmsCourse.title), is_excused)
        .select_from(LmsColumn)
        .join(LmsCourse, col(LmsCourse.id) == LmsColumn.course_id)
        .join(LmsMember, col(LmsMember.course_id) == LmsColumn.course_id)
        .join(Identity, col(Identity.id) == LmsMember.identity_id)
        .join(Person, col(Person.id) == Identity.person_id)
        .outerjoin(StoredGrade, its_grade)
        .outerjoin(Delivery, its_delivery)
        .where(is_excused != func.coalesce(Delivery.is_excused_there, false()))
        .where(col(LmsColumn.assignment).in_(list(catalog)))
        .filter(col(Person.is_active), col(Person.role) == "student")
        .order_by(col(LmsColumn.id), col(Person.login))
    )
    return [Excusal(*row) for row in rows(session, query)]


def mark_done(database: Database, catalog: Catalog, done: Mapping[tuple[int, int], bool]) -> None:
    """By column and identity: whether the instructor has left them excused in the LMS."""
    with database.writing() as session:
        for (column_id, identity_id), is_excused in done.items():
            column, identity = session.get(LmsColumn, column_id), session.get(Identity, identity_id)
            if column and identity and column.assignment in catalog:
                key: dict[str, Any] = {"column_id": column_id, "identity_id": identity_id}
                nothing_sent: dict[str, Any] = {"score": None, "maximum": 0, "has_arrived": True}
                delivery = session.get(Delivery, key)
                delivery = delivery or Delivery(**key, **nothing_sent, sent_at=now())
                session.add(delivery.sqlmodel_update({"is_excused_there": is_excused}))
