"""Drawing an instance that is fair to ask."""

import inspect
import itertools
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from gengrader.assignments.assignment import Assignment
from gengrader.assignments.fixed_keys import find_fixed_keys
from gengrader.assignments.key import Key
from gengrader.core.errors import AssignmentError
from gengrader.core.instance import Instance, as_issued
from gengrader.core.mistakes import Variant
from gengrader.core.tolerance import is_near
from gengrader.kinds.base.answer import Answer
from gengrader.kinds.base.question import ASKED

MAX_DRAWS = 1000
_DRAWS_TO_EXPLAIN = 100
_DRAWS_TO_BE_SURE = 30
MIN_LEAD = 0.1

_fixed: dict[tuple[object, ...], frozenset[str]] = {}
_trivial: dict[tuple[object, ...], frozenset[str]] = {}


def issue(assignment: Assignment, seed: int, practice_for: Instance | None = None) -> Instance:
    """With `practice_for`, a practice instance that gives away nothing of that graded one."""
    return fair_key(assignment, seed, practice_for).instance


def fair_key(assignment: Assignment, seed: int, practice_for: Instance | None = None) -> Key:
    rng = np.random.default_rng(seed)
    if assignment.is_exam:  # Each part is drawn until it is as fair as its source's are.
        return Key(assignment, Instance(assignment.draw(rng, practice_for) or {}))
    graded = Key(assignment, practice_for) if practice_for else None
    refusals: Counter[str] = Counter()
    latest: deque[Key] = deque(maxlen=_DRAWS_TO_EXPLAIN)
    for _ in range(MAX_DRAWS):
        if (key := _drawn(assignment, rng, practice_for)) is None:
            refusals["draw() returned None"] += 1
            continue
        fault = next(
            itertools.chain(_overlap(key, graded) if graded else [], unfairness(key)), None
        )
        if fault is None:
            return key
        refusals[fault] += 1
        latest.append(key)
    # A draw is refused for its first fault, which may hide the one that they all share.
    shared = set.intersection(*(set(unfairness(key)) for key in latest)) if latest else set()
    why = f"always, {min(shared)}" if shared else f"most often, {refusals.most_common(1)[0][0]}"
    raise AssignmentError(f"no fair instance in {MAX_DRAWS} draws; {why}")


def _drawn(
    assignment: Assignment, rng: np.random.Generator, practice_for: Instance | None = None
) -> Key | None:
    wanted = inspect.signature(assignment.draw).parameters
    known = {"practice": practice_for is not None, "graded": practice_for}
    drawn = assignment.draw(rng, **{name: it for name, it in known.items() if name in wanted})
    if drawn is None:
        return None
    if own := {each.id: it for each in assignment.questions if (it := each.draw(rng))}:
        drawn = {**drawn, ASKED: {**drawn.get(ASKED, {}), **own}}
    return Key(assignment, as_issued(drawn, assignment.decimals))


def _identity(assignment: Assignment) -> tuple[object, ...]:
    ids = [answer.id for answer in assignment.answers]
    return assignment.folder, assignment.revision, assignment.draw, assignment.solve, *ids


def _always_trivial(assignment: Assignment) -> frozenset[str]:
    """A key that is always 0 or 1 is meant so. One that only happens to be is drawn again."""
    if (which := _identity(assignment)) not in _trivial:
        rng = np.random.default_rng(0)
        keys = filter(None, (_drawn(assignment, rng) for _ in range(MAX_DRAWS)))
        ids = {answer.id for answer in assignment.answers}
        for key in itertools.islice(keys, _DRAWS_TO_BE_SURE):
            ids &= {it.id for it in key.assignment.answers if it.is_trivial(key.values[it.id])}
            if not ids:
                break
        _trivial[which] = frozenset(ids)
    return _trivial[which]


def withheld_in_practice(key: Key) -> frozenset[str]:
    """With those of a quiz's questions that are graded ones, which differ by instance."""
    if key.assignment.is_exam:
        return frozenset(
            part.borrowing.id_of(id) for part, own in key.parts for id in withheld_in_practice(own)
        )
    return fixed_answers(key.declared) | {it.id for it in key.assignment.answers if it.fixed}


def fixed_answers(assignment: Assignment) -> frozenset[str]:
    """The ids that practice must keep quiet about. It draws instances, once in each process."""
    if (which := _identity(assignment)) not in _fixed:
        keys = (fair_key(assignment, seed) for seed in itertools.count())
        _fixed[which] = find_fixed_keys(assignment, keys)
    return _fixed[which]


def _overlap(practice: Key, graded: Key) -> Iterator[str]:
    scenarios = [set(vars(key.instance).get("_scenarios", [])) for key in (practice, graded)]
    if scenarios[0] & scenarios[1]:
        yield "a practice scenario is on the graded instance"
    for id, value in graded.precise_numbers().items():
        if is_near(practice.number(id), value) and id not in fixed_answers(graded.declared):
            yield f"{id} is the same as on the graded instance"


def unfairness(key: Key) -> Iterator[str]:
    """Why this instance should not be issued, with the cheapest reasons first."""
    assignment = key.assignment
    for answer in assignment.answers:
        if key.lead(answer) < MIN_LEAD:
            yield f"{answer.id} is a near tie"
        if fault := answer.unfairness(key.instance, key.values):
            yield fault
        is_trivial = not answer.origin and answer.is_trivial(key.values[answer.id])
        if is_trivial and answer.id not in _always_trivial(key.declared):
            yield f"{answer.id} is 0 or 1"
        if answer.is_fragile(key.instance, key.values, assignment.questions):
            yield f"{answer.id} changes when an earlier answer is rounded"
    for answer in assignment.answers:
        for mistake in answer.exposes:
            if not _exposes(answer, mistake, key):
                yield f"{answer.id} does not expose {mistake}"
    yield from _indistinguishable_mistakes(key)


def _indistinguishable_mistakes(key: Key) -> Iterator[str]:
    """Mistakes that no code shows must differ in some answer, or one would get the other's hint."""
    assignment = key.assignment
    exposed = {mistake for answer in assignment.answers for mistake in answer.exposes}
    effects = [
        (variant.mistake.id, _changed_by(variant, key))
        for variant in assignment.variants
        if variant.mistake.id in exposed
        and not any(variant.touches(function.reference) for function in assignment.functions)
    ]
    answers = {answer.id: answer for answer in assignment.answers}
    for (one, its), (other, theirs) in itertools.combinations(effects, 2):
        may_be_confused = one != other and its and its.keys() == theirs.keys()
        if may_be_confused and all(answers[id].look_alike(its[id], theirs[id]) for id in its):
            yield f"{one} and {other} give the same answers"


def _changed_by(variant: Variant, key: Key) -> dict[str, Any]:
    changed = [answer for answer in key.assignment.answers if key.is_changed(answer, variant)]
    return {answer.id: key.mistaken(variant)[answer.id] for answer in changed}


def _exposes(answer: Answer[Any], mistake: str, key: Key) -> bool:
    # A way of making the mistake that does not touch this answer need not show in it.
    variants = [variant for variant in key.assignment.variants if variant.mistake.id == mistake]
    mistaken = [key.mistaken(each)[answer.id] for each in variants if key.is_changed(answer, each)]
    right = key.values[answer.id]
    return bool(mistaken) and not any(answer.is_too_close(right, value) for value in mistaken)
