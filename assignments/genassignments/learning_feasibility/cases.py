"""Inputs for the graded functions, small ones first, and the rules by which results pass."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gengrader import Text

from .reference import Array, chance_of_reaching, simulate_min_frequency

Cases = Iterator[tuple[Any, ...]]

# With points in [-2, 2]^4, this keeps the perceptron's bound (R / margin)² under 400 updates.
GAP = 0.3

STANDARD_ERRORS = 6
# A simulation strays further than this many standard errors in about three cases of five.
LEAST_STRAYING = 0.5
# Each case's choices of coins, its choices of flips, and its runs. A loop over single flips must
# get through them all in about 2 s. Many coins with few flips would almost always give 0, and
# an estimate far from normal. The tests work out the exact chance of refusing honest code.
EXPERIMENTS: list[tuple[Sequence[int], Sequence[int], int]] = [
    ([2], [3, 4], 1000),
    ([3, 4], [5, 6], 600),
    ([1], [3, 4, 5], 1000),
    ([2, 3], [1], 2000),
    ([1], [1], 2000),
    *[(range(2, 5), range(5, 9), 500)] * 4,
    *[(range(5, 8), range(3, 5), 500)] * 3,
    *[(range(2, 6), range(10, 17), 250)] * 3,
    *[(range(8, 13), range(6, 8), 250)] * 3,
    *[(range(14, 21), range(9, 12), 150)] * 2,
    # No run is without heads here, which tells the least of all runs from a coin with no heads.
    ([1, 2], range(36, 45), 100),
]


_NO_SCATTER = Text(
    "Every result lies almost exactly on the expectation, which a simulation of `runs` runs does "
    "not. Flip the coins with `rng`, and return the mean of what you saw.",
    "모든 결과가 기댓값과 거의 똑같습니다. `runs`번 실행한 시뮬레이션에서는 이런 결과가 나오지 "
    "않습니다. `rng`로 동전을 던지고 관찰한 값의 평균을 반환하세요.",
)
_NOT_A_MEAN = Text(
    "With one flip for each coin, each run gives 0 or 1, but your result is no mean of `runs` such "
    "values. Flip the coins with `rng` in exactly `runs` runs, and return the mean of what you saw.",
    "동전을 한 번씩만 던지면 각 실행의 값은 0 또는 1인데, 반환값은 그런 값 `runs`개의 평균일 수 "
    "없습니다. `rng`로 정확히 `runs`번 실행하고 관찰한 값의 평균을 반환하세요.",
)


def perceptron_cases(rng: np.random.Generator) -> Cases:
    for position in range(18):
        yield separable(rng, points=3 + 3 * position, features=1 + position % 4)
    # With one class, code that takes a score of 0 for that class never leaves zero weights.
    for label in (1.0, -1.0):
        X, _ = separable(rng, points=4, features=2)
        X[0, 1] = 0  # Right code never divides by a feature.
        yield X, np.full(len(X), label)


def separable(rng: np.random.Generator, points: int, features: int) -> tuple[Array, Array]:
    direction = rng.normal(size=features)
    direction /= np.linalg.norm(direction)
    needs_bias = points % 2 == 1
    threshold = rng.uniform(0.7, 1) if needs_bias else rng.uniform(-0.3, 0.3)
    # One point of each class. On one ray, no boundary through the origin can part them.
    near = (direction * rng.uniform(0.33, 0.39)).round(4)
    rows = [near if needs_bias else -3 * near, 4 * near]
    while len(rows) < points:
        # On a coarse grid, a score could be 0 in one order of adding and 1e-17 in another.
        x = rng.uniform(-2, 2, size=features).round(4)
        if abs(x @ direction - threshold) >= GAP:
            rows.append(x)
    inputs = rng.permutation(np.array(rows).round(4))
    labels = np.sign(inputs @ direction - threshold) * rng.choice([-1, 1])
    return np.column_stack([np.ones(points), inputs]), labels


def separates(w: Array, X: Array, y: Array) -> bool:
    return bool((y * (X @ w) > 0).all())


def coin_cases(rng: np.random.Generator) -> Cases:
    for coins, flips, runs in EXPERIMENTS:
        own = np.random.default_rng(rng.integers(2**63))
        yield own, int(rng.choice(coins)), int(rng.choice(flips)), runs


def allowed_distance(rng: np.random.Generator, coins: int, flips: int, runs: int) -> float:
    # The square of a count is the sum of that many odd numbers.
    mean_square = sum(
        (2 * heads - 1) * chance_of_reaching(heads, flips) ** coins for heads in range(1, flips + 1)
    )
    variance = mean_square / flips**2 - simulate_min_frequency(rng, coins, flips, runs) ** 2
    return STANDARD_ERRORS * math.sqrt(variance / runs)


def not_simulated(results: list[Array], cases: list[tuple[Any, ...]]) -> Text | None:
    pairs = list(zip(results, cases, strict=True))
    if all(
        abs(result - simulate_min_frequency(*case))
        < LEAST_STRAYING * allowed_distance(*case) / STANDARD_ERRORS
        for result, case in pairs
    ):
        return _NO_SCATTER
    # These cases have 2,000 runs, so a mean that was rounded to any decimals still gives a count.
    counts = [float(result) * runs for result, (_, _, flips, runs) in pairs if flips == 1]
    return _NOT_A_MEAN if any(abs(count - round(count)) > 0.01 for count in counts) else None
