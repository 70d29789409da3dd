"""One run of a queued submission: load it, grade it, and record what came of it."""

import dataclasses
import logging

from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from sqlalchemy.exc import OperationalError

from genserver.core import metrics
from genserver.core.errors import AppError
from genserver.db.database import Database
from genserver.features.catalog import AssignmentListing, Catalog
from genserver.features.submissions import records
from genserver.workers.jobs import GradeJob
from genserver.workers.pool import (
    CannotStart,
    GradingFault,
    LostProcess,
    Overrun,
    Pool,
    UnsteadyKey,
)
from genserver.workers.queue import Lane
from genserver.workers.scheduler import RunReport, RunStatus

# How much longer than its CPU limit code or a file may take on a busy machine before we blame ourselves.
_BUSY_FACTOR = 10
_RERUNS = 3
# Where processes are being killed, as when memory is short, sound work can be hit several times.
_RERUNS_AFTER: dict[type[GradingFault], int] = {LostProcess: 7, UnsteadyKey: 0}

log = logging.getLogger(__name__)


def student_seconds(listing: AssignmentListing) -> float:
    return _BUSY_FACTOR * listing.sandbox_seconds


class Grader:
    def __init__(self, database: Database, pool: Pool, catalog: Catalog) -> None:
        self._database, self._pool, self._catalog = database, pool, catalog
        # Threads of its own, or grading would wait behind every upload of a rush.
        self._threads = CapacityLimiter(4 * pool.size)

    async def run(self, id: int, lane: Lane, slice_seconds: float | None) -> RunReport:
        try:
            loaded = await run_sync(records.load_job, self._database, id, limiter=self._threads)
            if loaded is None:
                return RunReport("done")
            person_id, job = loaded
            job = dataclasses.replace(job, slice_seconds=slice_seconds)
            return RunReport(await self._grade(id, job, lane), person_id)
        except Exception as error:
            is_expected = isinstance(error, CannotStart | OperationalError | AppError)
            details = {"submission": id, "error": str(error)}
            log.error("a submission stays queued", extra=details, exc_info=not is_expected)
            return RunReport("stuck")

    async def _grade(self, id: int, job: GradeJob, lane: Lane) -> RunStatus:
        listing = self._catalog.get(job.assignment)
        if listing and listing.fault:
            return "done"  # It stays queued until the assignment is mended.
        details = {"submission": id, "assignment": job.assignment, "lane": lane}
        seconds = student_seconds(listing) if listing and job.slice_seconds is None else 0
        run = self._pool.run_isolated if lane == "aside" else self._pool.run_shared
        try:
            with metrics.GRADING_SECONDS.labels(lane).time():
                result = await run(job, seconds)
        except Overrun:
            log.warning("a submission is set aside", extra={"submission": id})
            return "overran"
        except CannotStart:
            raise
        except GradingFault as fault:
            metrics.GRADING_FAULTS.labels(job.assignment).inc()
            log.error("grading failed", extra=details | {"error": fault.traceback or str(fault)})
            reruns = _RERUNS_AFTER.get(type(fault), _RERUNS)
            may_rerun = await run_sync(records.record_fault, self._database, id, reruns)
            return "unfinished" if may_rerun else "done"
        if result is None:
            return "unfinished"
        await run_sync(records.record_result, self._database, id, result, limiter=self._threads)
        log.info("graded", extra=details)
        return "done"
