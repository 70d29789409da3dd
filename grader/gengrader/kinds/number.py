"""A real number, which may be worked out from earlier answers."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gengrader.core.instance import Instance
from gengrader.core.mistakes import Mistake
from gengrader.core.text import Text
from gengrader.core.tolerance import TOLERANCE
from gengrader.core.traits import Traits
from gengrader.kinds.base.answer import Context
from gengrader.kinds.base.carried import Carried
from gengrader.kinds.base.numeric import NumericAnswer
from gengrader.kinds.base.question import Question
from gengrader.kinds.base.relations import Surroundings, relate
from gengrader.kinds.base.tolerant import Tolerant
from gengrader.parsing.numbers import read_number
from gengrader.parsing.reading import Reading
from gengrader.parsing.writing import to_digits

_MOST_MAGNIFICATION = 3


@dataclass(frozen=True, kw_only=True)
class Number(Carried[float], Tolerant[float], NumericAnswer):
    """A real number, right within 0.6% unless `atol` or `rtol` is given."""

    @property
    def hint(self) -> Text | None:
        return Text("({it})").format(it=self.tolerance_in_words) if self.has_own_tolerance else None

    def parse(self, text: str) -> Reading[float]:
        return read_number(text)

    def precise_number(self, value: float) -> float | None:
        is_loose = self.tolerance.width(value) > TOLERANCE * abs(value)
        return None if is_loose or self.is_zero(value) else super().precise_number(value)

    def matches(self, value: float, target: float) -> bool:
        return self.tolerance.allows(value, target)

    def is_right(self, value: float, context: Context) -> bool:
        return any(self.accepts(value, right) for right in context.accepted)

    def why_wrong(
        self, reading: Reading[float], key: float, mistake: Mistake | None
    ) -> list[Text | None]:
        note = self.digits_note(reading.significant_digits)
        return [*super().why_wrong(reading, key, mistake), None if mistake else note]

    def show_in_explanation(self, value: float) -> str:
        if self.is_zero(value):
            return "0"
        digits = self.tolerance.digits(value)
        return to_digits(value, digits) if digits > 3 else super().show_in_explanation(value)

    def traits(self, value: float, key: float, around: Surroundings) -> Traits:
        slack = self.tolerance.width(key) / abs(key) if key else 0
        return relate(self.numbers(value), self.numbers(key), around, slack=slack)

    def is_too_close(self, key: float, mistaken: float) -> bool:
        return self.tolerance.confuses(key, mistaken)

    def look_alike(self, one: float, other: float) -> bool:
        if self.has_own_tolerance:
            return self.matches(one, other)
        return super().look_alike(one, other)

    def is_trivial(self, value: float) -> bool:
        return not self.fixed and (self.is_zero(value) or value == 1)

    def unfairness(self, instance: Instance, key: Mapping[str, Any]) -> str | None:
        return None if math.isfinite(key[self.id]) else f"{self.id} is not finite"

    def is_fragile(
        self, instance: Instance, key: Mapping[str, Any], questions: Sequence[Question]
    ) -> bool:
        """A jump within an earlier answer's rounding is unfair. A difference magnifies rounding
        smoothly, which is allowed a little: what follows from right answers is right too."""
        value = key[self.id]
        if not math.isfinite(value) or self.is_zero(value):
            return False

        def change(id: str, error: float) -> float:
            return float(self.worked_out(instance, {**key, id: key[id] + error}) - value)

        numbers = [
            it for it in questions if it.id in self.sources and isinstance(key[it.id], float)
        ]
        for source, sign in itertools.product(numbers, (-1, 1)):
            error = TOLERANCE * abs(key[source.id])
            if isinstance(source, Tolerant):
                error = min(error, source.tolerance.width(key[source.id]))
            elif self.has_own_tolerance:
                continue  # A count is not rounded.
            whole = change(source.id, sign * error)
            is_smooth = math.isclose(whole, 2 * change(source.id, sign * error / 2), rel_tol=0.05)
            if abs(whole) > self.tolerance.width(value) * (_MOST_MAGNIFICATION if is_smooth else 1):
                return True
        return False

    def write(self, value: Any) -> tuple[str, bytes]:
        if isinstance(value, float | np.floating):
            value = to_digits(float(value), self.tolerance.digits(float(value)))
        return super().write(value)

    def guesses(self, seen: Sequence[float]) -> list[float]:
        return [max(seen, key=lambda guess: sum(self.matches(guess, number) for number in seen))]
