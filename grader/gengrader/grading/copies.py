"""Finding wrong answers that are right for another instance, more closely than chance allows.

One number proves nothing: in a class of 1,000, nearly any wrong number is right for someone. So
several must fit the same instance, and the chance of that is estimated from the keys themselves.
"""

import math
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from gengrader.core.tolerance import TOLERANCE, is_near

MIN_MATCHES = 2
# How often the search of a whole honest class may find a match as good, at most.
MAX_CHANCE = 0.05
_CLOSEST = 1e-5  # Honest methods agree no better, so more digits are no more evidence.
_WIDE = 0.05
_IMAGINED_KEYS = 100
_TWINS = 1e-9


@dataclass(frozen=True)
class Answers:
    """The numbers of one submission that are wrong for its own instance, as they were read."""

    owner: int  # A position in the list of keys.
    wrong: Mapping[str, str]
    explained: Set[str]  # Those that a known mistake, or an earlier error, accounts for.


@dataclass(frozen=True)
class Copy:
    answers: int  # A position in the list of answers.
    source: int
    questions: list[str]
    chance: float


def find_copies(keys: Sequence[Mapping[str, float]], submitted: Sequence[Answers]) -> list[Copy]:
    doubtful = {
        position: answers
        for position, answers in enumerate(submitted)
        if len(answers.wrong.keys() - answers.explained) >= MIN_MATCHES
    }
    if len(keys) < 2 or not doubtful:
        return []
    cohort = _Cohort(keys)
    # Sending the same numbers again is no new try at a coincidence.
    sheets = {(each.owner, *sorted(each.wrong.items())) for each in doubtful.values()}
    comparisons = len(sheets) * (len(keys) - 1)
    copies = []
    for position, answers in doubtful.items():
        fits = [
            Copy(
                position,
                source,
                questions,
                comparisons * _chance(cohort, answers, source, questions),
            )
            for source, questions in cohort.sources_of(answers)
        ]
        best = min(fits, key=lambda fit: fit.chance, default=None)
        if best and best.chance < MAX_CHANCE:
            copies.append(best)
    return copies


class _Cohort:
    def __init__(self, keys: Sequence[Mapping[str, float]]) -> None:
        self.keys = keys
        ids = {id for key in keys for id in key}
        self._values = {id: np.array([key.get(id, np.nan) for key in keys]) for id in ids}
        self._order = {id: np.argsort(values) for id, values in self._values.items()}
        self._sorted = {id: self._values[id][order] for id, order in self._order.items()}
        self._gaps: dict[tuple[str, str], NDArray[np.float64]] = {}

    def sources_of(self, answers: Answers) -> Iterator[tuple[int, list[str]]]:
        """The other instances for which most of the unexplained numbers are right."""
        near = {
            id: self._order[id][self._around(id, float(typed), 1.01 * TOLERANCE)]
            for id, typed in answers.wrong.items()
            if id in self._values
        }
        unexplained = [sources for id, sources in near.items() if id not in answers.explained]
        needed = max(MIN_MATCHES, math.ceil(len(unexplained) / 2))
        sources, counts = np.unique(np.concatenate([[], *unexplained]), return_counts=True)
        for source in map(int, sources[counts >= needed]):
            key = self.keys[source]
            right = [id for id in near if is_near(float(answers.wrong[id]), key.get(id, math.nan))]
            if source != answers.owner and len(set(right) - answers.explained) >= needed:
                yield source, right

    def share_near(self, id: str, value: float, window: float) -> float:
        """The chance that a key is this close to the value, other than the one that was found."""
        wide, close = (self._around(id, value, each) for each in (_WIDE, window))
        others = len(self.keys) - 1
        nearby = (wide.stop - wide.start - 1) * window / _WIDE
        # A small class says little, so it is eked out with keys that spread only e-fold.
        smooth = (nearby + _IMAGINED_KEYS * 2 * window) / (others + _IMAGINED_KEYS)
        # Keys made of round parameters repeat exactly, which smoothing would hide.
        steps = np.diff(self._sorted[id][close])
        return float(max(smooth, np.count_nonzero(steps <= _TWINS * abs(value)) / others))

    def share_alike(self, id: str, given: str, window: float) -> float:
        """How often keys that are neighbours in `given` are this close in `id` too."""
        if (id, given) not in self._gaps:
            values = self._values[id][self._order[given]]
            # In an exam, not everyone has every question.
            values = values[~np.isnan(values + self._sorted[given])]
            self._gaps[id, given] = np.sort(np.abs(np.diff(values) / values[1:]))
        gaps = self._gaps[id, given]
        within = np.searchsorted(gaps, [window, TOLERANCE], side="right") - 1
        return float(max(within[0], within[1] * window / TOLERANCE, 0) / max(len(gaps), 1))

    def _around(self, id: str, value: float, window: float) -> slice:
        reach = abs(value) * window
        return slice(*np.searchsorted(self._sorted[id], [value - reach, value + reach]))


def _chance(cohort: _Cohort, answers: Answers, source: int, questions: list[str]) -> float:
    """That one other instance, taken at random, would fit as many of the numbers as closely."""
    chance = float(math.comb(len(answers.wrong), len(questions)))
    for position, id in enumerate(questions):
        typed = answers.wrong[id]
        window = _window(typed, cohort.keys[source][id])
        alike = (cohort.share_alike(id, earlier, window) for earlier in questions[:position])
        chance *= min(max([cohort.share_near(id, float(typed), window), *alike]), 1)
    return chance


def _window(typed: str, key: float) -> float:
    """Relative: half of the last digit, if the number is the key rounded; else the tolerance."""
    half_digit = 10.0 ** int(Decimal(typed).as_tuple().exponent) / 2
    window = max(half_digit / abs(key), _CLOSEST)
    return min(window, TOLERANCE) if abs(float(typed) / key - 1) <= 1.001 * window else TOLERANCE
