"""A real number, which may be worked out from earlier answers."""

import inspect
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gengrader.core.instance import Instance
from gengrader.core.mistakes import Mistake
from gengrader.core.result import Check, make_check
from gengrader.core.text import Text
from gengrader.core.tolerance import TOLERANCE, is_near
from gengrader.kinds.base.answer import Context
from gengrader.kinds.base.numeric import NumericAnswer
from gengrader.kinds.base.question import Question
from gengrader.parsing.numbers import read_number
from gengrader.parsing.reading import Reading

_MOST_MAGNIFICATION = 3

_EARNS_HALF = Text(
    "If `{id}` follows correctly from a wrong `{sources}` of yours, it earns half.",
    "`{sources}` 답이 틀렸더라도 그 값으로 `{id}` 계산을 바르게 했다면 절반을 받습니다.",
)
_CARRIED = Text(
    "This follows from your own {ids}, so it earns half. Correct that first.",
    "앞서 쓴 {ids} 값으로는 맞게 계산했으므로 절반을 받습니다. 앞의 답부터 고치세요.",
)
_MORE_DIGITS = Text("Give at least three significant digits.", "유효숫자를 세 자리 이상 쓰세요.")


@dataclass(frozen=True, kw_only=True)
class Number(NumericAnswer):
    """A real number, right within 0.6%.

    `follows(instance, earlier, ...)` works it out from the answers that its parameters name,
    so that an error in those is carried forward.
    """

    follows: Callable[..., float] | None = None

    @property
    def sources(self) -> list[str]:
        return list(inspect.signature(self.follows).parameters)[1:] if self.follows else []

    def handout_notes(self, questions: Sequence[Question], packages: Sequence[str]) -> list[Text]:
        sources = Text("` or `".join(self.sources), "`, `".join(self.sources))
        own = [_EARNS_HALF.format(id=self.id, sources=sources)] if self.sources else []
        return [*super().handout_notes(questions, packages), *own]

    def parse(self, text: str) -> Reading[float]:
        return read_number(text)

    def judge(self, reading: Reading[float], context: Context) -> Check:
        if self.is_right(reading.value, context) or not self._follows_from_given(context):
            return super().judge(reading, context)
        shown = self.show(reading.value)
        wrong = [id for id in self.sources if context.earlier[id].verdict != "correct"]
        if not wrong:
            # Rounding twice, in an earlier answer and in this one, may add up to over the tolerance.
            return make_check(self, "correct", read_as=shown)
        if any(_is_placeholder(context.given[id], context.key[id]) for id in wrong):
            return super().judge(reading, context)
        note = _CARRIED.format(ids=", ".join(wrong))
        return make_check(self, "partial", note, mistake=context.find_mistake(), read_as=shown)

    def _follows_from_given(self, context: Context) -> bool:
        if not self.follows or not set(self.sources) <= set(context.given):
            return False
        earlier = {id: context.given[id] for id in self.sources}
        try:
            with np.errstate(all="ignore"):
                carried = float(self.follows(context.instance, **earlier))
        except (ArithmeticError, ValueError):
            return False
        # Any absurd earlier answer drives a share to 0 or 1, which shows no understanding.
        return carried not in (0, 1) and self.matches(context.given[self.id], carried)

    def why_wrong(
        self, reading: Reading[float], key: float, mistake: Mistake | None
    ) -> list[Text | None]:
        digits = reading.significant_digits
        note = _MORE_DIGITS if digits is not None and digits < 3 and not mistake else None
        return [*super().why_wrong(reading, key, mistake), note]

    def is_too_close(self, key: float, mistaken: float) -> bool:
        margin = 2 * TOLERANCE * max(abs(key), abs(mistaken))
        return math.isfinite(mistaken) and abs(mistaken - key) <= margin

    def unfairness(self, instance: Instance, key: Mapping[str, Any]) -> str | None:
        value = key[self.id]
        if not math.isfinite(value) or abs(value) < 1e-12 or value == 1:
            return f"{self.id} is 0, 1 or not finite"
        if not self._survives_rounding(instance, key):
            return f"{self.id} changes when an earlier answer is rounded"
        return None

    def _survives_rounding(self, instance: Instance, key: Mapping[str, Any]) -> bool:
        """A jump within an earlier answer's tolerance is unfair. A difference magnifies rounding
        smoothly, which is allowed a little: what follows from right answers is right too."""
        earlier = {id: key[id] for id in self.sources}

        def change(id: str, error: float) -> float:
            assert self.follows is not None
            moved = self.follows(instance, **(earlier | {id: earlier[id] * (1 + error)}))
            return float(moved / key[self.id] - 1)

        for id, error in itertools.product(earlier, (-TOLERANCE, TOLERANCE)):
            whole = change(id, error)
            is_smooth = math.isclose(whole, 2 * change(id, error / 2), rel_tol=0.05)
            if abs(whole) > TOLERANCE * (_MOST_MAGNIFICATION if is_smooth else 1):
                return False
        return True

    def guesses(self, seen: Sequence[float]) -> list[float]:
        return [max(seen, key=lambda guess: sum(is_near(guess, number) for number in seen))]


def _is_placeholder(value: float, right: float) -> bool:
    """Is this a value such as 0, 1 or -1, and not the result of a calculation?"""
    return value * right <= 0 or value == 1 or (value.is_integer() and not right.is_integer())
