"""One of some options, or a row of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gengrader.core.mistakes import Mistake
from gengrader.core.text import Text
from gengrader.kinds.base.question import FormField, as_list
from gengrader.kinds.base.typed import TypedAnswer
from gengrader.parsing.options import Options, listed_options, read_options
from gengrader.parsing.reading import Reading

Chosen = tuple[str, ...]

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
class Choice(TypedAnswer[Chosen]):
    """One of `options`, or with `size` a list of that many, right only as a whole.

    As a mapping, `options` gives each option's other spellings.
    """

    options: Options
    size: int = 1

    may_need_judgement = True  # No program can judge a described study.

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.options, Mapping):
            spellings = {option: as_list(others) for option, others in self.options.items()}
            object.__setattr__(self, "options", spellings)

    @property
    def hint(self) -> Text:
        words = _ONE_OF if self.size == 1 else _EACH_ONE_OF
        return words.format(options=listed_options(self.options), size=self.size)

    @property
    def form_field(self) -> FormField:
        return FormField("line", self.hint, list(self.options) if self.size == 1 else ())

    def to_value(self, solved: Any) -> Chosen:
        return (solved,) if isinstance(solved, str) else tuple(solved)

    def is_possible(self, value: Chosen) -> bool:
        return len(value) == self.size and all(option in self.options for option in value)

    def is_coarse(self, value: Chosen) -> bool:
        return True

    def parse(self, text: str) -> Reading[Chosen]:
        return read_options(text, self.options, self.size)

    def why_wrong(
        self, reading: Reading[Chosen], key: Chosen, mistake: Mistake | None
    ) -> list[Text | None]:
        return [_WRONG_SET if self.size > 1 else _WRONG_CHOICE]

    def show(self, value: Chosen) -> str:
        return ", ".join(value)

    @property
    def possible_answers(self) -> int:
        return int(len(self.options) ** self.size)
