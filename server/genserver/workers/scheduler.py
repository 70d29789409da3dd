"""The order in which queued submissions are run.

The database is the queue: what is held here is only its order, and is rebuilt after a restart.
Every job first gets a short slice. One that needs more starts again in the slow lane, which has
half the processes at most and takes students in turn, so endless loops delay no one else.
While work is waiting, the first slice is shorter still, and both kinds of longer go give way.
A job that the pool sets aside waits in a lane of its own, so a hanging reference delays no one else.
"""

import asyncio
import contextlib
import logging
import time
import weakref
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, NoReturn

from anyio.to_thread import run_sync

from gengrader.text import Text
from genserver.db.database import Database
from genserver.features.catalog import Catalog
from genserver.features.submissions import records
from genserver.features.submissions.grading import SLICE_SECONDS, Again, Outcome, Runner
from genserver.workers.pool import Pool

_SLICE_IN_A_RUSH_SECONDS = 0.06
_GIVING_WAY_SECONDS = 20  # At most, so that a long rush starves no one.
_SWEEP_SECONDS = 2

log = logging.getLogger(__name__)


class Queue:
    def __init__(self, database: Database, pool: Pool, catalog: Catalog) -> None:
        self._database = database
        self._pool = pool
        self._runner = Runner(database, pool, catalog)
        # Shared with regrades, so that the two together leave half the processes free.
        self.slow_places = asyncio.Semaphore(pool.size // 2)
        self._known: set[int] = set()
        # Its turn as a time, its id, and whether it has had the shorter slice.
        self._quick: asyncio.PriorityQueue[tuple[float, int, bool]] = asyncio.PriorityQueue()
        self._slow_turns: asyncio.Queue[int] = asyncio.Queue()
        self._slow_by_person: dict[int, deque[int]] = {}
        self._aside: asyncio.Queue[int] = asyncio.Queue()
        self.is_stopping = False
        self._finished: weakref.WeakValueDictionary[int, asyncio.Event] = (
            weakref.WeakValueDictionary()
        )

    def add(self, submission_id: int) -> None:
        if submission_id not in self._known:
            self._known.add(submission_id)
            self._quick.put_nowait((time.monotonic(), submission_id, False))

    def finished(self, submission_id: int) -> asyncio.Event:
        return self._finished.setdefault(submission_id, asyncio.Event())

    def release_waiters(self) -> None:
        """The server is stopping: whoever waits for a verdict is told that the work is stored."""
        self.is_stopping = True
        for event in list(self._finished.values()):
            event.set()

    @property
    def can_grade(self) -> bool:
        return self._pool.can_grade

    def problems(self) -> list[Text]:
        """Those of other processes, where the queue is shared."""
        return []

    async def once_for_all(
        self, name: str, chore: Callable[[], Coroutine[Any, Any, object]]
    ) -> None:
        """Where the queue is shared, only one process at a time does the chore."""
        await chore()

    async def run(self) -> None:
        # Two for each process, so that it has its next job while the last result is being stored.
        quick = [self._quick_lane() for _ in range(2 * self._pool.size)]
        slow = [self._slow_lane() for _ in range(self._pool.size // 2)]
        await asyncio.gather(
            self._sweep(), self._pool.keep_fit(), self._aside_lane(), *quick, *slow
        )

    async def _sweep(self) -> NoReturn:
        while True:
            try:
                for submission_id in await run_sync(records.queued_ids, self._database):
                    self.add(submission_id)
            except Exception:
                log.exception("the queue could not be read")
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _quick_lane(self) -> NoReturn:
        while True:
            turn, submission_id, was_cut_short = await self._quick.get()
            is_short = not (was_cut_short or self._quick.empty())
            seconds = _SLICE_IN_A_RUSH_SECONDS if is_short else SLICE_SECONDS
            outcome = await self._runner.run(submission_id, "quick", seconds)
            if is_short and isinstance(outcome, Again) and outcome.lane == "slow":
                self._quick.put_nowait((turn + _GIVING_WAY_SECONDS, submission_id, True))
            else:
                self._send_on(submission_id, outcome)
            self._quick.task_done()

    async def _slow_lane(self) -> NoReturn:
        while True:
            person_id = await self._slow_turns.get()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._quick.join(), _GIVING_WAY_SECONDS)
            async with self.slow_places:
                submission_id = self._slow_by_person[person_id].popleft()
                self._send_on(submission_id, await self._runner.run(submission_id, "slow"))
            if self._slow_by_person[person_id]:
                self._slow_turns.put_nowait(person_id)
            else:
                del self._slow_by_person[person_id]

    async def _aside_lane(self) -> NoReturn:
        while True:
            submission_id = await self._aside.get()
            self._send_on(submission_id, await self._runner.run(submission_id, "aside"))

    def _send_on(self, submission_id: int, outcome: Outcome) -> None:
        match outcome:
            case Again("slow", person_id):
                if person_id not in self._slow_by_person:
                    self._slow_turns.put_nowait(person_id)
                self._slow_by_person.setdefault(person_id, deque()).append(submission_id)
            case Again():
                self._aside.put_nowait(submission_id)
            case "done":
                self._known.discard(submission_id)
                self._wake_waiters(submission_id)
            case "stuck":
                self._known.discard(submission_id)

    def _wake_waiters(self, submission_id: int) -> None:
        if event := self._finished.pop(submission_id, None):
            event.set()
