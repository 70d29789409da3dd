"""What this package needs to know of a function that is graded, and of its assignment."""

import abc
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np

from gengrader.core.mistakes import AnyFunction, Mistake, Variant
from gengrader.core.text import Text
from gengrader.functions.compare import Mismatch
from gengrader.sandbox.cases import Case
from gengrader.sandbox.protocol import Failure
from gengrader.sandbox.values import Value


class GradedFunction(abc.ABC):
    id: str
    points: float
    reference: AnyFunction
    examples: Sequence[Case]
    seconds: float
    without: Sequence[str]
    follows: Sequence[AnyFunction]
    model: AnyFunction | None

    noun: ClassVar[Text]

    @property
    def written(self) -> Any:
        """The author's own version of what the student writes."""
        return self.reference

    @property
    def user(self) -> AnyFunction | None:
        """Takes what the student wrote, and then a case, if that is not simply called on the case."""
        return None

    @property
    def imports(self) -> list[str]:
        """The lines that its stub needs."""
        return []

    @abc.abstractmethod
    def stub(self, docstring: str) -> str:
        """Its place in the starter."""

    @property
    @abc.abstractmethod
    def signature(self) -> str: ...

    @property
    @abc.abstractmethod
    def has_one_result(self) -> bool:
        """If not, its reference may well be random."""

    @abc.abstractmethod
    def draw_cases(self, rng: np.random.Generator, pack: Callable[[Case], Case]) -> list[Case]:
        """Each goes through `pack` before the next is drawn."""

    @abc.abstractmethod
    def allowance(self, case: Case) -> float:
        """The distance from the reference's result that is allowed beyond rounding error."""

    @abc.abstractmethod
    def mismatch(self, case: Case, expected: Any, got: Value) -> Mismatch | None: ...

    @abc.abstractmethod
    def objection_to(
        self, cases: list[Case], expected: list[Any], got: list[Value]
    ) -> Text | str | None:
        """Why results that have each passed are refused together."""

    @abc.abstractmethod
    def show_expected(self, case: Case, expected: Any) -> Text: ...

    @abc.abstractmethod
    def where(self, mismatch: Mismatch) -> Text | None:
        """The part of the result that is at fault."""

    def on_step(self, failure: Failure) -> list[Text]:
        """Which of the lines of `user` failed."""
        return []


class CodeAssignment(Protocol):
    @property
    def functions(self) -> Sequence[GradedFunction]: ...

    @property
    def mistakes(self) -> Sequence[Mistake]: ...

    @property
    def variants(self) -> Sequence[Variant]: ...

    @property
    def packages(self) -> Sequence[str]: ...

    @property
    def solve(self) -> AnyFunction | None: ...

    @property
    def is_exam(self) -> bool: ...

    @property
    def folder(self) -> Path: ...
