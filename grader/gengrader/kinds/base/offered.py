"""The base of the kinds that are answered by picking among options."""

import dataclasses
import functools
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from gengrader.core.errors import AssignmentError
from gengrader.core.instance import Instance
from gengrader.core.text import LANGUAGES, Text, as_text, join, quoted
from gengrader.core.traits import Traits
from gengrader.core.traits import label as trait_label
from gengrader.kinds.base.answer import AnswerSources
from gengrader.kinds.base.question import FormField, Question, as_list
from gengrader.kinds.base.relations import Surroundings
from gengrader.kinds.base.typed import TypedAnswer
from gengrader.parsing.edits import is_respelling, paired
from gengrader.parsing.menus import MAX_LENGTH, NONE, Option, with_markers
from gengrader.parsing.options import everyday_spellings
from gengrader.parsing.reading import Reading
from gengrader.parsing.sheet import Entry

Picked = tuple[str, ...]  # The names of options.

MAX_OPTIONS = 26  # In a list, which must fit on one line of the sheet.

_STAYS_LAST = re.compile(
    r"\b(?:none|all|both|neither|any) of (?:the above|these|them|the others?)\b"
    r"|^(?:none|neither|both|all)\W*$|^위(?:의)? .*(?:모두|없|아니|아님)"
    r"|^(?:정답|해당) ?(?:사항 )?없|^모두\b",
    re.IGNORECASE,
)
_NAMES_LETTERS = re.compile(
    r"^(?:both |only |neither |either )?\(?[a-h]\)?(?:(?:,? (?:and|n?or|&) |, ?|[와과] )\(?[a-h]\)?)+"
    r"(?: only| 모두)?\.?$",
    re.IGNORECASE,
)


@dataclass(frozen=True, kw_only=True)
class OfferedAnswer(TypedAnswer[Picked]):
    """`options` is a list of strings or `Text`s. As a mapping, it gives each name its other
    spellings, or a `Text` that is shown in its place. `shuffle` gives each student their own order.
    """

    options: Sequence[Any] | Mapping[str, Any]
    shuffle: bool = False
    asked: tuple[Option, ...] = ()  # Set by `as_asked`.

    max_length = MAX_LENGTH
    may_need_judgement = True  # No program can judge a described study.

    @functools.cached_property
    def menu(self) -> tuple[Option, ...]:
        if self.asked:
            return self.asked
        if isinstance(self.options, Mapping):
            return with_markers([_option(name, more) for name, more in self.options.items()])
        return with_markers([_option(each, ()) for each in as_list(self.options)])

    @property
    def names(self) -> list[str]:
        return [option.name for option in self.menu]

    def validation_errors(
        self, questions: Sequence[Question], mistakes: Collection[str]
    ) -> Iterator[str]:
        yield from super().validation_errors(questions, mistakes)
        if len({*self.names}) < len(self.names) or not all(map(str.strip, self.names)):
            yield f"{self.id} has an option twice, or an empty one"

    # Each student's own order.

    @property
    def keeps_order(self) -> bool:
        """Whether an instance records its order, so that no later edit moves its letters."""
        return True

    def draw(self, rng: np.random.Generator) -> dict[str, list[str]] | None:
        if not self.keeps_order:
            return None
        menu = self.shuffled(rng) if self.shuffle else self.menu
        return {
            "options": [option.name for option in menu],
            "markers": [option.marker for option in with_markers(menu)],
        }

    def shuffled(self, rng: np.random.Generator) -> list[Option]:
        if _has_own_order(self.menu):
            return list(self.menu)
        last = [option for option in self.menu if _says(option, _STAYS_LAST)]
        others = [option for option in self.menu if option not in last]
        return [others[position] for position in rng.permutation(len(others))] + last

    def as_asked(self, instance: Instance) -> Self:
        drawn = self.drawn_in(instance)
        if self.asked or not drawn:
            return self
        asked = self.in_order(drawn)
        if not all(map(is_respelling, drawn["options"], asked.names)):
            raise self.edited_too_much()
        return asked

    def in_order(self, drawn: Mapping[str, Any]) -> Self:
        """Each option keeps the letter that `draw` gave it, and may be typed as it read then."""
        if (names := paired(drawn["options"], self.names)) is None:
            raise self.edited_too_much()
        by_name = {option.name: option for option in self.menu}
        menu = with_markers(
            [
                dataclasses.replace(by_name[new], spellings=(*by_name[new].spellings, old))
                if new != old
                else by_name[new]
                for old, new in zip(drawn["options"], names, strict=True)
            ]
        )
        if [option.marker for option in menu] != drawn["markers"]:
            raise self.edited_too_much()
        return dataclasses.replace(self, asked=menu)

    def edited_too_much(self) -> AssignmentError:
        return AssignmentError(f"{self.id} no longer has the options that were handed out")

    # The key, reading and showing.

    def to_value(self, solved: Any) -> Picked:
        is_one = isinstance(solved, str | Text) or not isinstance(solved, Collection)
        return tuple(map(self._name_of, [solved] if is_one else solved))

    def _name_of(self, solved: Any) -> str:
        if isinstance(solved, bool | np.bool_):
            fits = (it.name for it in self.menu if str(solved).lower() in it.spellings)
            return next(fits, str(solved))
        return solved.pick("en") if isinstance(solved, Text) else str(solved)

    def is_coarse(self, value: Picked) -> bool:
        return True

    def read(self, submission: AnswerSources, key: Picked) -> Reading[Picked] | None:
        """For any other question, `none` is a blank."""
        entries = submission.sheet.entries.get(self.id, [])
        if self.takes_none:
            entries = [
                Entry(it.line, f"'{it.text}'") if it.text.lower() == NONE else it for it in entries
            ]
        sheet = dataclasses.replace(submission.sheet, entries={self.id: entries})
        return super().read(dataclasses.replace(submission, sheet=sheet), key)

    @property
    def takes_none(self) -> bool:
        return any(spelling.lower() == NONE for it in self.menu for spelling in it.spellings)

    def picked(self, value: Picked) -> list[Option]:
        by_name = {option.name: option for option in self.menu}
        return [by_name.get(name) or Option(name, Text(name), marker=name) for name in value]

    def show(self, value: Picked) -> str:
        are_plain = all(option.is_plain for option in self.menu)
        return ", ".join(it.name if are_plain else it.marker for it in self.picked(value)) or NONE

    def show_to_markers(self, value: Picked) -> str:
        if not self.origin and all(option.is_plain for option in self.menu):
            return self.show(value)
        return ", ".join(it.prefix + quoted(it.name, 60) for it in self.picked(value)) or NONE

    def traits(self, value: Picked, key: Picked, around: Surroundings) -> Traits | None:
        return Traits(trait_label("picked", ", ".join(value) or NONE))

    def write(self, value: Any) -> tuple[str, bytes]:
        markers = [option.marker for option in self.picked(self.to_value(value))]
        return super().write(", ".join(markers) or NONE)

    def handout_options(self) -> list[Text]:
        return [join([option.prefix, option.label], "") for option in self.menu]

    def handout_notes(self, questions: Sequence[Question], packages: Sequence[str]) -> list[Text]:
        return []

    def field_to_pick(self, pick: Literal["one", "some", "order"], hint: Text | None) -> FormField:
        return FormField("line", hint, options=self.menu, pick=pick, varies=self.keeps_order)


def _option(given: Any, more: Any) -> Option:
    label = given if isinstance(given, Text) else as_text(str(given))
    name = label.pick("en")
    if isinstance(more, Text):
        label, more = more, [name] * (len(name) > 1)  # A hidden `a` must not take the letter.
    own = [label.pick(language) for language in LANGUAGES]
    spellings = [*own, *as_list(more), *everyday_spellings(name)]
    if name.lower().startswith("none of"):
        spellings.append(NONE)
    return Option(name, label, tuple(dict.fromkeys(spellings)))


def _says(option: Option, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(option.label.pick(language)) for language in LANGUAGES)


def _has_own_order(menu: Sequence[Option]) -> bool:
    """True and false, or options of which one names others by letter."""
    is_true_or_false = len(menu) == 2 and all(
        {*option.spellings} & {"true", "false", "참", "거짓", "예", "아니오", "아니요", "O", "X"}
        for option in menu
    )
    return is_true_or_false or any(_says(option, _NAMES_LETTERS) for option in menu)
