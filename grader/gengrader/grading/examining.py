"""Finding the traits of a submission's wrong answers. It is no part of grading, and changes no verdict."""

import functools
from collections.abc import Collection

from gengrader.assignments.assignment import Assignment, deliverables_of
from gengrader.assignments.key import Key
from gengrader.core.files import ANSWERS, Files
from gengrader.core.instance import StoredInstance, restore
from gengrader.core.traits import Example, Finding
from gengrader.functions.behaviour import probe_functions
from gengrader.kinds.base.answer import AnswerSources
from gengrader.kinds.base.relations import Surroundings
from gengrader.matching.messages import under_expected_names
from gengrader.matching.parts import match_files
from gengrader.matching.workbooks import with_workbooks
from gengrader.parsing.reading import Unreadable
from gengrader.parsing.sheet import read_sheet
from gengrader.sandbox.documents.opener import Opener
from gengrader.sandbox.runner import Sandbox

_MOST_SHOWN = 2000


def examine(
    assignment: Assignment,
    stored: StoredInstance,
    files: Files,
    ids: Collection[str],
    seed: int,
    sandbox: Sandbox,
    slice_seconds: float | None = None,
    is_hurried: bool = False,
) -> dict[str, Finding]:
    """`ids` are the questions that grading found wrong, with no known mistake."""
    assignment = assignment.as_drawn(stored)
    instance = functools.cache(lambda: restore(stored))
    deliverables = deliverables_of(assignment, stored, to_grade=True)
    found = probe_functions(
        assignment, ids, instance, deliverables, files, seed, sandbox, slice_seconds, is_hurried
    )
    if not any(answer.id in ids for answer in assignment.answers):
        return found
    key, opener = Key(assignment, instance()), Opener(sandbox, slice_seconds)
    matches = with_workbooks(deliverables, dict(match_files(deliverables, files)), files, opener)
    expected = under_expected_names(deliverables, matches, files)
    sheet = read_sheet(expected.get(ANSWERS), [*deliverables.typed, *assignment.left_out])
    return found | _of_answers(
        key, ids, AnswerSources(key.assignment.questions, sheet, expected, opener)
    )


def _of_answers(key: Key, ids: Collection[str], sources: AnswerSources) -> dict[str, Finding]:
    answers, found = key.assignment.answers, {}
    for answer in (it for it in answers if it.id in ids):
        right = key.values[answer.id]
        try:
            reading = answer.read(sources, right)
        except Unreadable:
            continue
        # An old result may be by another key.
        if not reading or any(answer.matches(reading.value, it) for it in key.accepted(answer)):
            continue
        others = {
            other.origin or other.own_id: numbers
            for other in answers
            if other is not answer and (numbers := other.numbers(key.values[other.id])) is not None
        }
        around = Surroundings(answer.own_instance(key.instance), others)
        if traits := answer.traits(reading.value, right, around):
            shown = (answer.show_as_example(it)[:_MOST_SHOWN] for it in (reading.value, right))
            found[answer.id] = Finding(traits, Example(*shown))
    return found
