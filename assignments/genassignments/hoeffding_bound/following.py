"""`sample_size` as students build it from the earlier functions, to carry an error forward."""

import math
from bisect import bisect_left
from collections.abc import Callable

_SIZES = range(10**12)


def search_widths(
    confidence_width: Callable[..., float], epsilon: float, delta: float, m: int = 1
) -> int:
    return bisect_left(_SIZES, True, 1, key=lambda n: confidence_width(n, delta, m) <= epsilon)


def search_tails(tail_bound: Callable[..., float], epsilon: float, delta: float, m: int = 1) -> int:
    return bisect_left(_SIZES, True, 1, key=lambda n: tail_bound(n, epsilon, m) <= delta)


def scale_width(
    confidence_width: Callable[..., float], epsilon: float, delta: float, m: int = 1
) -> int:
    return math.ceil((confidence_width(1, delta, m) / epsilon) ** 2)


SAMPLE_SIZES = [search_widths, search_tails, scale_width]
