"""The columns of the insight page's charts."""

import itertools
import math
from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

_SCORE_BINS = 10
_MOST_COLUMNS = 28
_FEWEST_DAYS = 7


class Column(NamedTuple):
    label: str
    span: str  # All that the column covers.
    size: int


def by_score(scores: list[float], full: float) -> list[Column]:
    """Full marks have a column of their own: with many attempts, most of a class ends there."""
    counts = Counter(
        min(math.floor(_SCORE_BINS * score / full + 1e-9), _SCORE_BINS) for score in scores
    )
    edges = [f"{full * n / _SCORE_BINS:g}" for n in range(_SCORE_BINS + 1)]
    spans = [*(f"{low} ≤ x < {high}" for low, high in itertools.pairwise(edges)), edges[-1]]
    return [Column(edge, spans[n], counts[n]) for n, edge in enumerate(edges)]


def by_day(counts: dict[date, int]) -> list[Column]:
    """Empty days are shown too. A long term has several days in each column."""
    if not counts:
        return []
    days = max((max(counts) - min(counts)).days + 1, _FEWEST_DAYS)
    first, width = max(counts) - timedelta(days - 1), math.ceil(days / _MOST_COLUMNS)
    columns = []
    for offset in range(0, days, width):
        covered = [first + timedelta(offset + n) for n in range(width)]
        span = " – ".join(dict.fromkeys(map(str, (covered[0], covered[-1]))))
        total = sum(counts.get(day, 0) for day in covered)
        columns.append(Column(f"{covered[0].month}/{covered[0].day}", span, total))
    return columns
