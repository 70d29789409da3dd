"""What an instructor changes in an assignment without touching its files."""

import dataclasses
from dataclasses import dataclass

from gengrader.assignments.assignment import Assignment
from gengrader.core.result import in_points
from gengrader.core.text import Text


@dataclass(frozen=True)
class Adjustments:
    """An id that the assignment lacks is ignored."""

    points: tuple[tuple[str, int], ...] = ()  # In thousandths.
    left_out: tuple[str, ...] = ()
    voided: tuple[str, ...] = ()  # Still asked, but no other question waits on them.
    note: Text = dataclasses.field(default_factory=Text)  # Shown above the statement.


def adjust(assignment: Assignment, adjustments: Adjustments) -> Assignment:
    if adjustments == Adjustments():
        return assignment
    points = {id: in_points(n) for id, n in adjustments.points}
    questions = [
        question.adjusted(
            points.get(question.id, question.points), adjustments.left_out, adjustments.voided
        )
        for question in assignment.questions
        if question.id not in adjustments.left_out
    ]
    note = adjustments.note if adjustments.note != Text() else ""
    asking = assignment.asking(questions)
    return dataclasses.replace(asking, note=note, left_out=adjustments.left_out)
