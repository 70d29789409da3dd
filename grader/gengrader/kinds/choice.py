"""One of some options, or a row of them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from gengrader.core.mistakes import Mistake, hint_for
from gengrader.core.result import Check, make_check
from gengrader.core.text import Text
from gengrader.core.traits import Traits
from gengrader.kinds.base.answer import Context
from gengrader.kinds.base.borrowing import Borrowing
from gengrader.kinds.base.offered import OfferedAnswer, Picked
from gengrader.kinds.base.question import FormField, Question
from gengrader.kinds.base.relations import Surroundings
from gengrader.parsing.menus import Option, listed, read_one
from gengrader.parsing.options import listed_options, read_options
from gengrader.parsing.reading import Reading

_ONE_OF = Text("(one of {options})", "({options} 중 하나)")
_EACH_ONE_OF = Text(
    "({size} answers in order, separated by commas, each one of {options})",
    "(답 {size}개를 순서대로 쉼표로 구분. 각각 {options} 중 하나)",
)
_WRONG_CHOICE = Text("That is not the right choice.", "정답이 아닙니다.")
_WRONG_SET = Text(
    "At least one of these is wrong. They count only as a whole.",
    "틀린 항목이 하나 이상 있습니다. 모두 맞아야 점수를 받습니다.",
)


@dataclass(frozen=True, kw_only=True)
class Choice(OfferedAnswer):
    """One of `options`, or with `size` a list of that many, right only as a whole.

    `feedback` gives a wrong option its hint, or the declared `Mistake` that it stands for.
    """

    size: int = 1
    feedback: Mapping[Any, Text | str | Mistake] = field(default_factory=dict)

    def validation_errors(
        self, questions: Sequence[Question], mistakes: Collection[str]
    ) -> Iterator[str]:
        yield from super().validation_errors(questions, mistakes)
        if self.size > 1 and (self.shuffle or self.feedback):
            yield f"{self.id} has a size, so it can have neither shuffle nor feedback"
        for option, words in self.feedback.items():
            if self.to_value(option)[0] not in self.names:
                yield f"{self.id} has feedback for {option!r}, which is not one of its options"
            if isinstance(words, Mistake) and words.id not in mistakes:
                yield f"{self.id} names {words.id}, which is not a declared mistake"

    def borrowed(self, borrowing: Borrowing) -> Self:
        feedback = {
            option: borrowing.mistakes[words.id] if isinstance(words, Mistake) else words
            for option, words in self.feedback.items()
        }
        return replace(super().borrowed(borrowing), feedback=feedback)

    @property
    def keeps_order(self) -> bool:
        # One that only concludes a calculation leaves the instance as `draw` made it.
        return self.size == 1 and (self.shuffle or not self.after)

    @property
    def hint(self) -> Text:
        if self.handout_options():
            return _ONE_OF.format(options=listed_options([option.marker for option in self.menu]))
        if self.size == 1:
            return _ONE_OF.format(options=listed(self.menu))
        return _EACH_ONE_OF.format(options=listed_options(self.names), size=self.size)

    @property
    def form_field(self) -> FormField:
        return self.field_to_pick("one", None) if self.size == 1 else FormField("line", self.hint)

    def handout_options(self) -> list[Text]:
        fit_in_hint = not self.origin and all(option.is_plain for option in self.menu)
        return [] if fit_in_hint or self.size > 1 else super().handout_options()

    def is_possible(self, value: Picked) -> bool:
        return len(value) == self.size and {*value} <= {*self.names}

    def parse(self, text: str) -> Reading[Picked]:
        if self.size == 1:
            return Reading((read_one(text, self.menu).name,))
        return read_options(text, {it.name: it.spellings for it in self.menu}, self.size)

    def judge(self, reading: Reading[Picked], context: Context) -> Check:
        words = {self.to_value(it): words for it, words in self.feedback.items()}.get(reading.value)
        if not words or self.is_right(reading.value, context):
            return super().judge(reading, context)
        shown = self.show(reading.value)
        if isinstance(words, Mistake):
            return make_check(self, "wrong", _WRONG_CHOICE, mistake=words, read_as=shown)
        return make_check(self, "wrong", _WRONG_CHOICE, hint_for(Mistake("", words)), read_as=shown)

    def why_wrong(
        self, reading: Reading[Picked], key: Picked, mistake: Mistake | None
    ) -> list[Text | None]:
        return [_WRONG_SET if self.size > 1 else _WRONG_CHOICE]

    def traits(self, value: Picked, key: Picked, around: Surroundings) -> Traits | None:
        has_hint = value in map(self.to_value, self.feedback)
        return None if has_hint else super().traits(value, key, around)

    def picked(self, value: Picked) -> list[Option]:
        """A row is typed by name: letters there label its places."""
        options = super().picked(value)
        return options if self.size == 1 else [replace(it, marker=it.name) for it in options]

    @property
    def possible_answers(self) -> int:
        return int(len(self.menu) ** self.size)
