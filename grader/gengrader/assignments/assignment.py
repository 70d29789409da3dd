"""An assignment, as its author declares it."""

import dataclasses
import difflib
import functools
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from gengrader.assignments.exam_plan import PartLayout, Pick, Placed
from gengrader.assignments.guessable import can_be_guessed
from gengrader.core.errors import AssignmentError
from gengrader.core.filenames import ending_of, original_name
from gengrader.core.files import ANSWERS, NOTEBOOK, SOLUTION
from gengrader.core.instance import Instance, StoredInstance, table_names
from gengrader.core.mistakes import Mistake, Variant
from gengrader.core.result import max_points_of
from gengrader.core.rounding import Decimals
from gengrader.core.shipped import shipped_paths
from gengrader.core.text import Text
from gengrader.functions.graded import GradedFunction
from gengrader.kinds.base.answer import Answer, answers_among
from gengrader.kinds.base.borrowing import Borrowing
from gengrader.kinds.base.marked import Marked, marked_among
from gengrader.kinds.base.question import Question
from gengrader.kinds.base.typed import TypedAnswer, typed_among
from gengrader.matching.deliverables import Deliverables

_FOR_PROGRAMS = (".csv", ".tsv", ".json", ".npy", ".npz", ".mat", ".dat", ".pkl", ".py")

# An exam's instance holds under this name the ids that it drew from the pools.
DRAWN = "_drawn"


class Pool(NamedTuple):
    """Questions of an exam, of which each student gets `size`."""

    ids: Sequence[str]
    size: int


@dataclass(frozen=True, eq=False)
class Part:
    """What an exam has of one source."""

    number: int
    assignment: "Assignment"  # The source, whole and as its files declare it.
    layout: PartLayout
    borrowing: Borrowing
    other_files: Sequence[str]  # Those that the other sources bring.

    @property
    def has_keys(self) -> bool:
        return any(answer.id in self.borrowing.ids for answer in self.assignment.answers)


def _draw_nothing(rng: object) -> dict[str, Any]:
    return {}


def _solve_nothing(instance: Instance) -> dict[str, Any]:
    return {}


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """`draw(rng)` returns an instance's parameters and arrays by name, or None to draw again.

    If it has a parameter `practice`, it is told whether the instance is for practice. Without
    `draw`, every student has the same data.
    `solve(instance)` returns the key of each answer, and must be deterministic. `statement` is a
    Markdown template; without it, `statement.en.md` or `statement.ko.md` is used. `pictures`
    maps a PNG file's name to `draw_it(figure, instance)`, which fills a matplotlib Figure.
    `packages` names further installed packages that student code may import. `decimals` rounds
    the data: a number, None for no rounding, or either by name. `script` says whether students
    get an ungraded script to run. By default they do if `files/` holds data, or if only a
    program can make some answer.
    """

    title: Text | str
    draw: Callable[..., Mapping[str, Any] | None] = _draw_nothing
    solve: Callable[[Instance], Mapping[str, Any]] = _solve_nothing
    questions: Sequence[Question]
    mistakes: Sequence[Mistake] = ()
    statement: Text | str = ""
    pictures: Mapping[str, Callable[[Any, Instance], object]] = field(default_factory=dict)
    packages: Sequence[str] = ()
    decimals: Decimals = field(default_factory=dict)
    script: bool | None = None

    # Set when the assignment is loaded from its folder.
    id: str = ""
    folder: Path = Path()
    revision: str = ""
    left_out: Sequence[str] = ()  # By an instructor. An older answer sheet still has their lines.
    note: Text | str = ""  # From the instructor, above the statement. Markdown, and no template.
    # Of an exam.
    parts: Sequence[Part] = ()
    pools: Sequence[Pool] = ()
    is_as_asked: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.packages, str):
            object.__setattr__(self, "packages", [self.packages])
        if faults := list(self._faults()):
            raise AssignmentError("; ".join(faults))

    @functools.cached_property
    def functions(self) -> list[GradedFunction]:
        return [function for question in self.questions for function in question.functions]

    @functools.cached_property
    def answers(self) -> list[Answer[Any]]:
        """The questions that have a key."""
        return answers_among(self.questions)

    @functools.cached_property
    def typed(self) -> list[TypedAnswer[Any]]:
        """The answers that go in `answers.yaml`."""
        return typed_among(self.questions)

    @functools.cached_property
    def marked(self) -> list[Marked]:
        return marked_among(self.questions)

    @property
    def has_draw(self) -> bool:
        return self.draw is not _draw_nothing

    @functools.cached_property
    def is_guessable(self) -> bool:
        """Would guessing earn a real share of its points, given many attempts?"""
        constant_solve = None if self.has_draw else self.solve
        return not self.is_exam and can_be_guessed(self.questions, constant_solve)

    @property
    def is_exam(self) -> bool:
        return bool(self.parts)

    @functools.cached_property
    def placed(self) -> dict[str, tuple[Pick, Placed]]:
        """Where each question of an exam came from, and how it stands there."""
        return {
            placed.id: (Pick(part.layout.source, own), placed)
            for part in self.parts
            for own, placed in part.layout.questions.items()
        }

    @property
    def pool_sizes(self) -> dict[int, int]:
        """By the number that each pool's questions are placed in."""
        return {self.placed[pool.ids[0]][1].pool or 0: pool.size for pool in self.pools}

    @property
    def max_points(self) -> int:
        """What one student can earn."""
        points = {question.id: max_points_of(question) for question in self.questions}
        spare = [[id for id in pool.ids if id in points][pool.size :] for pool in self.pools]
        return sum(points.values()) - sum(points[id] for ids in spare for id in ids)

    @property
    def shipped(self) -> dict[str, Path]:
        """By their names in the handout. An exam has those of the parts that it asks."""
        own = {name for part in self.parts for name in part.borrowing.files.values()}
        paths = shipped_paths(self.folder)
        return {name: it for name, it in paths.items() if name in own or not self.is_exam}

    def asking(self, questions: Sequence[Question]) -> "Assignment":
        """With only these questions. An exam loses the parts that have none of them."""
        ids = {question.id for question in questions}
        parts = [part for part in self.parts if ids.intersection(part.borrowing.ids.values())]
        shown = {name for part in parts for name in part.borrowing.files.values()}
        pictures = {name: it for name, it in self.pictures.items() if name in shown or not parts}
        pools = [pool for pool in self.pools if ids.intersection(pool.ids)]
        return dataclasses.replace(
            self, questions=questions, parts=parts, pools=pools, pictures=pictures
        )

    def as_drawn(self, stored: StoredInstance) -> "Assignment":
        """Without the questions of an exam's pools that only other students have."""
        return self._with_drawn(drawn_ids(stored.parameters)) if self.pools else self

    def _with_drawn(self, drawn: Collection[str]) -> "Assignment":
        if any(len(set(pool.ids).intersection(drawn)) != pool.size for pool in self.pools):
            raise AssignmentError("this student's questions were drawn from other groups")
        others = {id for pool in self.pools for id in pool.ids}.difference(drawn)
        own = [it.adjusted(it.points, others, ()) for it in self.questions if it.id not in others]
        return dataclasses.replace(self.asking(own), pools=())

    def as_asked(self, instance: Instance) -> "Assignment":
        """With the questions that this instance drew, and their options in its order."""
        if self.pools:
            return self._with_drawn(vars(instance).get(DRAWN, ())).as_asked(instance)
        questions = [question.as_asked(instance) for question in self.questions]
        if self.is_exam and not self.is_as_asked:
            ids = {question.id for question in questions}
            questions = [question.with_names(instance, ids) for question in questions]
            return dataclasses.replace(self, questions=questions, is_as_asked=True)
        if all(new is old for new, old in zip(questions, self.questions, strict=True)):
            return self
        return dataclasses.replace(self, questions=questions)

    @property
    def ruled_out(self) -> list[str]:
        """The packages, or parts of them, that some function must do without."""
        return [name for function in self.functions for name in function.without]

    @property
    def asks_for_script(self) -> bool:
        """With a starter but no functions, the script is kept for staff to read."""
        is_read = any(question.reads_code for question in self.marked)
        return bool(self.functions) or is_read or (self.folder / "starter.py.j2").exists()

    @functools.cached_property
    def has_script(self) -> bool:
        """One that is asked for, or one that is only offered as a place to work out the answers."""
        if self.asks_for_script or self.script is not None:
            return self.asks_for_script or bool(self.script)
        shipped = shipped_paths(self.folder)
        if any(original_name(name.lower()) in (SOLUTION, NOTEBOOK) for name in shipped):
            return False  # The author's own file has the starter's name.
        if self.is_exam:  # It is the student's calculator.
            sources = [part.assignment for part in self.parts]
            return any(it.has_script or (it.has_draw and it.script is None) for it in sources)
        has_data = any(ending_of(name) in _FOR_PROGRAMS for name in shipped)
        return has_data or any(question.needs_program for question in self.questions)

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
            yield from question.validation_errors(self.questions, mistakes)
        if self.is_exam:  # Its sources have checked their own mistakes.
            return
        references = [self.solve, *(function.reference for function in self.functions)]
        for variant in self.variants:
            if not any(variant.name in reference.__globals__ for reference in references):
                names = [name for reference in references for name in reference.__globals__]
                near = difflib.get_close_matches(variant.name, names, n=1)
                yield (
                    f"the mistake {variant.mistake.id} replaces {variant.name}, which the "
                    "reference lacks. Name a function or class of the file that has solve"
                    + "".join(f", such as {name}" for name in near)
                )


def drawn_ids(parameters: str) -> list[str]:
    """What a stored instance of an exam drew from its pools."""
    return list(json.loads(parameters).get(DRAWN, ()))


def deliverables_of(
    assignment: Assignment, stored: StoredInstance | None = None, *, to_grade: bool = False
) -> Deliverables:
    """Grading leaves out a script that is only offered, so that offering one can change no grade."""
    has_script = assignment.asks_for_script if to_grade else assignment.has_script
    parts = {SOLUTION: [SOLUTION, NOTEBOOK]} if has_script else {}
    parts |= {ANSWERS: [ANSWERS]} if assignment.typed else {}
    parts |= {each.id: each.file_names for each in assignment.questions if each.file_names}
    return Deliverables(
        parts,
        [function.id for function in assignment.functions],
        [answer.id for answer in assignment.typed],
        list(assignment.pictures),
        [*assignment.shipped, *(table_names(stored) if stored else [])],
        [question.id for question in assignment.marked if question.reads_code],
    )
