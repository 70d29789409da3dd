"""The base of the kinds whose answer is one number."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gengrader.core.text import Text
from gengrader.core.tolerance import is_near
from gengrader.kinds.base.question import Question
from gengrader.kinds.base.relations import Numbers
from gengrader.kinds.base.tolerant import Tolerant
from gengrader.kinds.base.typed import TypedAnswer
from gengrader.parsing.writing import rounded

_NUMBERS = Text(
    "{unless} is right within 0.6%, so three significant digits always pass. A whole number must be\n"
    "  exact. You may write `0.0123`, `1.23e-2`, `3/25` or `12%`.",
    "{unless} 오차 0.6% 이내면 정답이므로 유효숫자 세 자리면 충분합니다. 정수는 정확히 같아야 합니다.\n"
    "  `0.0123`, `1.23e-2`, `3/25`, `12%` 같은 표기를 모두 쓸 수 있습니다.",
)
_ANY_NUMBER = Text("A number", "숫자는")
_OTHER_NUMBERS = Text(
    "Unless its question gives a tolerance, a number", "문항에 허용 오차가 따로 없으면 숫자는"
)


class NumericAnswer(TypedAnswer[float]):
    def handout_notes(self, questions: Sequence[Question], packages: Sequence[str]) -> list[Text]:
        has_others = any(isinstance(it, Tolerant) and it.has_own_tolerance for it in questions)
        return [_NUMBERS.format(unless=_OTHER_NUMBERS if has_others else _ANY_NUMBER)]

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

    def numbers(self, value: float) -> Numbers:
        return np.array([value], dtype=float)

    def is_changed(self, key: float, mistaken: float) -> bool:
        return not math.isclose(key, mistaken, rel_tol=1e-9)

    def look_alike(self, one: float, other: float) -> bool:
        return one == other if one.is_integer() else is_near(one, other)

    def distance(self, value: float, mistaken: float) -> float:
        return abs(value - mistaken)
