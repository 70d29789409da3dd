"""A whole number."""

import math
from dataclasses import dataclass
from typing import Any

from gengrader.core.mistakes import Mistake
from gengrader.core.text import Text
from gengrader.core.traits import Traits
from gengrader.kinds.base.numeric import NumericAnswer
from gengrader.kinds.base.relations import Surroundings, relate
from gengrader.parsing.numbers import read_number
from gengrader.parsing.reading import Reading

_NOT_WHOLE = Text("The answer is a whole number.", "답은 정수입니다.")


@dataclass(frozen=True)
class Count(NumericAnswer):
    """A whole number, right only when exact."""

    @property
    def hint(self) -> Text:
        return Text("(a whole number)", "(정수)")

    def is_possible(self, value: float) -> bool:
        return value.is_integer()

    def snapshot(self, value: float) -> Any:
        return int(value) if math.isfinite(value) else value

    def parse(self, text: str) -> Reading[float]:
        return read_number(text, whole=True)

    def matches(self, value: float, target: float) -> bool:
        # A mistake may give a fraction, which the student will have rounded.
        is_exact = value.is_integer() or target.is_integer()
        return value == target if is_exact else super().matches(value, target)

    def traits(self, value: float, key: float, around: Surroundings) -> Traits:
        return relate(self.numbers(value), self.numbers(key), around, is_whole=True)

    def why_wrong(
        self, reading: Reading[float], key: float, mistake: Mistake | None
    ) -> list[Text | None]:
        note = None if reading.value.is_integer() else _NOT_WHOLE
        return [*super().why_wrong(reading, key, mistake), note]
