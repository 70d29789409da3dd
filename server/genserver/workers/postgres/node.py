"""This process among those that share the course: what it may grade, and what the others report.

Each stores a report of itself, so that staff see its problems whichever one they ask.
"""

import logging
import secrets
import socket
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from pydantic import TypeAdapter
from sqlmodel import Session, col, delete, func, select

from gengrader.core.text import Text
from genserver.db.database import Database
from genserver.db.models import SavedSetting
from genserver.workers.pool import Pool
from genserver.workers.postgres.revisions import Revisions, announce, announced, mismatches
from genserver.workers.problems import pool_problems

REPORT_EVERY_SECONDS = 3
_REPORT_LIFETIME = timedelta(seconds=15)
_PREFIX = "process "
_REPORTS = (
    select(SavedSetting).where(col(SavedSetting.key).startswith(_PREFIX)).order_by(SavedSetting.key)
)

_NO_WORKER = Text(
    "No worker is grading {ids}. Submissions are kept. Start `genserver worker` with the same "
    "course as the server.",
    "다음 과제를 채점하는 워커가 없습니다: {ids}. 제출물은 보관됩니다. 서버와 같은 강의로 "
    "`genserver worker`를 실행하세요.",
)
_UNCONFINED = Text("Student code runs without a sandbox.", "학생 코드가 샌드박스 없이 실행됩니다.")
_ON = Text("{host}: {problem}")

log = logging.getLogger(__name__)

Role = Literal["web and worker", "web", "worker"]


@dataclass(frozen=True)
class Report:
    host: str
    at: datetime  # By the database's clock, which all share.
    grades: list[str]  # The assignments whose jobs it takes.
    problems: list[Text]


_AS_JSON = TypeAdapter(Report)


class Node:
    def __init__(self, database: Database, pool: Pool, revisions: Revisions, role: Role) -> None:
        self._database, self._pool, self.revisions = database, pool, revisions
        self.is_web, self.is_worker = role != "worker", role != "web"
        self._key = _PREFIX + secrets.token_hex(8)
        self.others: list[Report] = []
        self.mismatches: list[Text] = []
        if self.is_web:
            announce(database, revisions)
        self.exchange_reports()

    def gradable(self) -> Revisions:
        if not (self.is_worker and self._pool.can_grade):
            return {}
        return dict(self.revisions.items() & self._announced.items())

    def problems(self) -> list[Text]:
        graded = {*self.gradable(), *(id for each in self.others for id in each.grades)}
        left = [id for id in self._announced if id not in graded]
        return [
            *([_NO_WORKER.format(ids=", ".join(left))] if left else []),
            *self.mismatches,
            *dict.fromkeys(
                _ON.format(host=report.host, problem=problem)
                for report in self.others
                for problem in report.problems
            ),
        ]

    def exchange_reports(self) -> None:
        with self._database.reading() as session:
            self._announced = announced(session)
        found = mismatches(self.revisions, self._announced)
        for mismatch in found:
            if mismatch not in self.mismatches:
                log.error("another revision", extra={"error": mismatch.en})
        self.mismatches = found
        problems = [*found, *pool_problems(self._pool)]
        if self._pool.mode == "unsafe" and self.is_worker:
            problems.append(_UNCONFINED)
        with self._database.writing() as session:
            ours = Report(socket.gethostname(), _time(session), sorted(self.gradable()), problems)
            session.merge(SavedSetting(key=self._key, value=_AS_JSON.dump_json(ours).decode()))
        if self.is_web:
            self.others = self._read_others()

    def leave(self) -> None:
        self._delete_reports([self._key])

    def _read_others(self) -> list[Report]:
        """Those that have fallen silent are forgotten."""
        with self._database.reading() as session:
            reports = {row.key: _AS_JSON.validate_json(row.value) for row in session.exec(_REPORTS)}
            oldest = _time(session) - _REPORT_LIFETIME
        if silent := [key for key, report in reports.items() if report.at < oldest]:
            self._delete_reports(silent)
        return [report for key, report in reports.items() if key not in (self._key, *silent)]

    def _delete_reports(self, keys: list[str]) -> None:
        with self._database.writing() as session:
            session.exec(delete(SavedSetting).where(col(SavedSetting.key).in_(keys)))


def _time(session: Session) -> datetime:
    at: datetime = session.exec(select(func.clock_timestamp())).one()
    return at
