"""The queue that many processes share. The lanes' rules are those of `workers/scheduler.py`."""

import asyncio
import contextlib
import functools
import logging
from typing import Literal, NoReturn

import psycopg
from anyio.to_thread import run_sync
from procrastinate.exceptions import ConnectorException
from procrastinate.jobs import Job
from sqlalchemy.exc import OperationalError

from gengrader.text import Text
from genserver.core.errors import AppError
from genserver.db.postgres.database import PostgresDatabase
from genserver.db.postgres.locks import Chore, while_chosen
from genserver.features.catalog import Catalog
from genserver.features.submissions.grading import LANES, Again, Lane
from genserver.workers.pool import Pool
from genserver.workers.postgres import jobs, status_reports
from genserver.workers.postgres.worker_loop import Shift, shift_at
from genserver.workers.problems import pool_problems
from genserver.workers.scheduler import Queue

_SWEEP_SECONDS = 2
_PAUSE_SECONDS = 1
_OUTAGE = (ConnectorException, psycopg.OperationalError, OperationalError, AppError)

_OTHER_REVISION = Text(
    "This process has revision {ours} of {id}, and the course is at {theirs}, so it takes none of "
    "its jobs. Give it the same files as the server that started last, and restart it.",
    "이 프로세스의 {id} 과제는 리비전 {ours}인데 강의는 리비전 {theirs}여서 이 과제를 채점하지 "
    "않습니다. 마지막에 시작한 서버와 같은 파일을 넣고 다시 시작하세요.",
)
_LACKING = Text(
    "This process lacks a working {id}, so it takes none of its jobs. Give it the same files as the "
    "server that started last, and restart it.",
    "이 프로세스에는 정상인 {id} 과제가 없어 이 과제를 채점하지 않습니다. 마지막에 시작한 서버와 "
    "같은 파일을 넣고 다시 시작하세요.",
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


class SharedQueue(Queue):
    def __init__(
        self, database: PostgresDatabase, pool: Pool, catalog: Catalog, role: Role
    ) -> None:
        super().__init__(database, pool, catalog)
        self._parameters, self._role = database.parameters, role
        self._ours = jobs.revisions_in(catalog)
        self._others: list[status_reports.Report] = []
        self._mismatches: list[Text] = []
        jobs.create_tables(database)
        if role != "worker":
            jobs.announce(database, self._ours)
        self._compare_notes()

    def add(self, submission_id: int) -> None:
        """Its job was committed with it."""

    @property
    def can_grade(self) -> bool:
        return self._pool.can_grade and (
            self._role != "web" or any(report.grades for report in self._others)
        )

    def problems(self) -> list[Text]:
        graded = {*self._graded_here(), *(id for each in self._others for id in each.grades)}
        left = [id for id in self._announced if id not in graded]
        return [
            *([_NO_WORKER.format(ids=", ".join(left))] if left else []),
            *self._mismatches,
            *dict.fromkeys(
                _ON.format(host=report.host, problem=problem)
                for report in self._others
                for problem in report.problems
            ),
        ]

    async def once_for_all(self, name: str, chore: Chore) -> None:
        # With another revision, this process would regrade by the wrong reference.
        await while_chosen(self._parameters, name, chore, lambda: not self._mismatches)

    async def run(self) -> None:
        chores = [self._pool.keep_fit(), self._keep_comparing_notes(), self._keep_working()]
        try:
            async with asyncio.TaskGroup() as tasks:
                for chore in chores:
                    tasks.create_task(chore)
        finally:
            with contextlib.suppress(*_OUTAGE):
                await run_sync(status_reports.withdraw, self._database)

    async def _keep_working(self) -> NoReturn:
        while True:
            try:
                async with shift_at(self._parameters) as shift:
                    await self._work(shift)
            except Exception as error:
                _log_failure("jobs cannot be taken just now", error)
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _work(self, shift: Shift) -> None:
        places = {
            "quick": asyncio.Semaphore(self._pool.size),
            "slow": self.slow_places,
            "aside": asyncio.Semaphore(1),
        }
        wake_by_queue: dict[str, asyncio.Event] = {}
        async with asyncio.TaskGroup() as tasks:
            for lane in () if self._role == "web" else LANES:
                wake, queues = asyncio.Event(), functools.partial(self._queues, lane)
                wake_by_queue |= dict.fromkeys(jobs.queue_names(lane, self._ours), wake)
                work = functools.partial(self._grade_job, shift, lane)
                tasks.create_task(shift.take_jobs(queues, places[lane], wake, work))
            on_verdict = None if self._role == "worker" else self._wake_waiters
            tasks.create_task(shift.listen(wake_by_queue, on_verdict))
            tasks.create_task(shift.keep_alive())
            sweep = functools.partial(self._keep_sweeping, shift)
            tasks.create_task(while_chosen(self._parameters, "sweep", sweep))
            await asyncio.sleep(_PAUSE_SECONDS)
            for submission_id in list(self._finished):  # Graded, perhaps, before we listened.
                self._wake_waiters(submission_id)

    def _graded_here(self) -> dict[str, str]:
        if self._role == "web" or not self._pool.can_grade:
            return {}
        return {
            id: revision
            for id, revision in self._ours.items()
            if self._announced.get(id) == revision
        }

    def _queues(self, lane: Lane) -> list[str]:
        return jobs.queue_names(lane, self._graded_here())

    async def _grade_job(self, shift: Shift, lane: Lane, job: Job) -> None:
        submission_id = jobs.submission_of(job)
        match await self._runner.run(submission_id, lane):
            case "done":
                await shift.tell_of_verdict(submission_id)
            case Again(next_lane, person_id):
                await run_sync(jobs.pass_on, self._database, job, next_lane, person_id)

    async def _keep_sweeping(self, shift: Shift) -> NoReturn:
        while True:
            try:
                for job in await shift.remove_stalled_jobs():
                    log.warning("taken over", extra={"submission": jobs.submission_of(job)})
                await run_sync(jobs.enqueue_missing, self._database)
            except Exception as error:
                _log_failure("the queue could not be swept", error)
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _keep_comparing_notes(self) -> NoReturn:
        while True:
            await asyncio.sleep(status_reports.REPORT_EVERY_SECONDS)
            try:
                await run_sync(self._compare_notes)
            except Exception as error:
                _log_failure("the other processes cannot be told", error)

    def _compare_notes(self) -> None:
        with self._database.reading() as session:
            self._announced = jobs.announced(session)
        mismatches = _mismatches(self._ours, self._announced)
        for mismatch in mismatches:
            if mismatch not in self._mismatches:
                log.error("another revision", extra={"error": mismatch.en})
        self._mismatches = mismatches
        problems = [*mismatches, *pool_problems(self._pool)]
        if self._pool.mode == "unsafe" and self._role != "web":
            problems.append(_UNCONFINED)
        status_reports.leave(self._database, list(self._graded_here()), problems)
        if self._role != "worker":
            self._others = status_reports.of_others(self._database)


def _mismatches(ours: jobs.Revisions, announced: jobs.Revisions) -> list[Text]:
    return [
        _OTHER_REVISION.format(id=id, ours=ours[id], theirs=theirs)
        if id in ours
        else _LACKING.format(id=id)
        for id, theirs in announced.items()
        if ours.get(id) != theirs
    ]


def _log_failure(message: str, error: BaseException) -> None:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    details = {"error": str(error.__cause__ or error)}
    log.error(message, extra=details, exc_info=None if isinstance(error, _OUTAGE) else error)
