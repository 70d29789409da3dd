"""When a sitting ends, which submission counts, and what its owner may know. All of it is pure."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genserver.db.models import Policy
from genserver.features.exams.devices import second_device
from genserver.features.grades.compute import (
    GradedSubmission,
    GradeInputs,
    GradeOverride,
    compute_grade,
)
from genserver.features.grades.exam_clock import exam_clock
from genserver.features.policy.effective import (
    GrantedExtension,
    SittingTimes,
    effective_policy,
    in_exam,
)

pytestmark = pytest.mark.not_about_sql

# With a microsecond, a time is exact. Without, a deadline lasts to the end of its minute.
OPENS = datetime(2027, 3, 2, 1, microsecond=1, tzinfo=UTC)


def at(minutes):
    return None if minutes is None else OPENS + timedelta(minutes=minutes)


def terms(
    start=None, *, window=60, factor=1000, until=None, retake=None, waited=0, added=0, **policy
):
    policy = {"minutes": 50, "opens": OPENS, "closes": at(window)} | policy
    granted = [GrantedExtension(at(until), 0)]
    effective = effective_policy(Policy(assignment="a", **policy), ZoneInfo("UTC"), granted)
    times = SittingTimes(at(retake), at(start), 60 * waited, 60 * added)
    return in_exam(effective, factor, times)


@pytest.mark.parametrize(
    ("sitting", "end"),
    [
        (terms(5), 55),
        (terms(30), 60),
        (terms(30, window=None), 80),
        (terms(30, window=None, due=at(40)), 40),
        (terms(30, grace_minutes=2), 62),
        (terms(30, added=10), 70),
        (terms(30, waited=1), 61),
        (terms(30, until=70), 70),
        (terms(5, factor=1500), 80),
        (terms(30, factor=1500), 85),
        (terms(0, window=20, factor=1500), 30),
        (terms(500, retake=1440), 550),
        (terms(30, window=10), 30),
    ],
)
def test_a_sitting_ends(sitting, end):
    assert sitting.ends_at == at(end)
    assert sitting.is_sitting(at(end)) and not sitting.is_sitting(at(end + 0.001))


@given(st.integers(0, 120), st.integers(1, 120), st.integers(1000, 4000))
def test_a_time_factor_multiplies_the_time_of_whoever_could_have_had_it_all(start, window, factor):
    start = min(start, max(window - 50, 0))
    usual, stretched = (terms(start, window=window, factor=it).ends_at for it in (1000, factor))
    assert stretched - at(start) == (usual - at(start)) * factor / 1000


def test_the_clock_shows_what_starting_now_would_give():
    shown = [exam_clock(terms(), at(minutes)) for minutes in (-30, 5, 45, 61)]
    assert [(it.state, it.seconds_left / 60) for it in shown] == [
        ("upcoming", 50),
        ("ready", 50),
        ("ready", 15),
        ("missed", 0),
    ]


WORK = st.lists(st.tuples(st.integers(5, 55), st.integers(0, 100_000)), min_size=1, max_size=6)


def inputs_of(work, effective):
    sent = [GradedSubmission(n, at(t), "graded", score, {}) for n, (t, score) in enumerate(work, 1)]
    return GradeInputs(effective, sent)


@given(WORK)
def test_the_last_to_arrive_counts_and_is_never_late(work):
    grade = compute_grade(inputs_of(work, terms(5, due=at(1), late_penalty=50_000)))
    _, last = max(reversed(work), key=lambda each: each[0])
    assert (grade.score, grade.late_days) == (last, 0)


@given(WORK, st.booleans(), st.sampled_from([None, GradeOverride(7)]))
def test_a_student_sees_the_same_whatever_they_earned(work, is_released, override):
    """Before the release; and after it, while they still sit."""
    effective, moment = terms(5, marks_released=is_released), at(55 if is_released else 999)
    seen = [
        replace(inputs_of(each, effective), override=None if is_released else override)
        for each in (work, [(t, 0) for t, _ in work])
    ]
    assert seen[0].as_released(moment) == seen[1].as_released(moment)
    assert compute_grade(seen[0].as_released(moment))[:3] == ("submitted", len(work), None)


def test_a_retake_leaves_the_released_grade_until_it_is_over():
    inputs = inputs_of([(10, 40_000), (510, 30_000)], terms(500, retake=1440, marks_released=True))
    assert [compute_grade(inputs.as_released(at(it))).score for it in (520, 551)] == [
        40_000,
        30_000,
    ]


@pytest.mark.parametrize(
    ("devices", "reason"),
    [
        (["browser a here", "client b here"], None),
        (["browser a here", "browser b here"], "sign_in"),
        (["client a here", "browser b here", "client c here"], "sign_in"),
        (["browser a here", "client b there"], "address"),
        (["client a here", "client a there"], "address"),
    ],
)
def test_a_second_device(devices, reason):
    names = ("kind", "sign_in", "place", "at")
    seen = [dict(zip(names, [*it.split(), OPENS.isoformat()], strict=True)) for it in devices]
    assert second_device(seen) == (reason and (OPENS, reason))
