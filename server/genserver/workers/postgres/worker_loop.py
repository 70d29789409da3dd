"""Taking jobs from Procrastinate, for as long as the database answers.

A shift is one registration as its worker. Any doubt about a job ends the shift, which hands back
every job that it holds. Procrastinate's own worker loop is not used: after a failed
acknowledgement it keeps the job for good, and it cannot share places with a regrade.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, NoReturn

import psycopg
from procrastinate import PsycopgConnector
from procrastinate.exceptions import ConnectorException, UniqueViolation
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager, get_channel_for_queues
from psycopg_pool import AsyncConnectionPool

from genserver.db.postgres.connection import SET_UP

_HEARTBEAT_SECONDS = 2
_STALLED_SECONDS = 10
_POLL_SECONDS = 2
_PATIENCE_SECONDS = 5
_VERDICTS = "genserver_verdicts"
_SETTINGS = (
    "default_transaction_isolation = 'read committed'",
    # Who holds which job need not wait for the disk: the sweep repairs what a crash loses.
    "synchronous_commit = off",
    # A plan that was made for an empty queue compares each of a rush's jobs with every other.
    "plan_cache_mode = force_custom_plan",
    "enable_sort = off",
    "jit = off",  # A sort that cannot be avoided would now look costly enough to compile.
)


class Shift:
    def __init__(self, connector: PsycopgConnector, worker_id: int) -> None:
        self._connector, self._manager = connector, JobManager(connector)
        self._worker_id = worker_id

    async def keep_alive(self) -> NoReturn:
        while True:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            await self._manager.update_heartbeat(self._worker_id)

    async def listen(
        self, wake_by_queue: dict[str, asyncio.Event], on_verdict: Callable[[int], None] | None
    ) -> None:
        channels = get_channel_for_queues(wake_by_queue)
        wake = dict(zip(channels, wake_by_queue.values(), strict=True))

        async def notified(*, channel: str, payload: str) -> None:
            if channel in wake:
                wake[channel].set()
            elif on_verdict:
                on_verdict(int(payload))

        await self._connector.listen_notify(notified, [*wake, *([_VERDICTS] if on_verdict else [])])

    async def tell_of_verdict(self, submission_id: int) -> None:
        await self._connector.execute_query_async(
            "SELECT pg_notify(%(channel)s, %(id)s)", channel=_VERDICTS, id=str(submission_id)
        )

    async def take_jobs(
        self,
        queues: Callable[[], list[str]],
        places: asyncio.Semaphore,
        wake: asyncio.Event,
        work: Callable[[Job], Awaitable[None]],
    ) -> None:
        """A job is taken only when there is a place for it, so none waits here for a busy worker."""

        async def see_through(job: Job) -> None:
            await work(job)
            await self._remove(job)

        def free_the_place(task: object) -> None:
            places.release()
            wake.set()  # The same student's next job may have waited for this one.

        async with asyncio.TaskGroup() as running:
            while True:
                await places.acquire()
                wake.clear()  # Before looking, so that no signal falls between.
                job = None
                try:
                    job = await self._fetch(queues())
                finally:
                    if job is None:
                        places.release()
                if job:
                    running.create_task(see_through(job)).add_done_callback(free_the_place)
                    continue
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_POLL_SECONDS):
                        await wake.wait()

    async def remove_stalled_jobs(self) -> list[Job]:
        """Those of workers that have stopped or fallen silent."""
        await self._manager.prune_stalled_workers(_STALLED_SECONDS)
        stalled = await self._manager.get_stalled_jobs(seconds_since_heartbeat=_STALLED_SECONDS)
        for job in stalled:
            await self._remove(job)
        return list(stalled)

    async def _fetch(self, queues: list[str]) -> Job | None:
        try:
            return await self._manager.fetch_job(queues, self._worker_id) if queues else None
        except UniqueViolation:  # Another worker has just taken a job of the same student.
            return None

    async def _remove(self, job: Job) -> None:
        try:
            await self._manager.finish_job(job, Status.SUCCEEDED, delete_job=True)
        except ConnectorException as error:
            is_already_gone = isinstance(error.__cause__, psycopg.errors.RaiseException)
            if not is_already_gone:
                raise


@contextlib.asynccontextmanager
async def shift_at(parameters: dict[str, Any]) -> AsyncIterator[Shift]:
    async with AsyncConnectionPool(
        kwargs=parameters,
        min_size=1,
        max_size=3,
        open=False,
        configure=_configure,
        timeout=_PATIENCE_SECONDS,
    ) as pool:
        connector = PsycopgConnector()
        await connector.open_async(pool)
        manager = JobManager(connector)
        worker_id = await manager.register_worker()
        try:
            yield Shift(connector, worker_id)
        finally:
            with contextlib.suppress(ConnectorException, TimeoutError):  # Then its silence tells.
                await asyncio.wait_for(manager.unregister_worker(worker_id), 1)


async def _configure(connection: psycopg.AsyncConnection[Any]) -> None:
    await connection.set_autocommit(True)
    await connection.execute(";".join([SET_UP, *(f"SET {each}" for each in _SETTINGS)]).encode())
