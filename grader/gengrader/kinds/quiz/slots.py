"""A quiz as an assignment has it: slots that are the same for all, filled by each student's draw."""

import dataclasses
import functools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gengrader.core.errors import AssignmentError
from gengrader.core.instance import Instance
from gengrader.core.text import Text, as_text, quoted
from gengrader.kinds.base.offered import OfferedAnswer
from gengrader.kinds.base.picks import any_of
from gengrader.kinds.base.question import ASKED, FormField
from gengrader.kinds.base.typed import TypedAnswer
from gengrader.kinds.quiz.bank import Bank, Pool
from gengrader.kinds.quiz.entries import Entry
from gengrader.kinds.quiz.tracing import record_of, trace
from gengrader.parsing.reading import Reading

_BANK, _IS_PRACTICE = "_bank", "_is_practice"
_ONE_OF = Text("One of {size} questions.", "{size}개 문항 중 하나.")


@dataclass(frozen=True, eq=False)
class Quiz:
    bank: Bank

    @functools.cached_property
    def slots(self) -> list["Slot"]:
        pools = [pool for pool in self.bank.pools for _ in range(pool.size)]
        return [
            Slot(
                f"q{place + 1}",
                pool.entries[0].question.points,
                _ONE_OF.format(size=len(pool.entries))
                if pool.entries[1:]
                else pool.entries[0].question.prompt,
                quiz=self,
                pool=pool,
            )
            for place, pool in enumerate(pools)
        ]

    @functools.cached_property
    def entries(self) -> list[Entry]:
        return [*self.bank.graded, *self.bank.practice]

    @functools.cached_property
    def names(self) -> dict[str, str]:
        """By fingerprint: its author's name for it, or its first words, wherever it is moved."""
        own = {entry.fingerprint: entry.question.origin for entry in self.entries}
        counts = Counter(own.values())
        return {mark: it if counts[it] == 1 else f"{it}-{mark[:6]}" for mark, it in own.items()}

    def draw(self, rng: np.random.Generator, graded: Instance | None = None) -> dict[str, Any]:
        """With `graded`, for practice."""
        drawn = self._for_practice(rng, graded) if graded else self._for_a_grade(rng)
        asked = {
            slot.id: record_of(entry) | _order(entry, rng) | {"is_open": is_open}
            for slot, (entry, is_open) in zip(self.slots, drawn, strict=False)
        }
        fingerprints = [entry.fingerprint for entry in self.entries]
        return {ASKED: asked, _BANK: fingerprints, _IS_PRACTICE: graded is not None}

    def _for_a_grade(self, rng: np.random.Generator) -> Iterator[tuple[Entry, bool]]:
        for pool in self.bank.pools:
            yield from ((entry, False) for entry in _shuffled(pool.entries, rng)[: pool.size])

    def _for_practice(
        self, rng: np.random.Generator, graded: Instance
    ) -> Iterator[tuple[Entry, bool]]:
        """Where practice questions run out, their own fill the slots, and are not checked."""
        own = [self.entry(graded, id) for id in vars(graded)[ASKED]]
        bank = self.bank
        for_practice = [*bank.practice, *(bank.graded if bank.practises_on_undrawn else [])]
        yield from ((it, True) for it in _shuffled(for_practice, rng) if it not in own)
        yield from ((entry, False) for entry in own)

    def entry(self, instance: Instance, id: str) -> Entry:
        records = vars(instance).get(ASKED, {})
        if id not in records or _BANK not in vars(instance):
            raise AssignmentError(f"{id} was added after this student's questions were drawn")
        record, then = records[id], {*vars(instance)[_BANK]}
        entry = trace(record, self.entries, then)
        is_edited = entry and entry.fingerprint != record["fingerprint"]
        # Two of its questions must not turn out to be one.
        rivals = [it for it in records.values() if is_edited and it is not record]
        if entry is None or any(trace(it, self.entries, then) is entry for it in rivals):
            raise AssignmentError(
                f"{id} (`{quoted(record['wording'], 40)}`) was removed, or changed by more than "
                "its spelling or its key alone, after it was handed out"
            )
        return entry

    def solve(self, instance: Instance) -> dict[str, Any]:
        records = vars(instance).get(ASKED, {})
        slots = [slot for slot in self.slots if slot.id in records]
        entries = {slot.id: self.entry(instance, slot.id) for slot in slots}
        if not vars(instance).get(_IS_PRACTICE):
            for slot in slots:
                if entries[slot.id].question.points != slot.points:
                    raise AssignmentError(f"{slot.id} now has the points of another question")
        return {id: _solved(entry) for id, entry in entries.items()}


@dataclass(frozen=True, kw_only=True)
class Slot(TypedAnswer[Any]):
    """It has an id and points. Whatever else is asked of it, ask of `as_asked`'s question."""

    quiz: Quiz = field(repr=False)
    pool: Pool = field(repr=False)

    is_slot = True

    @property
    def form_field(self) -> FormField:
        return FormField("line", varies=True)

    @property
    def bank(self) -> dict[str, Text]:
        names = self.quiz.names
        own = {names[it.fingerprint]: as_text(it.question.prompt) for it in self.pool.entries}
        renamed = self._borrowing.bank if self._borrowing else {}
        return {renamed.get(name, name): prompt for name, prompt in own.items()}

    def as_asked(self, instance: Instance) -> TypedAnswer[Any]:
        entry = self.quiz.entry(self.own_instance(instance), self.own_id)
        record = self.drawn_in(instance)
        own: dict[str, Any] = {
            name: getattr(self, name) for name in ("id", "points", "after", "outcome")
        }
        own |= {"origin": self.quiz.names[entry.fingerprint], "fixed": not record["is_open"]}
        question = dataclasses.replace(entry.question, **own)
        if self._borrowing:
            question = dataclasses.replace(question, id=self.own_id).borrowed(self._borrowing)
        return question.in_order(record) if isinstance(question, OfferedAnswer) else question

    def to_value(self, solved: Any) -> Any:
        raise TypeError("a slot has no key until it is asked")

    def parse(self, text: str) -> Reading[Any]:
        raise TypeError("a slot reads nothing until it is asked")


def _shuffled(entries: list[Entry], rng: np.random.Generator) -> list[Entry]:
    return [entries[place] for place in rng.permutation(len(entries))]


def _order(entry: Entry, rng: np.random.Generator) -> dict[str, Any]:
    drawn = entry.question.draw(rng) or {}
    # Drawn again here, since a long quiz would seldom pass as a whole.
    while entry.kind == "Ordering" and drawn["options"] == entry.key:
        drawn = entry.question.draw(rng)
    return dict(drawn)


def _solved(entry: Entry) -> Any:
    return entry.key if entry.kind in ("Subset", "Ordering") else any_of(*entry.key)
