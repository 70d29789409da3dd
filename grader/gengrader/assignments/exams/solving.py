"""An exam's key, and its known mistakes, each of which stays within its own source."""

import functools
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gengrader.assignments.assignment import Assignment, Part
from gengrader.core.instance import Instance
from gengrader.core.mistakes import AnyFunction, Mistake, Variant


class Solver:
    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        # Every variant of every mistake is tried on a wrong answer, and changes only one part.
        self._right = weakref.WeakKeyDictionary[Instance, dict[str, Any]]()

    def __call__(self, instance: Instance) -> dict[str, Any]:
        solved: dict[str, Any] = {}
        for part in self._parts:
            solved |= _solved(part, part.assignment.solve, instance)
        self._right[instance] = solved
        return solved

    def mistaken(self, source: str, variant: Variant, instance: Instance) -> dict[str, Any]:
        part = next(part for part in self._parts if part.borrowing.source == source)
        right = self._right.get(instance) or self(instance)
        return right | _solved(part, variant.apply_to(part.assignment.solve), instance)


def _solved(part: Part, solve: AnyFunction, instance: Instance) -> dict[str, Any]:
    borrowing = part.borrowing
    if not (borrowing.is_in(instance) and part.has_keys):
        return {}
    solved = solve(borrowing.view(instance))
    return {id: solved[own] for own, id in borrowing.ids.items() if own in solved}


@dataclass(frozen=True, eq=False)
class _BorrowedVariant(Variant):
    own: Variant
    source: str
    foreign: frozenset[int]  # The namespaces of other sources, which may well use its `name`.

    def touches(self, function: AnyFunction) -> bool:
        return id(function.__globals__) not in self.foreign and self.own.touches(function)

    def apply_to(self, function: AnyFunction) -> AnyFunction:
        if isinstance(function, Solver):
            return functools.partial(function.mistaken, self.source, self.own)
        return self.own.apply_to(function)


def borrowed_mistake(
    own: Mistake, id: str, source: Assignment, sources: Sequence[Assignment]
) -> Mistake:
    foreign = frozenset().union(*map(_namespaces, sources)) - _namespaces(source)
    mistake = Mistake(id, own.hint)
    mistake.variants = [
        _BorrowedVariant(mistake, it.name, it.wrong, it, source.id, foreign) for it in own.variants
    ]
    return mistake


def _namespaces(assignment: Assignment) -> frozenset[int]:
    return frozenset(id(it.reference.__globals__) for it in assignment.functions)
