"""Entries as Procrastinate's jobs, through its documented `JobManager` and its command.

A job waits in a queue that is named after its lane and its assignment's revision, so a process that
holds another revision never sees it.
"""

import contextlib
import hashlib
import logging
import subprocess
import sys
from collections.abc import AsyncIterator
from typing import Any, cast, get_args

import psycopg
from anyio.to_thread import run_sync
from procrastinate import App, PsycopgConnector, SyncPsycopgConnector
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager
from psycopg_pool import AsyncConnectionPool
from sqlalchemy.exc import OperationalError
from sqlmodel import Session, func

from genserver.db.database import Database
from genserver.db.postgres.connection import JOBS_SCHEMA, SET_UP
from genserver.workers.postgres.revisions import Revisions, announced
from genserver.workers.queue import Entry, Lane, queued_submissions

_STALLED_SECONDS = 10
_POOL_TIMEOUT_SECONDS = 5
_SETTINGS = (
    "default_transaction_isolation = 'read committed'",
    # Who holds which job need not wait for the disk: the sweep repairs what a crash loses.
    "synchronous_commit = off",
    # A plan that was made for an empty queue compares each of a rush's jobs with every other.
    "plan_cache_mode = force_custom_plan",
    "enable_sort = off",
    "jit = off",  # A sort that cannot be avoided would now look costly enough to compile.
)

log = logging.getLogger(__name__)

Pool = AsyncConnectionPool[psycopg.AsyncConnection[Any]]

# It is only ever handed a connection, so its own pool is never opened.
_in_transaction = JobManager(SyncPsycopgConnector())


def queue_name(lane: Lane, assignment: str, revision: str) -> str:
    """Short, because it becomes part of a channel's name, which has 63 bytes."""
    return f"{lane}-{hashlib.sha256(f'{assignment} {revision}'.encode()).hexdigest()[:24]}"


def queue_names(revisions: Revisions, *lanes: Lane) -> list[str]:
    """Of every lane, if none is given."""
    lanes = lanes or get_args(Lane)
    return [queue_name(lane, *each) for lane in lanes for each in revisions.items()]


def as_job(entry: Entry, assignment: str, revisions: Revisions) -> Job:
    return Job(
        queue=queue_name(entry.lane, assignment, revisions[assignment]),
        task_name=entry.lane,
        task_kwargs={
            "submission": entry.submission_id,
            "assignment": assignment,
            "was_cut_short": entry.was_cut_short,
        },
        priority=-entry.rank,
        lock=entry.lock,
        queueing_lock=None,
    )


def as_entry(job: Job) -> Entry:
    return Entry(
        cast(int, job.task_kwargs["submission"]),
        cast(Lane, job.queue.partition("-")[0]),
        -job.priority,
        job.lock,
        bool(job.task_kwargs.get("was_cut_short")),
    )


def create_tables(database: Database) -> None:
    exists = func.to_regnamespace(JOBS_SCHEMA)
    with database.reading() as session:
        if session.scalar(exists):
            return
    command = [sys.executable, "-P", "-m", "procrastinate", "schema", "--read"]
    script = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    with database.writing() as session:
        if not session.scalar(exists):  # Another process may have been first.
            connection = session.connection()
            connection.exec_driver_sql(f"CREATE SCHEMA {JOBS_SCHEMA}")
            connection.exec_driver_sql(f"SET LOCAL search_path = {JOBS_SCHEMA}")
            connection.exec_driver_sql(script.replace("%", "%%"))


def enqueue(session: Session, submission_id: int, assignment: str) -> None:
    """In the session's own transaction."""
    if assignment not in (revisions := announced(session)):
        return
    connection: Any = session.connection().connection.driver_connection
    try:
        _in_transaction.defer_job(as_job(Entry(submission_id), assignment, revisions), connection)
    except ConnectorException as error:
        if connection.closed:
            session.connection().invalidate()
        raise OperationalError(None, None, error.__cause__ or error) from None


@contextlib.asynccontextmanager
async def open_manager(parameters: dict[str, Any]) -> AsyncIterator[tuple[JobManager, Pool]]:
    async def configure(connection: psycopg.AsyncConnection[Any]) -> None:
        await connection.set_autocommit(True)
        statements = [SET_UP, *(f"SET {each}" for each in _SETTINGS)]
        await connection.execute(";".join(statements).encode())

    pool = AsyncConnectionPool(
        kwargs=parameters,
        min_size=1,
        max_size=3,
        open=False,
        configure=configure,
        timeout=_POOL_TIMEOUT_SECONDS,
    )
    async with pool, App(connector=PsycopgConnector()).open_async(pool) as app:
        yield app.job_manager, pool


async def fetch(manager: JobManager, queues: list[str], worker_id: int) -> Job | None:
    try:
        return await manager.fetch_job(queues, worker_id) if queues else None
    except ConnectorException as error:
        if isinstance(error.__cause__, psycopg.errors.UniqueViolation):
            return None  # Another worker has just taken a job with the same lock.
        raise


async def delete(manager: JobManager, job: Job) -> None:
    try:
        await manager.finish_job(job, Status.SUCCEEDED, delete_job=True)
    except ConnectorException as error:
        is_already_gone = isinstance(error.__cause__, psycopg.errors.RaiseException)
        if not is_already_gone:
            raise


async def sweep(manager: JobManager, database: Database) -> None:
    """Leaves each queued submission a job of the course's revision, which no lost worker holds."""

    def read() -> tuple[Revisions, dict[int, str]]:
        with database.reading() as session:
            return announced(session), queued_submissions(session)

    await manager.prune_stalled_workers(_STALLED_SECONDS)
    for job in await manager.get_stalled_jobs(seconds_since_heartbeat=_STALLED_SECONDS):
        await delete(manager, job)
        log.warning("taken over", extra={"submission": as_entry(job).submission_id})
    # In this order, a race can add a job only for what is already graded, and that does nothing.
    revisions, without_job = await run_sync(read)
    queues = set(queue_names(revisions))
    for job in await manager.list_jobs_async():
        if job.queue in queues:
            without_job.pop(as_entry(job).submission_id, None)
        else:
            await delete(manager, job)
    if missing := [
        as_job(Entry(id), of, revisions) for id, of in without_job.items() if of in revisions
    ]:
        await manager.batch_defer_jobs_async(missing)
