"""A deadline holds to the microsecond, on a server whose clock stands on either side of it."""

import contextlib
from datetime import datetime, timedelta

import pytest
from sqlmodel import select

from genserver.core.errors import AppError
from genserver.db.connect import connect
from genserver.db.models import Instance, Person
from genserver.features.submissions.store import store_submission
from support.term_work import quiz, x_of

INSTANT = timedelta(microseconds=1)
POLICY = {"opens": "2031-03-01T09:00Z", "due": "2031-03-02T23:59Z", "closes": "2031-03-04T23:59Z"}
POLICY |= {"late_penalty": 10}

# The last instant of a phase, and the late days of work that arrives then and an instant later.
each_boundary = pytest.mark.parametrize(
    ("grace", "last", "before", "after"),
    [
        (0, "2031-03-02T23:59:59.999999Z", 0, 1),
        (0, "2031-03-03T23:59:59.999999Z", 1, 2),
        (0, "2031-03-04T23:59:59.999999Z", 2, "closed"),
        (5, "2031-03-03T00:04:59.999999Z", 0, 1),
        (5, "2031-03-05T00:04:59.999999Z", 2, "closed"),
    ],
)


def set_policy(term, **change):
    term.instructor.send("PATCH", "/assignments/quiz/policy", POLICY | change)


def phase_of(late_days):
    return {0: "open", "closed": "closed"}.get(late_days, "late")


def test_an_assignment_opens_at_its_first_instant(term):
    student = term.enrol()
    set_policy(term)
    term.clock.stop_at(datetime.fromisoformat(POLICY["opens"]) - INSTANT)
    assert student.status("quiz")["phase"] == "upcoming"
    assert student.get("/assignments/quiz/handout").status_code == 409
    term.clock.advance(microseconds=1)
    assert student.status("quiz")["phase"] == "open"
    assert student.get("/assignments/quiz/handout").status_code == 200


@each_boundary
def test_a_phase_lasts_to_its_last_instant(term, grace, last, before, after):
    student = term.enrol()
    set_policy(term, grace_minutes=grace)
    term.clock.stop_at(datetime.fromisoformat(last))
    assert student.status("quiz")["phase"] == phase_of(before)
    result = student.submit("quiz", quiz(x_of(student, "quiz")))
    assert (result["late_days"], result["grade"]) == (before, 100 - 10 * before)
    term.clock.advance(microseconds=1)
    assert student.status("quiz")["phase"] == phase_of(after)


@each_boundary
def test_work_is_judged_by_the_instant_of_its_arrival(term, grace, last, before, after):
    """Not by HTTP: the server dates an upload back by as long as it waited in the socket."""
    student = term.enrol()
    set_policy(term, grace_minutes=grace)
    term.clock.stop_at(datetime.fromisoformat(last))
    x = x_of(student, "quiz")
    with contextlib.closing(connect(term.settings)) as database:
        with database.reading() as session:
            theirs = select(Person, Instance).join(Instance).where(Person.login == student.login)
            person, instance = session.exec(theirs).one()

        def late_days():
            at = term.clock.now()
            try:
                id, _ = store_submission(database, person, instance, quiz(x, note=at), at)
            except AppError as error:
                assert error.code == "not_open"
                return "closed"
            return student.send("GET", f"/submissions/{id}")["late_days"]

        assert late_days() == before
        term.clock.advance(microseconds=1)
        assert late_days() == after
