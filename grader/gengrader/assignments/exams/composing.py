"""One flat assignment, made of an exam's layout and its sources."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from gengrader.assignments.assignment import Assignment, Part, Pool
from gengrader.assignments.exam_plan import Layout
from gengrader.assignments.exams.drawing import Drawer
from gengrader.assignments.exams.names import named_apart
from gengrader.assignments.exams.solving import Solver, borrowed_mistake
from gengrader.core.instance import Instance
from gengrader.core.result import in_points
from gengrader.core.text import Text, as_text
from gengrader.kinds.base.borrowing import Borrowing
from gengrader.kinds.base.question import Question


def compose(layout: Layout, sources: Sequence[Assignment]) -> Assignment:
    """`sources` are as their files declare them, in the order of the layout's parts."""
    parts = _parts_of(layout, sources)
    questions = [question for part in parts for question in _questions_of(part)]
    placed = [it for part in layout.parts for it in part.questions.values()]
    pools = [
        Pool(ids, group.count)
        for position, group in enumerate(layout.plan.groups)
        if group.count and (ids := [it.id for it in placed if it.pool == position])
    ]
    return Assignment(
        title=layout.plan.title,
        draw=Drawer(parts, pools, {question.id: question.awaited for question in questions}),
        solve=Solver(parts),
        questions=questions,
        mistakes=[it for part in parts for it in part.borrowing.mistakes.values()],
        pictures={
            part.borrowing.files[name]: functools.partial(_draw, draw_it, part.borrowing)
            for part in parts
            for name, draw_it in part.assignment.pictures.items()
        },
        packages=list(dict.fromkeys(name for source in sources for name in source.packages)),
        parts=parts,
        pools=pools,
    )


def _parts_of(layout: Layout, sources: Sequence[Assignment]) -> list[Part]:
    parts: list[Part] = []
    for number, (laid, source) in enumerate(zip(layout.parts, sources, strict=True), 1):
        taken = [it.id for part in parts for it in part.borrowing.mistakes.values()]
        names = named_apart((it.id for it in source.mistakes), taken, number)
        borrowing = Borrowing(
            laid.source,
            _label(source, sources) if sources[1:] else None,
            {own: placed.id for own, placed in laid.questions.items()},
            [it.id for it in source.functions if it.id in laid.questions],
            laid.bank,
            laid.files,
            {it.id: borrowed_mistake(it, names[it.id], source, sources) for it in source.mistakes},
        )
        files = [name for it in layout.parts if it is not laid for name in it.files.values()]
        parts.append(Part(number, source, laid, borrowing, files))
    return parts


def _label(source: Assignment, sources: Sequence[Assignment]) -> Text:
    title, others = as_text(source.title), [as_text(it.title) for it in sources if it is not source]
    is_shared = any(title.pick(it) == other.pick(it) for other in others for it in ("en", "ko"))
    return Text("{title} ({id})").format(title=title, id=source.id) if is_shared else title


def _questions_of(part: Part) -> list[Question]:
    own, placed = part.assignment.questions, part.layout.questions
    others = [question.id for question in own if question.id not in placed]
    return [
        question.adjusted(in_points(placed[question.id].points), others, ()).borrowed(
            part.borrowing
        )
        for question in own
        if question.id in placed
    ]


def _draw(
    draw_it: Callable[[Any, Instance], object],
    borrowing: Borrowing,
    figure: Any,
    instance: Instance,
) -> object:
    return draw_it(figure, borrowing.view(instance))
