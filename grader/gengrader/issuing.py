"""Drawing an instance that is fair to ask."""

import inspect
import itertools
import math
from collections import Counter, deque
from collections.abc import Iterator

import numpy as np

from gengrader.answers.key import TOLERANCE, Key, Value, is_near
from gengrader.assignment import Assignment, AssignmentError
from gengrader.fixed_keys import fixed_among
from gengrader.instance import Instance, as_issued
from gengrader.mistakes import Variant
from gengrader.questions import Answer, Number

MAX_DRAWS = 1000
_DRAWS_TO_EXPLAIN = 100
MIN_LEAD = 0.1
_MOST_MAGNIFICATION = 3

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
        _fixed[which] = fixed_among(assignment, keys)
    return _fixed[which]


def _overlap(practice: Key, graded: Key) -> Iterator[str]:
    scenarios = [set(vars(key.instance).get("_scenarios", [])) for key in (practice, graded)]
    if scenarios[0] & scenarios[1]:
        yield "a practice scenario is on the graded instance"
    for id, value in graded.fine_numbers().items():
        if is_near(practice.number(id), value) and id not in fixed_answers(graded.assignment):
            yield f"{id} is the same as on the graded instance"


def unfairness(key: Key) -> Iterator[str]:
    """Why this instance should not be issued, with the cheapest reasons first."""
    assignment = key.assignment
    for answer in assignment.answers:
        if key.lead(answer) < MIN_LEAD:
            yield f"{answer.id} is a near tie"
        if isinstance(answer, Number) and _is_degenerate(key.number(answer.id)):
            yield f"{answer.id} is 0, 1 or not finite"
        elif isinstance(answer, Number) and not _survives_rounding(answer, key):
            yield f"{answer.id} changes when an earlier answer is rounded"
    for answer in assignment.answers:
        for mistake in answer.exposes:
            if not _exposes(answer, mistake, key):
                yield f"{answer.id} does not expose {mistake}"
    yield from _lookalikes(key)


def _lookalikes(key: Key) -> Iterator[str]:
    """Mistakes that no code shows must differ in some answer, or one would get the other's hint."""
    assignment = key.assignment
    exposed = {mistake for answer in assignment.answers for mistake in answer.exposes}
    effects = [
        (variant.mistake.id, _changed_by(variant, key))
        for variant in assignment.variants
        if variant.mistake.id in exposed
        and not any(variant.touches(function.reference) for function in assignment.functions)
    ]
    for (one, its), (other, theirs) in itertools.combinations(effects, 2):
        may_be_confused = one != other and its and its.keys() == theirs.keys()
        if may_be_confused and all(_look_alike(its[id], theirs[id]) for id in its):
            yield f"{one} and {other} give the same answers"


def _changed_by(variant: Variant, key: Key) -> dict[str, Value]:
    return {id: value for id, value in key.mistaken(variant).items() if key.is_changed(id, variant)}


def _look_alike(one: Value, other: Value) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return one == other if one.is_integer() else is_near(one, other)
    return one == other


def _is_degenerate(value: float) -> bool:
    return not math.isfinite(value) or abs(value) < 1e-12 or value == 1


def _survives_rounding(answer: Number, key: Key) -> bool:
    """A jump within an earlier answer's tolerance is unfair. A difference magnifies rounding
    smoothly, which is allowed a little: what follows from right answers is right too."""
    earlier = {id: key.number(id) for id in answer.sources}
    right = key.number(answer.id)

    def shift(id: str, error: float) -> float:
        assert answer.follows is not None
        return (
            answer.follows(key.instance, **(earlier | {id: earlier[id] * (1 + error)})) / right - 1
        )

    for id, error in itertools.product(earlier, (-TOLERANCE, TOLERANCE)):
        whole = shift(id, error)
        is_smooth = math.isclose(whole, 2 * shift(id, error / 2), rel_tol=0.05)
        if abs(whole) > TOLERANCE * (_MOST_MAGNIFICATION if is_smooth else 1):
            return False
    return True


def _exposes(answer: Answer, mistake: str, key: Key) -> bool:
    # A way of making the mistake that does not touch this answer need not show in it.
    variants = [variant for variant in key.assignment.variants if variant.mistake.id == mistake]
    touching = [variant for variant in variants if key.is_changed(answer.id, variant)]
    if not isinstance(answer, Number):
        return bool(touching)
    mistaken = np.array([key.mistaken(variant)[answer.id] for variant in touching], dtype=float)
    right = key.number(answer.id)
    too_close = np.abs(mistaken - right) <= 2 * TOLERANCE * np.maximum(abs(right), np.abs(mistaken))
    return bool(touching) and not (too_close & np.isfinite(mistaken)).any()
