"""The right answers for an instance, and the answers that each known mistake would give."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from gengrader.assignments.assignment import Assignment, Part
from gengrader.core.errors import AssignmentError
from gengrader.core.instance import Instance
from gengrader.core.mistakes import CRASHES, Variant
from gengrader.kinds.base.answer import Answer
from gengrader.kinds.base.picks import Pick


class Key:
    """Mistaken answers are worked out only when asked for, and then once.

    Its `assignment` has the questions as this instance asks them, and `declared` as they are listed.
    """

    def __init__(self, assignment: Assignment, instance: Instance) -> None:
        self.declared = assignment
        self.assignment = assignment = assignment.as_asked(instance)
        self.instance = instance
        self.solved = assignment.solve(instance)
        self._mistaken: dict[Variant, dict[str, Any]] = {}
        self.values = self._values_in(self.solved)
        for answer in assignment.answers:
            if not answer.is_possible(self.values[answer.id]):
                raise AssignmentError(f"solve() gave {answer.id} a value that cannot be typed")

    @functools.cached_property
    def parts(self) -> list[tuple[Part, "Key"]]:
        """Of an exam: the whole key of each source that it asks an answer of."""
        parts = [part for part in self.assignment.parts if part.has_keys]
        return [(it, Key(it.assignment, it.borrowing.view(self.instance))) for it in parts]

    def number(self, id: str) -> float:
        return float(self.values[id])

    def precise_numbers(self) -> dict[str, float]:
        """The keys that no one could guess, and that are this instance's own."""
        return {
            answer.id: number
            for answer in self.assignment.answers
            if self.assignment.has_draw and not answer.fixed
            if (number := answer.precise_number(self.values[answer.id])) is not None
        }

    def accepted(self, answer: Answer[Any]) -> list[Any]:
        solved = self.solved[answer.id]
        others = solved.also_right if isinstance(solved, Pick) else ()
        return [self.values[answer.id], *(_as_value(answer, other) for other in others)]

    def lead(self, answer: Answer[Any]) -> float:
        solved = self.solved[answer.id]
        return solved.lead if isinstance(solved, Pick) else 1.0

    def mistaken(self, variant: Variant) -> dict[str, Any]:
        if variant not in self._mistaken:
            try:
                with np.errstate(all="ignore"):
                    solved = variant.apply_to(self.assignment.solve)(self.instance)
                    values = self._values_in(solved, variant)
            except CRASHES:
                values = {}  # Code with this mistake crashes, so it gives no numbers to type.
            self._mistaken[variant] = values
        return self._mistaken[variant]

    def is_changed(self, answer: Answer[Any], variant: Variant) -> bool:
        mistaken = self.mistaken(variant)
        return bool(mistaken) and answer.is_changed(self.values[answer.id], mistaken[answer.id])

    def _values_in(
        self, solved: Mapping[str, Any], variant: Variant | None = None
    ) -> dict[str, Any]:
        answers = [it.with_mistake(variant) if variant else it for it in self.assignment.answers]
        if lacking := [answer.id for answer in answers if answer.id not in solved]:
            raise AssignmentError(
                f"solve() returned nothing for {', '.join(lacking)}. "
                f"It returned: {', '.join(map(str, solved)) or 'nothing'}"
            )
        return {answer.id: _as_value(answer, solved[answer.id]) for answer in answers}


def _as_value(answer: Answer[Any], solved: Any) -> Any:
    return answer.to_value(solved.best if isinstance(solved, Pick) else solved)
