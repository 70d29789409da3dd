"""An exam's parts as a student reads them. A statement may have parts of its own, so they are topics."""

import dataclasses
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gengrader.assignments.assignment import Assignment, Part
from gengrader.core.instance import Instance
from gengrader.core.text import Text, as_text
from gengrader.handout.given import Given, given_in
from gengrader.handout.templating import own_statement
from gengrader.kinds.base.borrowing import in_words
from gengrader.kinds.base.question import Question

# Such as "The same, with five folds", or "the largest part of that error".
_POINTS_BACK = re.compile(
    r"\b(?:[Tt]he same|That|Those|These|Its|previous|above)\b"
    r"|\b(?:of|on|in|for|from|with|over|after|[Ii]s|addresses) (?:that|those|these)\b"
    r"|(?:^|\s)(?:같은|그|앞의|위의)\s"
)


@dataclass(frozen=True)
class Topic:
    label: Text | None
    asked: list[str]
    renamed: Text | None
    note: str
    text: str
    data: Given
    mentioned: list[tuple[str, str]]  # The name and prompt of questions that are not asked.


def topics_of(exam: Assignment, instance: Instance, language: str) -> list[Topic]:
    """Give it the exam as it is asked of this instance."""
    ids = {question.id for question in exam.questions}
    return [_topic(part, ids, instance, language) for part in exam.parts]


def _topic(part: Part, ids: Collection[str], instance: Instance, language: str) -> Topic:
    source, borrowing = part.assignment, part.borrowing
    asked = {own: id for own, id in borrowing.ids.items() if id in ids}
    names = borrowing.data_names(instance)
    own = Instance({name: vars(instance)[name] for name in names.values()})
    data = given_in(own, (borrowing.files[name] for name in source.shipped))
    renamed = borrowing.renamed_data(instance) | {it: id for it, id in asked.items() if it != id}
    text = own_statement(source, borrowing.view(instance), language)

    def relinked(words: Text | str) -> str:
        return borrowing.relinked(as_text(words).pick(language), instance).strip()

    return Topic(
        borrowing.label,
        list(asked.values()),
        in_words(renamed) if renamed else None,
        relinked(part.layout.note),
        relinked(_one_level_down(text) if borrowing.label else text),
        dataclasses.replace(data, own_names={new: it for it, new in names.items() if it != new}),
        [
            (it.handout_row()[0] if it.functions else it.id, relinked(it.prompt))
            for it in _mentioned(source, asked)
        ],
    )


def _mentioned(source: Assignment, asked: Collection[str]) -> list[Question]:
    """The questions without whose words an asked one could not be understood."""
    questions = [question for question in source.questions if not question.is_slot]
    worked_from = {answer.id: answer.sources for answer in source.answers}
    found = [question for question in questions if question.id in asked]
    for question in found:
        ids = {*worked_from.get(question.id, ()), *_referred_to(question, questions)}
        ids -= {it.id for it in found}
        found += [it for it in questions if it.id in ids]
    ids = {question.id for question in found}.difference(asked)
    return [question for question in questions if question.id in ids]


def _referred_to(question: Question, questions: Sequence[Question]) -> list[str]:
    prompt, ids = as_text(question.prompt), [it.id for it in questions]
    words = f"{prompt.en} {prompt.ko}"
    # An id such as `variance` is a plain word too, unless it is set as code.
    names = {
        *re.findall(r"`(\w+)[`(]", words),
        *re.findall(r"[A-Za-z0-9]+(?:_[A-Za-z0-9]+)+", words),
    }
    before = ids[: ids.index(question.id)][-1:] if _POINTS_BACK.search(prompt.pick("en")) else []
    return [*(id for id in ids if id in names), *before]


def _one_level_down(markdown: str) -> str:
    """A comment in a block of code is no heading."""
    pattern = r"(?ms)^ {0,3}(```|~~~).*?^ {0,3}\1|^(#{1,5}) "
    return re.sub(
        pattern, lambda it: "#" * max(len(it[2]) + 1, 3) + " " if it[2] else it[0], markdown
    )
