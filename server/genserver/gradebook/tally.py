"""The one rule that turns a student's work on an assignment into a grade. It is pure."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from genserver.policy.terms import Terms
from genserver.storage.models import Person

HOLD_AN_ATTEMPT = ("queued", "graded")

State = Literal["not_submitted", "queued", "awaiting_marking", "graded", "overridden", "excused"]


class Entry(NamedTuple):
    """A submission, with the result that counts."""

    id: int
    received_at: datetime
    status: str
    score: int | None
    to_mark: Mapping[str, tuple[str, int]] | None


class Given(NamedTuple):
    """A mark: the points of its rubric items and its adjustment together."""

    points: int
    from_full: bool = False


class SetByHand(NamedTuple):
    score: int | None  # None excuses the student.


@dataclass
class Work:
    terms: Terms
    entries: list[Entry] = field(default_factory=list)  # Oldest first.
    marks: dict[tuple[str, str], Given] = field(default_factory=dict)  # By question and file.
    override: SetByHand | None = None

    def as_seen_by(self, viewer: Person) -> "Work":
        return self if viewer.is_staff else self.as_released()

    def as_released(self) -> "Work":
        if self.terms.policy.marks_released or not self.marks:
            return self
        return Work(self.terms, self.entries, {}, self.override)


class Worth(NamedTuple):
    """What one submission earns. All but `marks` are after its late penalty."""

    id: int
    marks: dict[str, int | None]  # None: not marked yet.
    late_days: int
    penalty: int
    earned: int
    possible: int  # If all that is unmarked got full points.
    ceiling: int  # If all that staff mark got full points.


class Tally(NamedTuple):
    state: State
    attempts_used: int = 0
    score: int | None = None
    pending: int = 0
    late_days: int = 0
    penalty: int = 0
    counted_id: int | None = None
    to_mark_id: int | None = None


def points_of(mark: Given, full: int) -> int:
    return min(max(mark.from_full * full + mark.points, 0), full)


def worth_of(entry: Entry, work: Work) -> Worth:
    marks: dict[str, int | None] = {}
    earned = possible = ceiling = entry.score or 0
    for question, (file, full) in (entry.to_mark or {}).items():
        is_for_completion = question in work.terms.policy.completion_only
        given = Given(full) if is_for_completion else work.marks.get((question, file))
        marks[question] = points = None if given is None else points_of(given, full)
        earned += points or 0
        possible += full if points is None else points
        ceiling += full
    days = work.terms.late_days(entry.received_at)
    kept = [work.terms.after_penalty(each, days) for each in (earned, possible, ceiling)]
    return Worth(entry.id, marks, days, earned - kept[0], *kept)


def tally(work: Work) -> Tally:
    used = sum(entry.status in HOLD_AN_ATTEMPT for entry in work.entries)
    worths = [worth_of(entry, work) for entry in work.entries if entry.status == "graded"]
    best = max(worths, key=lambda worth: (worth.earned, -worth.late_days, worth.id), default=None)
    if work.override:
        score = work.override.score
        state: State = "excused" if score is None else "overridden"
        return Tally(state, used, score, counted_id=best.id if best else None)
    if best is None:
        return Tally("queued" if used else "not_submitted", used)
    settled = Tally("graded", used, best.earned, 0, best.late_days, best.penalty, best.id)
    if promising := _promising(worths, best.earned):
        to_mark = max(promising, key=lambda worth: (worth.possible, worth.id))
        pending = to_mark.possible - best.earned
        return settled._replace(state="awaiting_marking", pending=pending, to_mark_id=to_mark.id)
    return settled


def files_to_mark(work: Work) -> set[tuple[str, str]]:
    """By question and file: all that staff may yet be given."""
    entries = {entry.id: entry for entry in work.entries if entry.status == "graded"}
    worths = [worth_of(entry, work) for entry in entries.values()]
    if work.override or not worths:
        return set()
    return {
        (question, file)
        for worth in _promising(worths, max(worth.earned for worth in worths))
        for question, (file, _) in (entries[worth.id].to_mark or {}).items()
    }


def _promising(worths: list[Worth], grade: int) -> list[Worth]:
    """Those whose marks could raise the grade. Staff are spared the ones after which the student
    sent another that could earn as much."""
    finals: list[Worth] = []
    for worth in reversed(worths):
        if not finals or worth.ceiling > finals[-1].ceiling:
            finals.append(worth)
    return [worth for worth in finals if worth.possible > grade]
