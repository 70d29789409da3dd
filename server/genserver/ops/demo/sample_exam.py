"""A sample exam, and a sample student's answers to it."""

from gengrader.assignments.assignment import Assignment
from gengrader.assignments.key import Key
from gengrader.core.instance import Instance
from gengrader.verify.samples import write_answers
from genserver.db.database import Database
from genserver.features.exams.choosing import QuestionGroup
from genserver.features.exams.making import NewExam, create_exam
from genserver.features.policy_changes.policies import PolicyChange, change_policy
from genserver.features.revisions.published import Published
from genserver.workers.versions import load

EXAM, CODE = "sample-exam", "tulip"
_QUESTIONS = 4


def make_exam(database: Database, source: Assignment) -> Assignment | None:
    """Of answers that need no code. None if there are none, or if an earlier demo made it."""
    published = Published(database)
    ids = [it.id for it in source.answers if not it.awaited][:_QUESTIONS]
    if EXAM in published.catalog or not ids:
        return None
    new = NewExam(
        id=EXAM,
        title="Sample exam",
        title_ko="예시 시험",
        groups=[QuestionGroup(questions=[f"{source.id}:{id}" for id in ids])],
        minutes=15,
        code=CODE,
    )
    create_exam(database, published.catalog, None, new)
    change_policy(database, published.refresh(), None, EXAM, PolicyChange(hidden=False))
    return load(published.catalog[EXAM].version)


def exam_answers(exam: Assignment, instance: Instance, skipped: int) -> dict[str, bytes]:
    """Right ones, with so many left blank."""
    values = Key(exam, instance).values
    return write_answers(exam, {it.id: values[it.id] for it in exam.answers[skipped:]})
