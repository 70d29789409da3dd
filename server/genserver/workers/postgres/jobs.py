"""Procrastinate's jobs. They only say who grades what: a queued submission stays the truth.

The server that started last announces each assignment's revision. A job waits in a queue that is
named after that revision, so a process that holds another one never sees it.
"""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from procrastinate import SyncPsycopgConnector
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job
from procrastinate.manager import JobManager
from procrastinate.schema import SchemaManager
from sqlalchemy.exc import OperationalError
from sqlmodel import Session, select, text

from genserver.db.database import Database, rows
from genserver.db.models import SavedSetting
from genserver.db.postgres.connection import JOBS_SCHEMA
from genserver.features.catalog import Catalog
from genserver.features.submissions.grading import LANES, Lane

Revisions = Mapping[str, str]  # By assignment.

_REVISIONS = "revisions"
_ANNOUNCED = select(SavedSetting.value).where(SavedSetting.key == _REVISIONS)
# Not a join: PostgreSQL expects few queued rows, and would read all jobs for each of a rush's.
_WITHOUT_A_JOB = text("""
    SELECT id, assignment FROM submission WHERE status = 'queued' AND assignment = ANY(:assignments)
    EXCEPT SELECT (args ->> 'submission')::integer, args ->> 'assignment' FROM procrastinate_jobs
    ORDER BY id
""")
_WITHDRAW = text("DELETE FROM procrastinate_jobs WHERE queue_name <> ALL(:queues)")
_AHEAD = text("""
    SELECT count(*) FROM procrastinate_jobs WHERE lock = :lock AND status IN ('todo', 'doing')
""")

# It is only ever handed a connection, so its own pool is never opened.
_manager = JobManager(SyncPsycopgConnector())


def revisions_in(catalog: Catalog) -> dict[str, str]:
    return {id: listing.revision for id, listing in catalog.items() if not listing.fault}


def queue_name(lane: Lane, assignment: str, revision: str) -> str:
    """Short, because it becomes part of a channel's name, which has 63 bytes."""
    return f"{lane}-{hashlib.sha256(f'{assignment} {revision}'.encode()).hexdigest()[:24]}"


def queue_names(lane: Lane, revisions: Revisions) -> list[str]:
    return [queue_name(lane, *each) for each in revisions.items()]


def create_tables(database: Database) -> None:
    with database.writing() as session:
        connection = session.connection()
        if connection.scalar(text("SELECT to_regnamespace(:name)"), {"name": JOBS_SCHEMA}) is None:
            connection.exec_driver_sql(f"CREATE SCHEMA {JOBS_SCHEMA}")
            connection.exec_driver_sql(f"SET LOCAL search_path = {JOBS_SCHEMA}")
            connection.exec_driver_sql(SchemaManager.get_schema().replace("%", "%%"))


def announce(database: Database, revisions: Revisions) -> None:
    """Work that waits for another revision now waits for this one."""
    with database.writing() as session:
        session.merge(SavedSetting(key=_REVISIONS, value=json.dumps(revisions)))
        queues = [name for lane in LANES for name in queue_names(lane, revisions)]
        session.connection().execute(_WITHDRAW, {"queues": queues})
        _defer(session, _missing_jobs(session))


def announced(session: Session) -> Revisions:
    revisions: Revisions = json.loads(session.exec(_ANNOUNCED).first() or "{}")
    return revisions


def enqueue(session: Session, submission_id: int, assignment: str) -> None:
    if revision := announced(session).get(assignment):
        _defer(session, [_job("quick", submission_id, assignment, revision)])


def pass_on(database: Database, job: Job, lane: Lane, person_id: int) -> None:
    """In the slow lane a student has one job running at most, and their second job goes behind
    everyone's first."""
    submission_id, assignment = submission_of(job), str(job.task_kwargs["assignment"])
    with database.writing() as session:
        if revision := announced(session).get(assignment):
            next_job = _job(lane, submission_id, assignment, revision)
            if lane == "slow":
                lock = f"person-{person_id}"
                ahead = session.connection().scalar(_AHEAD, {"lock": lock})
                next_job = next_job.evolve(lock=lock, priority=-ahead)
            _defer(session, [next_job])


def enqueue_missing(database: Database) -> None:
    with database.reading() as session:  # Usually there are none, and no one need wait for us.
        if not _missing_jobs(session):
            return
    with database.writing() as session:
        _defer(session, _missing_jobs(session))


def submission_of(job: Job) -> int:
    return int(str(job.task_kwargs["submission"]))


def _missing_jobs(session: Session) -> list[Job]:
    revisions = announced(session)
    waiting = rows(session, _WITHOUT_A_JOB, {"assignments": list(revisions)})
    return [_job("quick", id, assignment, revisions[assignment]) for id, assignment in waiting]


def _job(lane: Lane, submission_id: int, assignment: str, revision: str) -> Job:
    return Job(
        queue=queue_name(lane, assignment, revision),
        task_name="grade",
        task_kwargs={"submission": submission_id, "assignment": assignment},
        lock=None,
        queueing_lock=None,
    )


def _defer(session: Session, jobs: list[Job]) -> None:
    """In the session's own transaction."""
    if not jobs:
        return
    connection: Any = session.connection().connection.driver_connection
    try:
        _manager.batch_defer_jobs(jobs, connection)
    except ConnectorException as error:
        if connection.closed:
            session.connection().invalidate()
        raise OperationalError(None, None, error.__cause__ or error) from None
