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

MAX_DRAWS = 1000
_DRAWS_TO_EXPLAIN = 100
MIN_LEAD = 0.1

_fixed: dict[tuple[object, ...], frozenset[str]] = {}


def issue(assignment: Assignment, seed: int, practice_for: Instance | None = None) -> Instance:
    """With `practice_for`, a practice instance that gives away nothing of that graded one."""
    return fair_key(assignment, seed, practice_for).instance


def fair_key(assignment: Assignment, seed: int, practice_for: Instance | None = None) -> Key:
    graded = Key(assignment, practice_for) if practice_for else None
    wants_to_know = "practice" in inspect.signature(assignment.draw).parameters
    told = {"practice": graded is not None} if wants_to_know else {}
    rng = np.random.default_rng(seed)
    refusals: Counter[str] = Counter()
    latest: deque[Key] = deque(maxlen=_DRAWS_TO_EXPLAIN)
    for _ in range(MAX_DRAWS):
        drawn = assignment.draw(rng, **told)
        if drawn is None:
            refusals["draw() returned None"] += 1
            continue
        key = Key(assignment, as_issued(drawn))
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


def fixed_answers(assignment: Assignment) -> frozenset[str]:
    """The ids that practice must keep quiet about. It draws instances, once in each process."""
    which = (assignment.folder, assignment.revision, assignment.draw, assignment.solve)
    if which not in _fixed:
        keys = (fair_key(assignment, seed) for seed in itertools.count())
        _fixed[which] = find_fixed_keys(assignment, keys)
    return _fixed[which]


def _overlap(practice: Key, graded: Key) -> Iterator[str]:
    scenarios = [set(vars(key.instance).get("_scenarios", [])) for key in (practice, graded)]
    if scenarios[0] & scenarios[1]:
        yield "a practice scenario is on the graded instance"
    for id, value in graded.precise_numbers().items():
        if is_near(practice.number(id), value) and id not in fixed_answers(graded.assignment):
            yield f"{id} is the same as on the graded instance"


def unfairness(key: Key) -> Iterator[str]:
    """Why this instance should not be issued, with the cheapest reasons first."""
    assignment = key.assignment
    for answer in assignment.answers:
        if key.lead(answer) < MIN_LEAD:
            yield f"{answer.id} is a near tie"
        if fault := answer.unfairness(key.instance, key.values):
            yield fault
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
