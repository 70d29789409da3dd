"""Which line item, a column of the LMS's gradebook, takes which assignment."""

from collections.abc import Container, Mapping
from urllib.parse import urlsplit

from sqlmodel import Session, delete, select

from genserver.db.database import Database
from genserver.db.models import Delivery, LmsColumn, LmsCourse


def save_from_launch(database: Database, course_id: int, url: str, assignment: str) -> None:
    """A launch has the last word, since a link can be pointed at another assignment."""
    with database.writing() as session:
        line_item = _line_items_by_path(session, course_id).get(_path(url))
        line_item = line_item or LmsColumn(course_id=course_id, url=url, assignment=assignment)
        session.add(line_item.sqlmodel_update({"url": url, "assignment": assignment}))


def save_from_ags(
    database: Database, course_id: int, listed: Mapping[str, str], assignments: Container[str]
) -> None:
    """So that grades go back before anyone has opened the link, and stop when it is deleted."""
    with database.writing() as session:
        if not session.get(LmsCourse, course_id):
            return
        known = _line_items_by_path(session, course_id)
        for url, assignment in listed.items():
            if not known.pop(_path(url), None) and assignment in assignments:
                session.add(LmsColumn(course_id=course_id, url=url, assignment=assignment))
        for gone in known.values():
            session.exec(delete(Delivery).filter_by(column_id=gone.id))
            session.delete(gone)


def _line_items_by_path(session: Session, course_id: int) -> dict[str, LmsColumn]:
    theirs = session.exec(select(LmsColumn).filter_by(course_id=course_id))
    return {_path(line_item.url): line_item for line_item in theirs}


def _path(url: str) -> str:
    """An LMS may answer under several names."""
    return urlsplit(url).path.rstrip("/")
