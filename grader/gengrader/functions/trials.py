"""Drawing a submission's cases, and calling trusted code on them."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from gengrader.core.errors import AssignmentError
from gengrader.core.mistakes import AnyFunction
from gengrader.functions.graded import CodeAssignment, GradedFunction
from gengrader.sandbox.cases import Case, copied


class Trial:
    """One function's cases for one submission, drawn when they are first needed."""

    def __init__(self, function: GradedFunction, rng: np.random.Generator) -> None:
        self.function = function
        self._rng = rng

    def __iter__(self) -> Iterator[Case]:
        return iter(self.cases)

    @functools.cached_property
    def cases(self) -> list[Case]:
        return self.function.draw_cases(self._rng)

    @functools.cached_property
    def expected(self) -> list[Any]:
        expected = [call(self.function.reference, case) for case in self.cases]
        if not all(map(_is_finite, expected)):
            raise AssignmentError(f"the reference for {self.function.id} gave NaN or infinity")
        return expected


def draw_trials(assignment: CodeAssignment, seed: int) -> list[Trial]:
    return [
        Trial(function, np.random.default_rng([seed, position]))
        for position, function in enumerate(assignment.functions)
    ]


def _is_finite(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_finite, value))
    if isinstance(value, int | float):
        return isinstance(value, int) or math.isfinite(value)
    return bool(np.isfinite(np.asarray(value, dtype=np.float64)).all())


def call(function: AnyFunction, case: Case) -> Any:
    with np.errstate(all="ignore"):
        return function(*map(copied, case))
