"""Comparing all the work on one assignment, in short turns of a grading process."""

import asyncio
import contextlib
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple, TypeVar

import numpy as np
from anyio.to_thread import run_sync
from sqlmodel import col, select

from gengrader.sandbox.documents.protocol import SECONDS
from genserver.db.database import Database
from genserver.db.models import Revision
from genserver.features.catalog import AssignmentListing
from genserver.features.reports.similar.work import Stored, Work, list_work, load_answers
from genserver.features.revisions.sources import version_of
from genserver.workers.jobs import Job
from genserver.workers.pool import GradingFault, Pool
from genserver.workers.similarity.jobs import GivenJob, PairsJob, PhrasesJob
from genserver.workers.similarity.pairs import CODE, PROSE, Digests, Found, as_digests
from genserver.workers.versions import Version

Output = TypeVar("Output")

_BATCH, _BATCH_BYTES = 20, 1_000_000
_EARLIER_REVISIONS = 10
_DOCUMENT_SECONDS = 8 * SECONDS  # Two of them, on a busy machine.


class Holder(NamedTuple):
    closest: Work
    since: datetime


class Pair(NamedTuple):
    holders: tuple[Holder, Holder]  # Whoever had it first is first.
    file: str  # The first one's, with most of the evidence.
    similarity: float
    evidence: frozenset[int]


@dataclass
class Comparison:
    """It keeps what it has read, so that the next time only new work is read."""

    database: Database
    pool: Pool
    slots: asyncio.Semaphore  # One is held for each job.
    pairs: list[Pair] | None = None  # As of the last update, strongest first.
    _compared: tuple[Version, list[Work]] | None = None
    _given: Digests = field(default_factory=lambda: as_digests([]))
    _phrases: dict[Stored, dict[str, Digests]] = field(default_factory=dict)

    async def update(self, listing: AssignmentListing) -> list[Pair]:
        work = await run_sync(list_work, self.database, listing)
        if self.pairs is not None and self._compared == (listing.version, work):
            return self.pairs
        if work and (
            not self._phrases or not self._compared or self._compared[0] != listing.version
        ):
            self._given, self._phrases = await self._find_given(listing), {}
        await self._read(listing, work)
        parts: defaultdict[str | None, dict[int, list[Work]]] = defaultdict(dict)
        for each in work:
            parts[each.stored.question].setdefault(each.person_id, []).append(each)
        pairs = []
        for question, by_student in parts.items():
            students = list(by_student.values())
            phrases = await run_sync(self._phrases_of, students)
            job = PairsJob(listing.version, phrases, self._given, PROSE if question else CODE)
            pairs += [self._pair(found, students) for found in await self.run(job)]
        pairs.sort(key=lambda it: (-it.similarity, -len(it.evidence), it.holders[1].since))
        self.pairs, self._compared = pairs, (listing.version, work)
        return pairs

    async def run(self, job: Job[Output]) -> Output:
        async with self.slots:
            return await self.pool.run(job, _DOCUMENT_SECONDS)

    async def _find_given(self, listing: AssignmentListing) -> Digests:
        """A student may have started from the handout of an earlier revision."""
        given = await self.run(GivenJob(listing.version))
        for version in await run_sync(_earlier_versions, self.database, listing):
            with contextlib.suppress(GradingFault):  # It may have been replaced for that fault.
                given |= await self.run(GivenJob(version))
        return as_digests(given)

    async def _read(self, listing: AssignmentListing, work: list[Work]) -> None:
        unread = list({each.stored for each in work} - self._phrases.keys())
        while unread:
            batch = unread[-_BATCH:][::-1]
            answers = await run_sync(load_answers, self.database, batch, _BATCH_BYTES)
            for phrases in await self.run(PhrasesJob(listing.version, answers)):
                self._phrases[unread.pop()] = phrases

    def _phrases_of(self, students: list[list[Work]]) -> list[list[Digests]]:
        return [
            [np.concatenate(list(self._phrases[each.stored].values())) for each in versions]
            for versions in students
        ]

    def _pair(self, found: Found, students: list[list[Work]]) -> Pair:
        holders = [
            Holder(students[student][closest], students[student][earliest].received_at)
            for student, closest, earliest in found.sides
        ]
        first, second = sorted(holders, key=lambda it: (it.since, it.closest.submission))
        files = self._phrases[first.closest.stored]
        file = max(files, key=lambda path: len(found.evidence.intersection(files[path].tolist())))
        return Pair((first, second), file, round(found.similarity, 2), found.evidence)


def _earlier_versions(database: Database, listing: AssignmentListing) -> list[Version]:
    earlier = (
        select(Revision)
        .where(Revision.assignment == listing.id, col(Revision.number) < listing.revision)
        .order_by(col(Revision.number).desc())
    )
    with database.reading() as session:
        sound = {it.digest: it for it in session.exec(earlier) if not (it.fault or it.is_withdrawn)}
        return [version_of(session, it) for it in list(sound.values())[:_EARLIER_REVISIONS]]
