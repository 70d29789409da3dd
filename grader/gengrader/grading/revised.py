"""Grading work from before an assignment changed."""

import dataclasses
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Protocol

from gengrader.assignments.assignment import Assignment
from gengrader.assignments.issuing import issue
from gengrader.assignments.key import Key
from gengrader.core.instance import Instance, StoredInstance, restore, store
from gengrader.core.result import Check, Result
from gengrader.sandbox.protocol import SandboxError
from gengrader.sandbox.replies import OutOfSlice

# Instances of the live revision, to complete an older one with. A key that rests on a value
# which the older one lacks is the same with all of them once in 2,000 times at most.
SAMPLES = 12


class Grade(Protocol):
    def __call__(
        self, assignment: Assignment, stored: StoredInstance, *, may_hold_back: bool
    ) -> Result: ...


class Asked(NamedTuple):
    """A revision that has some questions as the student was shown them."""

    assignment: Assignment
    reworded: Collection[str]  # Those that the live one asks otherwise: ids, or names in a bank.


def sample_of(assignment: Assignment, seed: int) -> Instance:
    """An exam's has every part, and hides all values, so that it takes no name from an instance."""
    if not assignment.is_exam:
        return issue(assignment, seed)
    values: dict[str, Any] = {}
    for part in assignment.parts:
        part.borrowing.add_values(issue(part.assignment, seed), values, {})
    return Instance(values)


def completed(stored: StoredInstance, fresh: Instance) -> StoredInstance:
    """With the values that only `fresh` has."""
    return store(Instance(vars(fresh) | vars(restore(stored))), is_practice=stored.is_practice)


def grade_across(
    live: Assignment,
    earlier: Sequence[Asked],
    stored: StoredInstance,
    grade: Grade,
    samples: Sequence[Instance],
) -> Result:
    """For work that answers `earlier[0]`. The others have corrected keys for what it asks.

    `samples` are given only if the instance cannot serve `live`. The live key decides a question
    that both ask, so that a correction reaches everyone. Where it may not be the key of what the
    student was asked, the best of the verdicts counts.
    """
    as_asked = grade(earlier[0].assignment, stored, may_hold_back=True)
    asked = {check.id: check for check in as_asked.checks}
    if not any(question.id in asked for question in live.questions):
        return as_asked
    is_unread = as_asked.status == "invalid"
    try:
        whole = completed(stored, samples[0]) if samples else stored
        result = grade(live, whole, may_hold_back=is_unread)
        unsettled = unsettled_keys(live, stored, samples)
    except (OutOfSlice, SandboxError):
        raise
    except Exception:
        if not samples:
            raise
        return as_asked  # The new code can make nothing of these numbers.
    if is_unread and (samples or result.status == "invalid"):
        return as_asked
    best = {check.id: check for check in result.checks if not samples or check.id in asked}
    for position, (assignment, reworded) in enumerate(earlier):
        checks = as_asked.checks if position == 0 else _try(assignment, stored, grade)
        moved = {check.id for check in checks if check.drawn in reworded}
        doubtful = with_dependents({*reworded, *unsettled, *moved}, live, assignment)
        for check in checks:
            if check.id in doubtful and check.id in best:
                best[check.id] = max(check, best[check.id], key=_worth)
    return dataclasses.replace(result if is_unread else as_asked, checks=list(best.values()))


def unsettled_keys(
    live: Assignment, stored: StoredInstance, samples: Sequence[Instance]
) -> set[str]:
    """The answers whose key rests on values that this instance lacks."""
    keys = [Key(live, restore(completed(stored, each))) for each in samples]
    return {
        answer.id
        for other in keys[1:]
        for answer in keys[0].assignment.answers
        if answer.is_changed(keys[0].values[answer.id], other.values[answer.id])
    }


def with_dependents(ids: set[str], *assignments: Assignment) -> set[str]:
    """With the answers that wait on one of them, or follow from one. Those always come later."""
    found = set(ids)
    for answer in (answer for assignment in assignments for answer in assignment.answers):
        if found.intersection((*answer.after, *answer.sources)):
            found.add(answer.id)
    return found


def _try(assignment: Assignment, stored: StoredInstance, grade: Grade) -> list[Check]:
    try:
        return grade(assignment, stored, may_hold_back=False).checks
    except (OutOfSlice, SandboxError):
        raise
    except Exception:  # The instance could not serve that revision.
        return []


def _worth(check: Check) -> float:
    return 1 if check.file else (check.sealed or check).points / check.max_points
