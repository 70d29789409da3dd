"""The base of the kinds whose answer is one number."""

import math
from typing import Any

from gengrader.core.tolerance import is_near
from gengrader.kinds.base.typed import TypedAnswer
from gengrader.parsing.writing import rounded


class NumericAnswer(TypedAnswer[float]):
    def to_value(self, solved: Any) -> float:
        return float(solved)

    def is_coarse(self, value: float) -> bool:
        return value.is_integer() and abs(value) < 100

    def precise_number(self, value: float) -> float | None:
        return None if self.is_coarse(value) else value

    def snapshot(self, value: float) -> Any:
        return value

    def matches(self, value: float, target: float) -> bool:
        return is_near(value, target)

    def show(self, value: float) -> str:
        return f"{value:.12g}"

    def show_in_explanation(self, value: float) -> str:
        return str(rounded(value))

    def show_to_markers(self, value: float) -> str:
        return f"{value:.0f}" if value.is_integer() else f"{value:.4g}"

    def is_changed(self, key: float, mistaken: float) -> bool:
        return not math.isclose(key, mistaken, rel_tol=1e-9)

    def look_alike(self, one: float, other: float) -> bool:
        return one == other if one.is_integer() else is_near(one, other)

    def distance(self, value: float, mistaken: float) -> float:
        return abs(value - mistaken)
