"""Every grade reaches the LMS, and the newest is the one that stays."""

import itertools
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import partial

import pytest

from support.exams import start
from support.lms import sample_lms
from support.pages import parsed, signed_in
from support.server import eventually
from support.term_work import TERM_COURSE, from_now, mark, quiz, report, x_of

pytestmark = pytest.mark.slow


@pytest.fixture
def launched(term, lms):
    student = term.enrol()
    user = lms.add(number=student.login)
    for assignment in ("quiz", "report"):
        lms.add_column(assignment, resourceId=assignment)
        lms.launch(user, assignment)
    return student, user


def arrives(lms, user, assignment, grade):
    eventually(lambda: (assignment, user) in lms.scores and lms.grade(user, assignment) == grade)


def test_each_way_of_changing_a_grade_sends_it(term, lms, launched):
    (student, user), staff = launched, term.instructor
    x = x_of(student, "quiz")
    student.submit("quiz", quiz(x, thrice=False))
    arrives(lms, user, "quiz", 60)
    best = student.submit("quiz", quiz(x))
    arrives(lms, user, "quiz", 100)
    staff.send("PATCH", "/assignments/quiz/policy", {"due": from_now(hours=-1), "late_penalty": 10})
    arrives(lms, user, "quiz", 90)
    override = f"/assignments/quiz/overrides/{student.login}"
    staff.send("PUT", override, {"score": 87.5, "reason": "Sample"})
    arrives(lms, user, "quiz", 87.5)
    # Canvas has heard of two submissions, and when the one that counts was made.
    assert lms.attempts["quiz", user] == 2
    told = datetime.fromisoformat(lms.scores["quiz", user]["submission"]["submittedAt"])
    assert abs(told - datetime.fromisoformat(best["received_at"])).total_seconds() < 1
    staff.send("PUT", override, {"excused": True, "reason": "Sample"})
    arrives(lms, user, "quiz", None)
    assert lms.requests.count(("POST", "/token")) == 2  # One for each scope.


def test_a_zero_follows_the_clock_and_is_taken_back(term, lms, launched):
    (student, user), send = launched, term.instructor.send
    # The LMS keeps the real time, and refuses what comes from the future.
    term.clock.stop_at(term.clock.now() - timedelta(seconds=20))
    send("PATCH", "/assignments/quiz/policy", {"closes": from_now(seconds=5)})
    term.clock.advance(seconds=10)
    arrives(lms, user, "quiz", 0)
    more_time = {"student": student.login, "until": from_now(seconds=5)}
    send("POST", "/assignments/quiz/extensions", more_time)
    arrives(lms, user, "quiz", None)
    term.clock.advance(seconds=10)
    arrives(lms, user, "quiz", 0)
    with signed_in(term.instructor) as staff:
        staff.post(f"{lms.path}/zeros")
        arrives(lms, user, "quiz", None)
    assert ("report", user) not in lms.scores


def test_the_instructor_is_told_whom_to_excuse_there_until_it_is_done(term, lms, launched):
    student, _ = launched

    def override(**change):
        path = f"/assignments/quiz/overrides/{student.login}"
        term.instructor.send("PUT", path, change | {"reason": "Sample"})

    def is_told():
        return any("Excusals" in each for each in term.ta.send("GET", "/problems"))

    with signed_in(term.instructor) as staff:
        for change, words in (
            ({"excused": True}, "Excuse"),
            ({"score": 5}, "Take the excusal back"),
        ):
            assert not is_told()
            override(**change)
            (row,) = parsed(staff.get("/lms")).select("#excusals label")
            assert is_told() and all(it in row.text for it in (student.login, "Quiz", words))
            done = {row.input["name"]: row.input["value"]}
            assert not parsed(staff.post("/lms/excusals", data=done)).select("#excusals")
    arrives(lms, launched[1], "quiz", 5)


def test_a_regrade_sends_it_too(course, tmp_path):
    own = shutil.copytree(TERM_COURSE, tmp_path / "own", ignore=shutil.ignore_patterns("*.pyc"))
    course.serve("--course", own)
    student = course.enrol()
    with sample_lms(course.url, course.enrol("instructor")) as lms:
        user = lms.add(number=student.login)
        lms.add_column("quiz", resourceId="quiz")
        lms.launch(user, "quiz")
        student.submit("quiz", quiz(x_of(student, "quiz")))
        arrives(lms, user, "quiz", 100)
        source = own / "quiz" / "assignment.py"
        source.write_text(source.read_text().replace("FACTOR = 3", "FACTOR = 40"))
        course.run("regrade", "quiz", "--yes")
        arrives(lms, user, "quiz", 60)


def test_the_lms_learns_no_more_than_the_student_sees(term, lms, launched):
    (student, user), staff = launched, term.instructor
    mark(staff, student.submit("report", report(x_of(student, "report"))), adjustment=15)
    staff.send("PATCH", "/assignments/quiz/policy", {"hidden": True})
    staff.send("PUT", f"/assignments/quiz/overrides/{student.login}", {"score": 5, "reason": "S"})
    staff.send(
        "PATCH", "/assignments/report/policy", {"due": from_now(hours=-1), "late_penalty": 50}
    )
    arrives(lms, user, "report", 35)
    assert {score["scoreGiven"] for _, score in lms.posted} <= {70, 35}
    staff.send("PATCH", "/assignments/report/policy", {"marks_released": True, "due": None})
    arrives(lms, user, "report", 85)


def test_staff_see_why_a_grade_has_not_arrived(term, lms, launched):
    student, user = launched
    lms.unpublished, lms.allowed_attempts = {"quiz"}, 0
    student.submit("quiz", quiz(x_of(student, "quiz")))
    student.submit("report", report(x_of(student, "report")))
    arrives(lms, user, "report", 70)  # Although the LMS's own attempts are used up.
    for failures in (1, 2):  # Staff are told at the third, and each is followed by a pause.
        eventually(partial(term.sql, f"SELECT 1 FROM delivery WHERE failures >= {failures}"))
        term.clock.advance(seconds=failures)
    eventually(lambda: any("LMS" in each for each in term.ta.send("GET", "/problems")))
    with signed_in(term.ta) as staff:
        (row,) = parsed(staff.get("/lms")).select("#owed tbody tr")
        assert student.login in row.text and "422" in row.text and "unpublished" in row.text
        lms.unpublished = set()
        staff.post("/lms/retry")
        arrives(lms, user, "quiz", 100)
        eventually(lambda: not parsed(staff.get("/lms")).select("#owed tbody tr"))


def test_a_request_that_was_held_up_does_not_replace_a_newer_grade(term, lms, launched):
    (student, user), held = launched, []

    def hold_the_first(method, path, respond):
        if path.endswith("/scores") and not held:
            held.append(respond)
            return 504, {}
        return respond()

    lms.meddle, x = hold_the_first, x_of(student, "quiz")
    student.submit("quiz", quiz(x, thrice=False))
    eventually(lambda: held)
    student.submit("quiz", quiz(x))
    arrives(lms, user, "quiz", 100)
    assert held[0]()[0] == 409 and lms.grade(user, "quiz") == 100


@pytest.mark.not_about_sql
def test_an_lms_that_hangs_delays_no_verdict_and_is_given_up_on(term, lms, launched):
    (student, user), is_back = launched, threading.Event()
    lms.meddle = lambda method, path, respond: (is_back.wait(120), respond())[1]
    x, asked = x_of(student, "quiz"), len(lms.requests)
    try:
        student.submit("quiz", quiz(x, thrice=False))
        eventually(lambda: len(lms.requests) > asked)
        assert student.submit("quiz", quiz(x))["score"] == 100
        with signed_in(term.ta) as staff:
            eventually(lambda: "did not answer within 15 seconds" in staff.get("/lms").text)
    finally:
        is_back.set()
    arrives(lms, user, "quiz", 100)


def test_a_wrong_match_is_taken_back(term, lms, launched):
    student, user = launched
    student.submit("quiz", quiz(x_of(student, "quiz")))
    arrives(lms, user, "quiz", 100)
    with signed_in(term.instructor) as staff:
        staff.post("/person/unmatch", data={"id": student.login})
    arrives(lms, user, "quiz", None)


@pytest.mark.not_about_sql
def test_300_grades_arrive_through_failures_and_a_restart(course):
    course.serve("--course", TERM_COURSE)
    instructor, counted = course.enrol("instructor"), itertools.count(1)

    def fail_every_third(method, path, respond):
        number = next(counted)
        if number % 6 == 0:
            respond()  # It is carried out, and the reply is lost.
        return respond() if number % 3 else (503, {})

    def grade(number, score):
        path = f"/assignments/quiz/overrides/{number:03}"
        instructor.send("PUT", path, {"score": score, "reason": "Sample"})

    with sample_lms(course.url, instructor) as lms, ThreadPoolExecutor(4) as threads:
        users = [lms.add(number=f"{number:03}") for number in range(300)]
        lms.synchronize(instructor).raise_for_status()
        final = [number / 4 for number in range(300)]
        list(threads.map(grade, range(300), [100 if n % 2 else final[n] for n in range(300)]))
        lms.add_column("quiz", resourceId="quiz")  # No one ever opens its link.
        lms.meddle = fail_every_third
        with signed_in(instructor) as staff:
            staff.post("/lms/retry")
        eventually(lambda: len(lms.scores) > 60)
        course.process.kill()
        course.process.wait()
        assert len(lms.scores) < 300
        course.serve("--course", TERM_COURSE)
        list(threads.map(grade, range(1, 300, 2), final[1::2]))
        with signed_in(instructor) as staff:

            def is_settled():
                staff.post("/lms/retry")  # Those that failed often would wait for minutes.
                return not parsed(staff.get("/lms")).select("#owed tbody tr")

            eventually(is_settled, 120)
        assert [lms.grade(user, "quiz") for user in users] == final


def test_an_exam_sends_nothing_until_its_marks_are_released(course):
    course.serve("--course", TERM_COURSE)
    course.run("exam", "create", "final", "--from", "quiz", "--minutes", 30)
    course.run("policy", "final", "--visible")
    staff, students = course.enrol("instructor"), [course.enrol() for _ in range(3)]
    present, overridden, _ = students
    with sample_lms(course.url, staff) as lms:
        users = [lms.add(number=each.login) for each in students]
        for id in ("quiz", "final"):
            lms.add_column(id, resourceId=id)
        for user in users:
            lms.launch(user, "final")
        start(present, "final")
        present.submit("final", quiz(x_of(present, "final"), thrice=False))
        override = {"score": 50, "reason": "Sample"}
        staff.send("PUT", f"/assignments/final/overrides/{overridden.login}", override)
        course.run("policy", "final", "--closes", from_now())
        # Grades go out together, so the exam's would have left with this one.
        present.submit("quiz", quiz(x_of(present, "quiz")))
        arrives(lms, users[0], "quiz", 100)
        assert list(lms.scores) == [("quiz", users[0])]
        course.run("policy", "final", "--release-marks")
        for user, grade in zip(users, (60, 50, 0), strict=True):
            arrives(lms, user, "final", grade)
