"""The later functions as students build them from the earlier ones, to carry an error forward."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .reference import Array


def row_by_row(
    fit_predict: Callable[..., Array], xs: Array, ys: Array, degree: int, x_eval: Array
) -> Array:
    return np.array([fit_predict(x, y, degree, x_eval) for x, y in zip(xs, ys, strict=True)])


def _selection(parts: int) -> Callable[..., int]:
    def select(
        predict_all: Callable[..., Array],
        decompose: Callable[..., Any],
        xs: Array,
        ys: Array,
        degrees: Sequence[int],
        x_eval: Array,
        f_eval: Array,
    ) -> int:
        def error(degree: int) -> Any:
            return sum(decompose(predict_all(xs, ys, degree, x_eval), f_eval, 0.0)[:parts])

        return min(degrees, key=error)

    return select


# With the noise in the sum or without: the two differ only where `decompose` is wrong.
SELECTIONS = [_selection(2), _selection(3)]
