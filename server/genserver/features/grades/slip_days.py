"""Sharing a student's slip days out among their assignments. It is pure, and nothing of it is kept
but with the grades that it gives."""

import itertools
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from genserver.features.grades.compute import GradeInputs, SlipDays, compute_grade


def share_out(budget: int, term: Iterable[GradeInputs], at: datetime) -> None:
    """Gives each assignment what those with an earlier deadline have left."""
    ordered = sorted(term, key=_place)
    known = [inputs.as_released(at) for inputs in ordered]
    for inputs, own, released in zip(
        ordered, _in_turn(budget, ordered), _in_turn(budget, known), strict=True
    ):
        inputs.slip_days, inputs.released_slip_days = own, released


def _place(inputs: GradeInputs) -> tuple[datetime | None, str]:
    """By the student's own deadline, which an extension moves."""
    return inputs.effective_policy.due, inputs.effective_policy.policy.assignment


def _in_turn(budget: int, ordered: list[GradeInputs]) -> list[SlipDays]:
    left = [budget]
    for inputs in ordered:
        left.append(
            left[-1] - compute_grade(replace(inputs, slip_days=SlipDays(left[-1]))).slip_days
        )
    return [SlipDays(before, after - left[-1]) for before, after in itertools.pairwise(left)]


def days_left(inputs: GradeInputs) -> int | None:
    """Of their whole budget. None if slip days do not apply to this assignment."""
    if inputs.slip_days is None:
        return None
    available, spent_later = inputs.slip_days
    return available - compute_grade(inputs).slip_days - spent_later
