"""Which students share much that hardly anyone else has."""

import itertools
import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genserver.workers.similarity.candidates import Positions, candidates

Digests = NDArray[np.int64]  # Of phrases, as `signed_digests` gives them.

_CLOSEST_VERSIONS = 5  # Of each student in a pair, to be compared one by one.
_PANEL = 300  # So many classmates show whether a pair's mixture of phrases is common.


class Match(NamedTuple):
    """Of two versions. A phrase that only the two students have is 1 of `evidence`."""

    evidence: float
    similarity: float  # The evidence, against that and all in which the two differ.
    share: float  # The evidence, against all that is uncommon in the shorter one.


class Bar(NamedTuple):
    """What makes a pair worth a look."""

    similarity: float
    evidence: float  # In a class of up to five, which cannot show what is common.
    least: float  # In a large class.
    long_passage: float  # So much evidence counts even among other work, or padding.

    def needed(self, students: int) -> float:
        return max(self.least, self.evidence * math.sqrt(5 / max(students, 5)))

    def is_met(self, match: Match, students: int) -> bool:
        beyond = match.evidence - self.needed(students)
        is_long = beyond >= self.long_passage and match.share * match.evidence >= self.long_passage
        return is_long or (beyond >= 0 and match.similarity >= self.similarity)


CODE, PROSE = Bar(0.6, 48, 8, 50), Bar(0.4, 16, 6, 15)


class Side(NamedTuple):
    student: int
    closest: int  # The version that is most like the other's.
    earliest: int  # The first that held most of the evidence.


class Found(NamedTuple):
    sides: tuple[Side, Side]
    similarity: float
    evidence: frozenset[int]


def as_digests(phrases: Collection[int]) -> Digests:
    return np.fromiter(phrases, np.int64, len(phrases))


def largest_ring(students: int) -> int:
    """What more students share is common. Three may always be a ring; half of a class is none."""
    return max(3, min((students - 1) // 2, 6 + students // 100, 9))


def find_pairs(work: Sequence[Sequence[Digests]], given: Digests, bar: Bar) -> list[Found]:
    """`work` has each student's versions, oldest first. Students and versions go by position."""
    if len(work) < 2:
        return []
    group = _Class(work, given)
    near = candidates(group.versions, group.weights, group.holders <= group.ring, group.ring)
    return [found for pair in sorted(near) if (found := group.compare(pair, bar))]


class _Class:
    def __init__(self, work: Sequence[Sequence[Digests]], given: Digests) -> None:
        size = len(work)
        self.ring = largest_ring(size)
        # A student holds a phrase once, however often they submit it.
        signed = [np.concatenate(versions) for versions in work]
        held = [np.unique(abs(own)) for own in signed]
        self.phrases, self.holders = np.unique(np.concatenate(held), return_counts=True)
        counts = (self.holders <= max(self.ring, size // 3)) & ~np.isin(self.phrases, given)
        # From 1 for a phrase of two students down to 0 for one of all. A small class says little.
        scale = max(size, 30)
        self._rarity = np.log(scale / np.maximum(self.holders - 1, 1)) / math.log(scale)
        self.weights = counts * self._rarity

        def placed(own: Digests) -> Positions:
            return np.searchsorted(self.phrases, np.unique(abs(own)))

        # Short functions make two submissions more alike, but are never what lists a pair.
        self._beyond_short = [placed(own[own > 0]) for own in signed]
        self._whole = [[placed(own) for own in versions] for versions in work]
        self.versions = [[own[counts[own]] for own in versions] for versions in self._whole]
        self.held = [own[counts[own]] for own in map(placed, held)]
        panel = range(0, size, math.ceil(size / _PANEL))
        self._panel = np.concatenate([self.held[student] for student in panel])
        self._panel_owners = np.repeat(panel, [len(self.held[student]) for student in panel])
        order = np.argsort(self._panel)
        self._panel, self._panel_owners = self._panel[order], self._panel_owners[order]

    def compare(self, pair: tuple[int, int], bar: Bar) -> Found | None:
        (first, second), size = pair, len(self.held)
        telling = _both(self._beyond_short[first], self._beyond_short[second])
        if self._weight(telling) < bar.needed(size):
            return None
        matches = {
            (one, other): self._match(self._whole[first][one], self._whole[second][other])
            for one, other in itertools.product(self._closest(*pair), self._closest(second, first))
        }
        if not (good := {at: it for at, it in matches.items() if bar.is_met(it, size)}):
            return None
        (one, other), match = max(good.items(), key=lambda it: it[1].evidence * it[1].similarity)
        shared = _both(self.versions[first][one], self.versions[second][other])
        beyond_others = match.evidence - self._common_part(shared, pair)
        if not bar.is_met(match._replace(evidence=beyond_others), size):
            return None
        sides = (
            Side(first, one, self._earliest(first, shared)),
            Side(second, other, self._earliest(second, shared)),
        )
        return Found(
            sides, match.similarity, frozenset(self.phrases[_both(shared, telling)].tolist())
        )

    def _match(self, one: Positions, other: Positions) -> Match:
        """What is ordinary counts for nothing where they agree. Where they differ, it speaks for them."""
        if not (evidence := self._weight(shared := _both(one, other))):
            return Match(0, 0, 0)
        apart = [self._rarity[own].sum() - self._rarity[shared].sum() for own in (one, other)]
        similarity = evidence / math.sqrt((evidence + apart[0]) * (evidence + apart[1]))
        return Match(evidence, similarity, evidence / min(self._weight(one), self._weight(other)))

    def _weight(self, phrases: Positions) -> float:
        return float(self.weights[phrases].sum())

    def _closest(self, student: int, other: int) -> list[int]:
        versions = self.versions[student]
        if len(versions) <= _CLOSEST_VERSIONS:
            return list(range(len(versions)))
        shared = [self._weight(_both(own, self.held[other])) for own in versions]
        return sorted(sorted(range(len(shared)), key=lambda at: -shared[at])[:_CLOSEST_VERSIONS])

    def _common_part(self, shared: Positions, pair: tuple[int, int]) -> float:
        """How much of it so many others each have, that with the pair they are more than a ring."""
        starts, ends = (np.searchsorted(self._panel, shared + step) for step in (0, 1))
        owners = np.concatenate(
            [self._panel_owners[a:b] for a, b in zip(starts, ends, strict=True)]
        )
        students, places = np.unique(owners, return_inverse=True)
        each = np.bincount(places, np.repeat(self.weights[shared], ends - starts))
        others = np.sort(each[~np.isin(students, pair)])[::-1]
        return float(others[self.ring - 2]) if len(others) > self.ring - 2 else 0

    def _earliest(self, student: int, shared: Positions) -> int:
        weights = [self._weight(_both(own, shared)) for own in self.versions[student]]
        return next(at for at, it in enumerate(weights) if it > self._weight(shared) / 2)


def _both(one: Positions, other: Positions) -> Positions:
    return np.intersect1d(one, other, assume_unique=True)
