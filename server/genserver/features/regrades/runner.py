"""Working through a regrade, a batch at a time, so that it goes on after a restart."""

import asyncio
import logging
from collections.abc import Callable
from typing import NoReturn

from anyio.to_thread import run_sync
from sqlmodel import col, select

from gengrader.core import result as graded
from genserver.db.database import Database
from genserver.db.models import ProposedKey, Regrade, Result, Submission
from genserver.features.catalog import Catalog
from genserver.features.regrades.regrades import is_outdated, to_regrade
from genserver.features.submissions.grading import student_seconds
from genserver.features.submissions.records import as_row, load_job
from genserver.workers import jobs
from genserver.workers.pool import GradingFault, Pool

_BATCH = 16
_LOOK_EVERY_SECONDS = 1

log = logging.getLogger(__name__)

# The new result, with the key that the present reference gives; or None after a fault.
_Regraded = tuple[graded.Result, dict[str, float]] | None


async def regrade_loop(
    database: Database, pool: Pool, catalog: Catalog, slots: asyncio.Semaphore
) -> NoReturn:
    def unfinished() -> list[int]:
        with database.reading() as session:
            regrades = session.exec(select(Regrade).filter_by(by_command=False))
            return [it.id for it in regrades if not (it.is_ready or is_outdated(it, catalog))]

    while True:
        try:
            for id in await run_sync(unfinished):
                await run_regrade(database, pool, catalog, id, slots)
        except Exception:
            log.exception("a regrade was interrupted, and will go on")
        await asyncio.sleep(_LOOK_EVERY_SECONDS)


async def run_regrade(
    database: Database,
    pool: Pool,
    catalog: Catalog,
    id: int,
    slots: asyncio.Semaphore,
    on_progress: Callable[[int], object] = int,
) -> None:
    async def grade(submission: Submission) -> _Regraded:
        async with slots:
            loaded = await run_sync(lambda: load_job(database, submission.id, even_if_graded=True))
            if loaded is None:
                return None
            _, job = loaded
            try:
                result = await pool.run(job, student_seconds(catalog[job.assignment]))
                assert result is not None  # It had no slice to run out of.
                return result, await pool.run(jobs.SolveJob(job.assignment, job.instance))
            except GradingFault as fault:
                log.error("regrading submission %d failed: %s", submission.id, fault)
                return None

    while batch := await run_sync(_next_batch, database, id):
        results = await asyncio.gather(*map(grade, batch))
        await run_sync(_propose, database, id, batch, results)
        on_progress(len(batch))


def _next_batch(database: Database, id: int) -> list[Submission]:
    with database.writing() as session:
        regrade = session.get(Regrade, id)
        if regrade is None:
            return []
        is_left = col(Submission.id).between(regrade.done_up_to + 1, regrade.last_submission_id)
        left = select(Submission).where(*to_regrade(regrade.assignment), is_left)
        batch = list(session.exec(left.order_by(col(Submission.id)).limit(_BATCH)))
        if not batch:
            regrade.done_up_to = regrade.last_submission_id
        return batch


def _propose(
    database: Database, id: int, batch: list[Submission], results: list[_Regraded]
) -> None:
    with database.writing() as session:
        regrade = session.get(Regrade, id)
        if regrade is None or regrade.done_up_to >= batch[0].id:
            return
        for submission, regraded in zip(batch, results, strict=True):
            if session.get(Submission, submission.id) is None:
                continue
            if regraded is None:
                regrade.failures += 1
                continue
            result, key = regraded
            session.merge(ProposedKey(regrade_id=id, instance_id=submission.instance_id, key=key))
            new = Result(**as_row(session, submission.id, result))
            old = session.get(Result, submission.result_id) if submission.result_id else None
            if old is None or (old.checks, old.message) != (new.checks, new.message):
                new.proposed_by = id
                session.add(new)
        regrade.done_up_to = batch[-1].id
