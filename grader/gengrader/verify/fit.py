"""Whether an instance that another revision drew can serve this one."""

from typing import Any

from gengrader.assignments.assignment import Assignment
from gengrader.assignments.issuing import MIN_LEAD
from gengrader.assignments.key import Key
from gengrader.core.errors import AssignmentError
from gengrader.core.instance import Instance, StoredInstance, restore
from gengrader.core.text import LANGUAGES
from gengrader.grading.explanations import explanations
from gengrader.handout.files import handout_files
from gengrader.handout.statement import statement
from gengrader.kinds.base.answer import Answer


def require_fit(assignment: Assignment, stored: StoredInstance, fresh: Instance) -> Key:
    """Raises if the assignment cannot be asked or graded on an instance of another revision.

    `fresh` is one of its own.
    """
    key = Key(assignment, instance := restore(stored))
    if ties := [answer.id for answer in key.assignment.answers if key.lead(answer) < MIN_LEAD]:
        raise AssignmentError(f"{ties[0]} is a near tie")
    for variant in key.assignment.variants:
        key.mistaken(variant)
    explanations(key)
    for language in LANGUAGES:
        statement(assignment, instance, language)
    views = [(it.borrowing.view(fresh), it.borrowing.view(instance)) for it in key.assignment.parts]
    # Pictures are too slow to draw for all.
    if any(vars(new).keys() - vars(old).keys() for new, old in views or [(fresh, instance)]):
        handout_files(assignment, stored, LANGUAGES[0])
    return key


def changed_keys(key: Key, earlier: Assignment) -> list[str]:
    try:
        before = Key(earlier, key.instance).values
    except Exception:  # A correction may be just what makes this instance solvable.
        return []
    return [
        answer.id
        for answer in key.assignment.answers
        if answer.id in before and not _is_same(answer, before[answer.id], key.values[answer.id])
    ]


def _is_same(answer: Answer[Any], old: Any, new: Any) -> bool:
    try:
        return not answer.is_changed(new, old)
    except (TypeError, ValueError, AttributeError):  # It was another kind of question.
        return False
