"""The base of the kinds that may be worked out from earlier answers."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from gengrader.core.instance import Instance
from gengrader.core.result import Check, make_check
from gengrader.core.text import Text
from gengrader.kinds.base.answer import Context
from gengrader.kinds.base.question import Question
from gengrader.kinds.base.typed import TypedAnswer
from gengrader.parsing.reading import Reading, Value

_EARNS_HALF = Text(
    "If `{id}` follows correctly from a wrong `{sources}` of yours, it earns half.",
    "`{sources}` 답이 틀렸더라도 그 값으로 `{id}` 계산을 바르게 했다면 절반을 받습니다.",
)
_CARRIED = Text(
    "This follows from your own {ids}, so it earns half. Correct that first.",
    "앞서 쓴 {ids} 값으로는 맞게 계산했으므로 절반을 받습니다. 앞의 답부터 고치세요.",
)


@dataclass(frozen=True, kw_only=True)
class Carried(TypedAnswer[Value]):
    """`follows(instance, earlier, ...)` works it out from the answers that its parameters name,
    so that an error in those is carried forward."""

    follows: Callable[..., Any] | None = None

    @property
    def sources(self) -> list[str]:
        own = self._own_sources
        return [self._borrowing.id_of(id) for id in own] if self._borrowing else own

    @property
    def _own_sources(self) -> list[str]:
        return list(inspect.signature(self.follows).parameters)[1:] if self.follows else []

    def adjusted(self, points: float, left_out: Collection[str], voided: Collection[str]) -> Self:
        follows = None if set(left_out).intersection(self.sources) else self.follows
        return replace(super().adjusted(points, left_out, voided), follows=follows)

    def handout_notes(self, questions: Sequence[Question], packages: Sequence[str]) -> list[Text]:
        sources = Text("` or `".join(self.sources), "`, `".join(self.sources))
        own = [_EARNS_HALF.format(id=self.id, sources=sources)] if self.sources else []
        return [*super().handout_notes(questions, packages), *own]

    def judge(self, reading: Reading[Value], context: Context) -> Check:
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

    def worked_out(self, instance: Instance, values: Mapping[str, Any]) -> Any:
        assert self.follows is not None
        names = zip(self._own_sources, self.sources, strict=True)
        earlier = {own: _plain(values[id]) for own, id in names}
        return self.follows(self.own_instance(instance), **earlier)

    def _follows_from_given(self, context: Context) -> bool:
        if not self.follows or not set(self.sources) <= set(context.given):
            return False
        try:
            with np.errstate(all="ignore"):
                carried = self.worked_out(context.instance, context.given)
            # Any absurd earlier answer drives a share to 0 or 1, which shows no understanding.
            if np.isin(carried, (0, 1)).all():
                return False
            return self.matches(context.given[self.id], self.to_value(carried))
        except (ArithmeticError, IndexError, TypeError, ValueError):  # Such as a wrong shape's.
            return False


def _plain(value: Any) -> Any:
    """An array or a table reaches the author's function as a NumPy array."""
    return np.array(value) if hasattr(value, "__array__") else value


def _is_placeholder(value: Any, right: Any) -> bool:
    """Is this a value such as 0, 1 or -1, and not the result of a calculation?"""
    if isinstance(value, float):
        is_whole = value.is_integer() and not right.is_integer()
        return value == 0 or value * right < 0 or value == 1 or is_whole
    if not hasattr(value, "__array__"):
        return False
    given, key = np.array(value), np.array(right)
    is_whole = (given % 1 == 0).all() and not (key % 1 == 0).all()
    return bool(given.shape != key.shape or np.ptp(given) == 0 or is_whole)
