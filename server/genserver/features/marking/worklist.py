"""What there is to mark: for each question, at most one file of each student."""

import hashlib

from pydantic import BaseModel

from genserver.core.points import Points, as_points_or_none
from genserver.db.database import Database
from genserver.db.models import Person
from genserver.features.catalog import Catalog, require_working
from genserver.features.grades.compute import compute_grade, value_of
from genserver.features.grades.queries import load_class_grade_inputs
from genserver.features.people import accounts


class Task(BaseModel):
    student: str
    name: str
    submission: int
    points: Points | None  # None until it is marked.


def worklists(database: Database, catalog: Catalog, assignment: str) -> dict[str, list[Task]]:
    """By question, in the order of submission, which gives no name away."""
    tasks: dict[str, list[Task]] = {id: [] for id in require_working(catalog, assignment).marked}
    if not tasks:
        return tasks
    with database.reading() as session:
        students, inputs_by_person = (
            accounts.students(session),
            load_class_grade_inputs(session, assignment),
        )
    for student in students:
        inputs = inputs_by_person[student.id]
        grade = compute_grade(inputs)
        wanted = grade.to_mark_id or grade.counted_id
        submission = next(
            (submission for submission in inputs.submissions if submission.id == wanted), None
        )
        if submission is None:
            continue
        for question, points in value_of(submission, inputs).marks.items():
            is_by_hand = (
                question in tasks and question not in inputs.effective_policy.policy.completion_only
            )
            if is_by_hand and (grade.to_mark_id or points is not None):
                shown = as_points_or_none(points)
                tasks[question].append(
                    Task(
                        student=student.login,
                        name=student.name,
                        submission=submission.id,
                        points=shown,
                    )
                )
    return {id: sorted(each, key=lambda task: task.submission) for id, each in tasks.items()}


def queue_of(
    database: Database, catalog: Catalog, marker: Person, assignment: str, question: str
) -> list[Task]:
    """Each marker has an order of their own, so two who work at once seldom meet."""

    def place(task: Task) -> bytes:
        return hashlib.sha256(f"{marker.id} {task.submission}".encode()).digest()

    return sorted(worklists(database, catalog, assignment).get(question, []), key=place)


def tasks_after(tasks: list[Task], submission: int | None) -> list[Task]:
    """All the others, starting with the next and ending with the previous."""
    at = next((at for at, task in enumerate(tasks) if task.submission == submission), None)
    return tasks if at is None else tasks[at + 1 :] + tasks[:at]


def next_unmarked(tasks: list[Task], submission: int | None) -> Task | None:
    return next((task for task in tasks_after(tasks, submission) if task.points is None), None)
