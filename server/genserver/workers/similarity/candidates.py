"""The few pairs that are worth comparing. Indexes find them, so no step looks at all pairs."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.intp]  # Of phrases, among all those of the class.

_HASHES = 144
# A key is so many hashes together. The long ones tell students apart in a large class.
_KEY_SIZES = (3, 6)
_HASH_TABLE_ROWS = 16_381


def candidates(
    work: Sequence[Sequence[Positions]],
    weights: NDArray[np.float64],
    is_rare: NDArray[np.bool_],
    ring: int,
) -> set[tuple[int, int]]:
    """Each student's nearest few: by rare phrases, and by a rare mixture of less rare ones."""
    draws = np.random.default_rng(0).exponential(size=(_HASH_TABLE_ROWS, _HASHES))

    def mixtures(own: Positions) -> Iterator[Hashable]:
        """Weighted MinHash: the more two versions share, the more of these keys they do."""
        winners = own[np.argmin(draws[own % len(draws)] / weights[own, None], axis=0)]
        for size in _KEY_SIZES:
            yield from map(hash, enumerate(map(tuple, winners.reshape(-1, size).tolist())))

    by_phrase = ({it for own in versions for it in own[is_rare[own]].tolist()} for versions in work)
    by_mixture = ({it for own in versions if len(own) for it in mixtures(own)} for versions in work)
    return _nearest(by_phrase, ring) | _nearest(by_mixture, ring)


def _nearest(keys: Iterable[Iterable[Hashable]], ring: int) -> set[tuple[int, int]]:
    holders = defaultdict(list)
    for student, own in enumerate(keys):
        for key in own:
            holders[key].append(student)
    near: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for them, count in Counter(tuple(it) for it in holders.values() if len(it) <= ring).items():
        for one, other in itertools.permutations(them, 2):
            near[one][other] += count
    return {
        (min(one, other), max(one, other))
        for one, others in near.items()
        for other, count in others.most_common(ring)
    }
