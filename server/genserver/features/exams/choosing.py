"""From the questions that an instructor names to the plan of an exam."""

from collections.abc import Collection, Iterator, Sequence
from typing import Annotated

import pydantic

from gengrader.assignments.exam_plan import ExamPlan, Group, Pick
from gengrader.core.text import Text
from genserver.core.validation import Change, normalize_text
from genserver.features.catalog import Catalog, require_working

_Names = Annotated[str, pydantic.Field(max_length=4000)]


class QuestionGroup(Change):
    """Each of `questions` is `ASSIGNMENT` or `ASSIGNMENT:QUESTION,...`.

    With `pick`, each student gets that many of them.
    """

    questions: list[_Names] = pydantic.Field(max_length=1000)
    pick: int | None = pydantic.Field(default=None, ge=1, le=1000)


def sources_in(catalog: Catalog) -> Catalog:
    return {id: it for id, it in catalog.items() if not (it.is_exam or it.fault)}


def make_plan(catalog: Catalog, title: Text, groups: Sequence[QuestionGroup]) -> ExamPlan:
    def picks(group: QuestionGroup) -> list[Pick]:
        return [pick for typed in group.questions for pick in _picks(catalog, typed)]

    return ExamPlan(title, [Group(picks(group), group.pick) for group in groups])


def _picks(catalog: Catalog, typed: str) -> Iterator[Pick]:
    """In `a:x,y,b:z`, a name with no colon is another question of the last assignment."""
    source = ""
    for part in filter(None, map(str.strip, normalize_text(typed).split(","))):
        name, colon, question = map(str.strip, part.partition(":"))
        if source and not colon:
            name, question = source, name
        listing = require_working(catalog, _as_spelt(name, catalog))
        source = listing.id if question else ""
        ids = [_as_spelt(question, listing.questions)] if question else list(listing.questions)
        yield from (Pick(listing.id, id) for id in ids)


def _as_spelt(typed: str, ids: Collection[str]) -> str:
    alike = (id for id in ids if id.casefold() == typed.casefold())
    return typed if typed in ids else next(alike, typed)
