"""An assignment, as its author declares it."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gengrader.instance import Instance
from gengrader.mistakes import Mistake, Variant
from gengrader.questions import Answer, Function, Marked, Number, Question, Table
from gengrader.text import Text


class AssignmentError(Exception):
    """The author's fault, never a student's."""


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """`draw(rng)` returns an instance's parameters and arrays by name, or None to draw again.

    If it has a parameter `practice`, it is told whether the instance is for practice.
    `solve(instance)` returns the key of each answer, and must be deterministic. `statement` is a
    Markdown template; without it, `statement.en.md` or `statement.ko.md` is used. `pictures`
    maps a PNG file's name to `draw_it(figure, instance)`, which fills a matplotlib Figure.
    `packages` names further installed packages that student code may import.
    """

    title: Text | str
    draw: Callable[..., Mapping[str, Any] | None]
    solve: Callable[[Instance], Mapping[str, Any]]
    questions: Sequence[Question]
    mistakes: Sequence[Mistake] = ()
    statement: Text | str = ""
    pictures: Mapping[str, Callable[[Any, Instance], object]] = field(default_factory=dict)
    packages: Sequence[str] = ()

    # Set when the assignment is loaded from its folder.
    id: str = ""
    folder: Path = Path()
    revision: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.packages, str):
            object.__setattr__(self, "packages", [self.packages])
        if faults := list(self._faults()):
            raise AssignmentError("; ".join(faults))

    @property
    def functions(self) -> list[Function]:
        return [question for question in self.questions if isinstance(question, Function)]

    @property
    def answers(self) -> list[Answer]:
        return [question for question in self.questions if isinstance(question, Answer)]

    @property
    def typed(self) -> list[Answer]:
        """The answers that go in `answers.yaml`."""
        return [answer for answer in self.answers if not isinstance(answer, Table)]

    @property
    def tables(self) -> list[Table]:
        return [question for question in self.questions if isinstance(question, Table)]

    @property
    def marked(self) -> list[Marked]:
        return [question for question in self.questions if isinstance(question, Marked)]

    @property
    def has_script(self) -> bool:
        """With a starter but no functions, the script is kept for staff to read."""
        return bool(self.functions) or (self.folder / "starter.py.j2").exists()

    @property
    def variants(self) -> list[Variant]:
        return [variant for mistake in self.mistakes for variant in mistake.variants]

    def _faults(self) -> Iterator[str]:
        mistakes = [mistake.id for mistake in self.mistakes]
        for ids in ([question.id for question in self.questions], mistakes):
            yield from (f"{id} is declared twice" for id, n in Counter(ids).items() if n > 1)
        if not self.questions:
            yield "there are no questions"
        for question in self.questions:
            if not (question.id.isidentifier() and question.points > 0):
                yield f"{question.id!r} needs an id like a Python name, and points above 0"
        for function in self.functions:
            others = {other.id for other in self.functions} - {function.id}
            for way in function.follows:
                if next(iter(inspect.signature(way).parameters), None) not in others:
                    yield f"each `follows` of {function.id} must first take another graded function, by name"
        earlier: set[str] = set()
        for answer in self.answers:
            for id in [*answer.after, *(answer.sources if isinstance(answer, Number) else [])]:
                if id not in earlier:
                    yield f"{answer.id} rests on {id}, which is not an earlier answer"
            for id in answer.exposes:
                if id not in mistakes:
                    yield f"{answer.id} exposes {id}, which is not a declared mistake"
            earlier.add(answer.id)
        references = [self.solve, *(function.reference for function in self.functions)]
        for variant in self.variants:
            if not any(variant.name in reference.__globals__ for reference in references):
                yield f"{variant.mistake.id} replaces {variant.name}, which the reference lacks"
