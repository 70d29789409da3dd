"""What each process tells the others of itself, so that staff see it whichever one they ask."""

import secrets
import socket
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import TypeAdapter
from sqlmodel import Session, col, delete, func, select

from gengrader.text import Text
from genserver.db.database import Database
from genserver.db.models import SavedSetting

REPORT_EVERY_SECONDS = 3
_BELIEVED_FOR = timedelta(seconds=15)
_PREFIX = "process "
_OUR_KEY = _PREFIX + secrets.token_hex(8)
_ALL = (
    select(SavedSetting).where(col(SavedSetting.key).startswith(_PREFIX)).order_by(SavedSetting.key)
)


@dataclass(frozen=True)
class Report:
    host: str
    at: datetime  # By the database's clock, which all share.
    grades: list[str]  # The assignments whose jobs it takes.
    problems: list[Text]


_AS_JSON = TypeAdapter(Report)


def leave(database: Database, grades: list[str], problems: list[Text]) -> None:
    with database.writing() as session:
        ours = Report(socket.gethostname(), _time(session), grades, problems)
        session.merge(SavedSetting(key=_OUR_KEY, value=_AS_JSON.dump_json(ours).decode()))


def of_others(database: Database) -> list[Report]:
    """Those that have fallen silent are forgotten."""
    with database.reading() as session:
        reports = {row.key: _AS_JSON.validate_json(row.value) for row in session.exec(_ALL)}
        oldest = _time(session) - _BELIEVED_FOR
    if silent := [key for key, report in reports.items() if report.at < oldest]:
        with database.writing() as session:
            session.exec(delete(SavedSetting).where(col(SavedSetting.key).in_(silent)))
    return [report for key, report in reports.items() if key not in (_OUR_KEY, *silent)]


def withdraw(database: Database) -> None:
    with database.writing() as session:
        session.exec(delete(SavedSetting).filter_by(key=_OUR_KEY))


def _time(session: Session) -> datetime:
    at: datetime = session.exec(select(func.clock_timestamp())).one()
    return at
