"""How wrong numbers relate to their own key. In an array, a relation must hold throughout."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gengrader.core.instance import Instance, arrays_of, parameters_of
from gengrader.core.tolerance import TOLERANCE
from gengrader.core.traits import Traits, label

Numbers = NDArray[np.float64]

# Answers that miss a relation by up to this many tolerances show how many hit it by chance.
RING = 20
_WHOLE_RING = 3
_MOST_PARAMETERS = 12
_MOST_SLACK = 0.03
_SHARE_OF_LARGEST = 0.02  # An entry near 0 is measured against this much of the largest.
_SMALL_WHOLE = 100
# Of the answers that are only off in their second or third digit, so many look like a rounded key.
_SECOND_DIGIT, _CHANCE_OF_ROUND = 0.1, 0.1

_SIMPLEST = {"negative": -1, "twice": 2, "half": 0.5, "percent": 100}
_CONSTANTS = {f"{10**power:,}": 10.0**power for power in (1, 2, 3, 4, 6)}
_CONSTANTS |= {"ln 2": math.log(2), "ln 10": math.log(10), "√2": math.sqrt(2)}
_FACTORS = _SIMPLEST | {
    f"{way}:{name}": factor**power
    for name, factor in _CONSTANTS.items()
    for way, power in (("times", 1), ("over", -1))
    if factor**power != 100
}


@dataclass(frozen=True)
class Surroundings:
    """What else a student may have worked a wrong answer out from."""

    instance: Instance
    other_keys: Mapping[str, Numbers]


def relate(
    value: Numbers,
    key: Numbers,
    around: Surroundings,
    *,
    slack: float = TOLERANCE,
    is_whole: bool = False,
) -> Traits:
    """NaN in the key marks an entry that is not graded. With `is_whole`, no one has rounded."""
    graded = np.isfinite(key)
    if value.shape != key.shape or not graded.any() or not np.isfinite(value[graded]).all():
        return Traits()
    slack = min(max(slack, TOLERANCE), _MOST_SLACK)
    given, right = value[graded], key[graded]
    is_small = is_whole and abs(right[0]) < _SMALL_WHOLE
    hits, misses = {}, {}
    with np.errstate(all="ignore"):
        if not is_whole and any(np.allclose(given, _rounded(right, n), 1e-9, 0) for n in (1, 2)):
            hits["rounded"] = _CHANCE_OF_ROUND
        elif not is_whole and _distance(given, right) <= _SECOND_DIGIT:
            misses["rounded"] = _CHANCE_OF_ROUND
        from_rounded = dict(_predictions(_rounded(key, 3), around))
        for name, predicted in _predictions(key, around):
            if predicted.shape != key.shape or not np.isfinite(aim := predicted[graded]).all():
                continue
            if is_whole and aim[0].is_integer():
                off, width = abs(given[0] - aim[0]), 0.5
                ring = max(_WHOLE_RING, RING * slack * abs(aim[0])) + width
            elif is_small:  # 17 is 12 times √2 only by luck.
                continue
            else:
                off, width = _distance(given, aim), slack
                if off <= RING * slack and _distance(given, from_rounded[name][graded]) <= slack:
                    off = 0
                # Careless answers crowd round the key, so the ring stops short of it.
                ring = min(max(_distance(right, aim), 2 * slack), RING * slack)
            if off <= width:
                hits[name] = round(width / ring, 6)
            elif off <= ring:
                misses[name] = round(width / ring, 6)
        ratio = float(given @ right / (right @ right))
        is_ratio = math.isfinite(ratio) and _distance(given, ratio * right) <= slack
    if is_small:  # Few ratios are possible, so none is telling.
        for step in range(-_WHOLE_RING, _WHOLE_RING + 1):
            same = label("same", f"{given[0] + step:g}", f"{right[0]:g}")
            (misses if step else hits)[same] = round(1 / (2 * _WHOLE_RING + 1), 6)
        is_ratio = False
    is_named = not hits.keys().isdisjoint(_FACTORS)
    return Traits(hits=hits, misses=misses, ratio=ratio if is_ratio and not is_named else None)


def _predictions(key: Numbers, around: Surroundings) -> Iterator[tuple[str, Numbers]]:
    """Simplest first."""
    yield from ((name, key * factor) for name, factor in _SIMPLEST.items())
    yield from {"one_more": key + 1, "one_less": key - 1, "complement": 1 - key}.items()
    yield from {"reciprocal": 1 / key, "square": key**2, "root": np.sqrt(key)}.items()
    if key.ndim == 2:
        yield "transposed", key.T
    yield from ((name, key * it) for name, it in _FACTORS.items() if name not in _SIMPLEST)
    yield from ((f"key_of:{id}", other) for id, other in around.other_keys.items())
    yield from ((f"always:{it}", np.full_like(key, it)) for it in (0, 1))
    for name, factor in _own_factors(around.instance):
        yield f"times:{name}", key * factor
        yield f"over:{name}", key / factor


def _own_factors(instance: Instance) -> Iterator[tuple[str, float]]:
    values: dict[str, Any] = parameters_of(instance)
    values |= {f"len({name})": len(it) for name, it in arrays_of(instance).items() if it.ndim}
    numbers = [(name, it) for name, it in values.items() if type(it) in (int, float)]
    numbers = [(name, it) for name, it in numbers[:_MOST_PARAMETERS] if 0 < abs(it) < 1e100]
    yield from numbers
    yield from ((f"√{name}", math.sqrt(it)) for name, it in numbers if it > 0)
    for name, n in numbers:
        if isinstance(n, int) and n > 1:
            yield f"({name}/({name} − 1))", n / (n - 1)
            yield f"√({name}/({name} − 1))", math.sqrt(n / (n - 1))


def _distance(value: Numbers, aim: Numbers) -> float:
    """Relative, in the entry that is furthest off."""
    sizes = np.abs(aim)
    if not sizes.any():
        return math.inf if value.any() else 0
    return float((np.abs(value - aim) / np.maximum(sizes, _SHARE_OF_LARGEST * sizes.max())).max())


def _rounded(numbers: Numbers, digits: int) -> Numbers:
    return np.reshape([float(f"{it:.{digits}g}") for it in numbers.flat], numbers.shape)
