"""A simulated class: what its students type, honestly or not, and what the flags make of it."""

import random

from gengrader.assignments.issuing import fair_key
from gengrader.core.instance import Instance
from gengrader.core.tolerance import is_near
from gengrader.grading.copies import Answers, find_copies
from gengrader.verify.samples import judge_values


def keys_for(assignment, students, seed=0):
    return [fair_key(assignment, seed * 10**6 + n) for n in range(students)]


def rounded(values, digits):
    return {
        id: f"{value:.{digits}g}" if isinstance(value, float) and not value.is_integer() else value
        for id, value in values.items()
    }


def honest_attempt(key, rng):
    """A known mistake, slips of the hand, a misread parameter, or a bug that no one foresaw."""
    values, numbers = dict(key.values), key.precise_numbers()
    kind = rng.choice(["known", "slips", "misread", "bug"])
    if kind == "known":
        values |= key.mistaken(rng.choice(key.assignment.variants))
    elif kind == "misread":
        values |= _with_one_value_misread(key, rng)
    else:
        share, spread = (0.3, 0.7) if kind == "slips" else (0.9, 0.15)
        values |= {
            id: v * rng.lognormvariate(0, spread)
            for id, v in numbers.items()
            if rng.random() < share
        }
    return rounded(values, rng.choice([3, 3, 4, 4, 6]))


def _with_one_value_misread(key, rng):
    """The hardest case: every answer is then right for an instance that could have been issued."""
    given = vars(key.instance)
    name = rng.choice([name for name, value in given.items() if isinstance(value, int | float)])
    wrong = rng.choice([given[name] + 1, given[name] * 2, type(given[name])(given[name] * 0.8)])
    try:
        return type(key)(key.assignment, Instance(given | {name: wrong})).values
    except Exception:  # The student's own code crashed too, so they typed nothing wrong.
        return {}


def as_read(owner, key, typed):
    numbers = key.precise_numbers()
    wrong = [
        check
        for check in judge_values(key, typed)
        if check.id in numbers
        and check.read_as
        and not is_near(float(check.read_as), numbers[check.id])
    ]
    explained = {check.id for check in wrong if check.mistake or check.verdict == "partial"}
    return Answers(owner, {check.id: check.read_as for check in wrong}, explained)


def simulate(keys, attempts, copies, digits, seed=0):
    """The flags on honest work, and how many of the planted copies were traced to their source."""
    rng = random.Random(seed)
    submitted = [
        as_read(owner, key, honest_attempt(key, rng))
        for owner, key in enumerate(keys)
        for _ in range(attempts)
    ]
    honest, planted = len(submitted), {}
    for _ in range(copies):
        copier, source = rng.sample(range(len(keys)), 2)
        planted[len(submitted)] = source
        submitted.append(as_read(copier, keys[copier], rounded(keys[source].values, digits)))
    found = find_copies([key.precise_numbers() for key in keys], submitted)
    traced = sum(planted.get(copy.answers) == copy.source for copy in found)
    return [copy for copy in found if copy.answers < honest], traced
