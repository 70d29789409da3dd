"""Putting the wrong answers to one question into groups, of which none is down to chance.

Among many answers, a few are twice the key for no reason. So a relation makes a group only if far
more students hit it than those who narrowly miss it would lead one to expect.
"""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gengrader.core.tolerance import TOLERANCE
from gengrader.core.traits import RATIO, Trait, Traits
from gengrader.kinds.base.relations import RING

_CHANCE = 3e-4  # For each relation with a name.
_CHANCE_IF_CLEAR = 3e-3  # Where no answer narrowly misses it.
_FEW = 10  # The more relations beyond this many are hit, the likelier is a fluke among them.
_CHANCE_OF_ANY_RATIO = 0.003  # Shared among all the ratios that are tried.
# Among a few wrong answers there are few flukes, so a plain relation needs less evidence there.
_CHANCE_AMONG_FEW, _FEW_STUDENTS = 0.03, 10
_PLAIN = {"rounded", "negative", "twice", "half", "percent", "one_more", "one_less", "complement"}
_PLAIN |= {"reciprocal", "square", "root", "transposed", "same", "always", "key_of"}
_PRECISE = 0.001  # Ratios that agree as well as this need fewer students.
_UNNAMED_WEIGHT = 0.8  # A bare ratio must explain clearly more than a relation with a name.


class Given(NamedTuple):
    owner: int
    traits: Traits


class _Candidate(NamedTuple):
    weight: float
    trait: Trait


def group(answers: Sequence[Given]) -> dict[Trait, list[int]]:
    """With the positions of its answers. Each is in the simplest group that it fits, or in none."""
    each = [answer.traits.each for answer in answers]
    groups = _exact_groups(answers)
    left = [at for at, answer in enumerate(answers) if each[at] and not answer.traits.exact]
    related, accepted = list(left), []
    students = len({answers[at].owner for at in related})
    lenient = _CHANCE_AMONG_FEW * (_FEW_STUDENTS / max(students, _FEW_STUDENTS)) ** 3
    # The largest goes first, so that "times n" makes no group "twice" of those whose n is 2.
    while found := [
        *_named([answers[at] for at in left], lenient),
        *_ratios(
            [(answers[at].owner, each[at][-1]) for at in left if answers[at].traits.ratio], lenient
        ),
    ]:
        accepted.append(best := max(found, key=lambda it: it.weight).trait)
        left = [at for at in left if not any(map(best.is_like, each[at]))]
    for at in related:
        if fitting := [it for own in each[at] for it in accepted if it.is_like(own)]:
            groups.setdefault(fitting[0], []).append(at)
    return {it: ats for it, ats in groups.items() if len({answers[at].owner for at in ats}) > 1}


def _exact_groups(answers: Sequence[Given]) -> dict[Trait, list[int]]:
    """Each is named by its first answer. A grid finds the few that the next could be like."""
    groups: dict[Trait, list[int]] = {}
    grid: defaultdict[tuple[str, int], list[Trait]] = defaultdict(list)
    for at, (_, traits) in enumerate(answers):
        if traits.exact:
            own = traits.each[0]
            cell = math.floor(sum(own.point[:1]) / own.width)
            near = (it for step in (0, -1, 1) for it in grid.get((own.label, cell + step), ()))
            if (first := next(filter(own.is_like, near), None)) is None:
                grid[own.label, cell].append(first := own)
            groups.setdefault(first, []).append(at)
    return groups


def _named(answers: Sequence[Given], lenient: float) -> Iterator[_Candidate]:
    hits: defaultdict[str, dict[int, float]] = defaultdict(dict)
    misses: defaultdict[str, dict[int, float]] = defaultdict(dict)
    later: defaultdict[str, int] = defaultdict(int)
    for owner, traits in answers:
        for position, (label, chance) in enumerate(traits.hits.items()):
            hits[label][owner] = chance
            later[label] += position
        for label, chance in traits.misses.items():
            misses[label][owner] = chance
    for label in sorted(hits, key=later.__getitem__):  # Of two as large, the simpler wins.
        size, near = len(hits[label]), misses[label] | hits[label]
        limit = _CHANCE if len(near) > size else _CHANCE_IF_CLEAR
        limit *= min(1, _FEW / len(hits))
        if label.partition(":")[0] in _PLAIN:
            limit = max(limit, lenient)
        if size > 1 and _tail(size, len(near), statistics.fmean(near.values())) < limit:
            yield _Candidate(size, Trait(label))


def _ratios(answers: Sequence[tuple[int, Trait]], lenient: float) -> Iterator[_Candidate]:
    """Of each sign, the ratio that most students share beyond chance."""
    for label in (f"{RATIO}:", f"{RATIO}:-"):
        points = _once_each(sorted((it.point[0], who) for who, it in answers if it.label == label))
        limit = min(_CHANCE, _CHANCE_OF_ANY_RATIO / max(len(points), 1))
        limit = max(limit, lenient / max(len(points), 1))
        # As for a relation with a name, the ring stops short of the key.
        rings = np.clip(np.abs(points), 2 * TOLERANCE, RING * TOLERANCE)
        near = _within(points, rings) - 1  # The one in the middle is no evidence.
        for width in (TOLERANCE, _PRECISE):
            hits, chances = _within(points, width) - 1, width / rings
            likely = np.flatnonzero((hits > 0) & (hits > 1.5 * near * chances))
            by_size = sorted(likely, key=lambda at: -hits[at])
            sure = (at for at in by_size if _tail(hits[at], near[at], chances[at]) < limit)
            if (at := next(sure, None)) is not None:
                middle = float(np.median(points[np.abs(points - points[at]) <= width]))
                yield _Candidate(_UNNAMED_WEIGHT * (hits[at] + 1), Trait(label, (middle,)))


def _once_each(ordered: Sequence[tuple[float, int]]) -> np.ndarray:
    """A student who sends much the same number again is no second witness."""
    last: dict[int, float] = {}
    kept = []
    for point, owner in ordered:
        if point - last.get(owner, -math.inf) > 2 * TOLERANCE:
            kept.append(point)
            last[owner] = point
    return np.array(kept, dtype=float)


def _within(points: np.ndarray, width: np.ndarray | float) -> np.ndarray:
    ends = np.searchsorted(points, points + width, "right")
    return np.asarray(ends - np.searchsorted(points, points - width))


def _tail(hits: int, tries: int, chance: float) -> float:
    """Of so many hits or more."""
    if hits <= tries * chance:
        return 1
    ways = math.lgamma(tries + 1) - math.lgamma(hits + 1) - math.lgamma(tries - hits + 1)
    term = math.exp(ways + hits * math.log(chance) + (tries - hits) * math.log1p(-chance))
    total = 0.0
    for count in range(hits, min(tries, hits + 100) + 1):
        total += term
        term *= (tries - count) / (count + 1) * chance / (1 - chance)
    return total
