"""The base of the kinds that are judged against a key.

No message may hint at how near a wrong answer is.
"""

import abc
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar, Generic, Self

from gengrader.core.files import Files, not_sent
from gengrader.core.instance import Instance
from gengrader.core.mistakes import Mistake, Variant
from gengrader.core.result import Check, make_check
from gengrader.core.text import Text
from gengrader.core.traits import Traits
from gengrader.kinds.base.borrowing import Borrowing
from gengrader.kinds.base.question import Question, as_list
from gengrader.kinds.base.relations import Numbers, Surroundings
from gengrader.parsing.reading import Reading, Value
from gengrader.parsing.sheet import Sheet
from gengrader.sandbox.documents.opener import Opener

_WRONG = Text("That is not the answer for your data.", "본인의 데이터로 계산한 답과 다릅니다.")


@dataclass(frozen=True)
class AnswerSources:
    """What an answer is read from. Only a workbook or a document needs the `opener`."""

    questions: Sequence[Question]
    sheet: Sheet
    files: Files
    opener: Opener | None


@dataclass(frozen=True)
class Context:
    """What an answer is judged against. Each mapping is by the ids of the answers."""

    instance: Instance
    key: Mapping[str, Any]
    accepted: Sequence[Any]  # Every right value of this answer.
    given: Mapping[str, Any]  # The student's values, up to and with this one.
    earlier: Mapping[str, Check]
    find_mistake: Callable[[], Mistake | None]  # Costly, so call it only for a wrong answer.


@dataclass(frozen=True)
class Answer(Question, Generic[Value]):
    """Its key is what `solve` returns under `id`, held as a `Value`, which must be hashable.

    `exposes` names the mistakes that every issued instance tells apart from the key. `after`
    names the answers that must be right before this one is looked at. `explain` is the working,
    shown after a practice submission: a template of the instance and all that `solve` returned.

    Practice keeps quiet about a key that does not vary. `fixed` says so of one that only seems to,
    such as the letter of a claim among shuffled claims.
    """

    id: str
    points: float
    prompt: Text | str
    _: KW_ONLY
    exposes: Sequence[str] = ()
    after: Sequence[str] = ()
    explain: Text | str = ""
    fixed: bool = False
    outcome: int | None = None
    origin: str = ""  # For staff: its name in a quiz file, if it was drawn from one.
    _borrowing: Borrowing | None = field(default=None, repr=False, compare=False)

    # Whether an honest solution may leave it out, because no program could work it out.
    may_need_judgement: ClassVar[bool] = False

    def __post_init__(self) -> None:
        for name in ("exposes", "after"):
            object.__setattr__(self, name, as_list(getattr(self, name)))

    def validation_errors(
        self, questions: Sequence[Question], mistakes: Collection[str]
    ) -> Iterator[str]:
        yield from super().validation_errors(questions, mistakes)
        ids = [answer.id for answer in answers_among(questions)]
        for id in [*self.after, *self.sources]:
            if id not in ids[: ids.index(self.id)]:
                yield f"{self.id} rests on {id}, which is not an earlier answer"
        for id in self.exposes:
            if id not in mistakes:
                yield f"{self.id} exposes {id}, which is not a declared mistake"

    @property
    def sources(self) -> list[str]:
        """The earlier answers that it is worked out from."""
        return []

    @property
    def awaited(self) -> Sequence[str]:
        return self.after

    def adjusted(self, points: float, left_out: Collection[str], voided: Collection[str]) -> Self:
        after = [id for id in self.after if id not in (*left_out, *voided)]
        return replace(self, points=points, after=after)

    def borrowed(self, borrowing: Borrowing) -> Self:
        return replace(
            super().borrowed(borrowing),
            after=[borrowing.id_of(id) for id in self.after],
            exposes=[borrowing.mistakes[id].id for id in self.exposes],
            origin=borrowing.bank.get(self.origin, self.origin),
        )

    # The key.

    @abc.abstractmethod
    def to_value(self, solved: Any) -> Value:
        """From what `solve` returned."""

    def is_possible(self, value: Value) -> bool:
        """Could a student give this key?"""
        return True

    def is_coarse(self, value: Value) -> bool:
        """Has it so few likely values that one could guess it?"""
        return False

    def precise_number(self, value: Value) -> float | None:
        """The key as a number that no one could guess. Copied answers are traced by these."""
        return None

    def snapshot(self, value: Value) -> Any:
        """What must be the same in every run: a tuple or int exactly, floats but for rounding."""
        return (value,)

    # Reading and judging.

    @abc.abstractmethod
    def read(self, submission: AnswerSources, key: Value) -> Reading[Value] | None:
        """None if it was not answered. Raises `Unreadable` if it is malformed."""

    def why_missing(self, submission: AnswerSources) -> Text:
        return not_sent(self.file)

    def matches(self, value: Value, target: Value) -> bool:
        return value == target

    def judge(self, reading: Reading[Value], context: Context) -> Check:
        shown = self.show(reading.value)
        if self.is_right(reading.value, context):
            return make_check(self, "correct", read_as=shown)
        mistake = context.find_mistake()
        lines = self.why_wrong(reading, context.key[self.id], mistake)
        return make_check(self, "wrong", *lines, mistake=mistake, read_as=shown)

    def is_right(self, value: Value, context: Context) -> bool:
        return any(self.matches(value, right) for right in context.accepted)

    def why_wrong(
        self, reading: Reading[Value], key: Value, mistake: Mistake | None
    ) -> list[Text | None]:
        return [_WRONG]

    # Showing a value.

    def show(self, value: Value) -> str:
        """How the student's answer was read."""
        return str(value)

    def show_in_explanation(self, value: Value) -> str:
        return self.show(value)

    def show_to_markers(self, value: Value) -> str:
        return self.show(value)

    def show_mistaken(self, value: Value) -> str:
        """For staff: what a student who made a known mistake would hand in."""
        return self.show_in_explanation(value)

    def show_as_example(self, value: Value) -> str:
        """For staff: a wrong answer, or the key beside it."""
        return self.show_to_markers(value)

    # Wrong answers that no known mistake explains.

    def numbers(self, value: Value) -> Numbers | None:
        """As an array, if it is made of numbers."""
        return None

    def traits(self, value: Value, key: Value, around: Surroundings) -> Traits | None:
        """What other students' answers may share with it. None keeps it out of all groups."""
        return None

    # Known mistakes, and fair instances.

    def with_mistake(self, variant: Variant) -> "Answer[Value]":
        """With the mistake made in any code that it has besides `solve`."""
        return self

    def is_changed(self, key: Value, mistaken: Value) -> bool:
        """Does a mistake touch it at all, beyond rounding error?"""
        return not self.matches(mistaken, key)

    def is_too_close(self, key: Value, mistaken: Value) -> bool:
        """Could a changed value still be taken for the key, once a student has rounded it?"""
        return False

    def look_alike(self, one: Value, other: Value) -> bool:
        """Could the values of two mistakes be taken for each other?"""
        return one == other

    def distance(self, value: Value, mistaken: Value) -> float:
        """Of several mistakes that match, the nearest is named."""
        return 0

    def is_trivial(self, value: Value) -> bool:
        """Is it a key such as 0, which is drawn again unless no other can be drawn?"""
        return False

    def is_fragile(
        self, instance: Instance, key: Mapping[str, Any], questions: Sequence[Question]
    ) -> bool:
        """Would rounding an earlier answer change it too much?"""
        return False

    def unfairness(self, instance: Instance, key: Mapping[str, Any]) -> str | None:
        """Why an instance with this key must not be issued."""
        return None

    # What `verify` tries.

    @abc.abstractmethod
    def write(self, value: Any) -> tuple[str, bytes]:
        """A file's name, and what a student puts in it for a key or a solution's result."""

    @property
    def possible_answers(self) -> int | None:
        """How many there are, if the student picks from a list."""
        return None

    def guesses(self, seen: Sequence[Value]) -> list[Value]:
        """What someone who has seen classmates' keys would try, in turn."""
        ranked = [value for value, _ in Counter(seen).most_common()]
        return ranked if self.is_coarse(ranked[0]) else ranked[:1]


def answers_among(questions: Sequence[Question]) -> list[Answer[Any]]:
    return [question for question in questions if isinstance(question, Answer)]
