"""Starting an exam, and its clock, on a real server."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from support.exams import CODE, clock_of, settled, start
from support.term_work import from_now, quiz, x_of

POLICY = "/assignments/midterm/policy"


def minutes_of(clock):
    started, ends = (datetime.fromisoformat(clock[name]) for name in ("started_at", "ends_at"))
    return (ends - started) / timedelta(minutes=1)


def refusal(reply):
    return reply.status_code, reply.json()["error"]["code"]


def test_the_code_starts_the_clock_once(hall):
    student = hall.enrol()
    for code in (None, "", "red fox"):
        assert start(student, "midterm", code, 403)["error"]["code"] == "wrong_code"
    assert clock_of(student, "midterm")["state"] == "ready"
    with ThreadPoolExecutor(3) as tabs:
        first, *others = tabs.map(
            lambda it: start(student, "midterm", it), [" ＢＬＵＥfox", CODE, CODE]
        )
    assert others == [first, first] and minutes_of(first) == 30
    hall.clock.advance(minutes=10)
    assert start(student, "midterm") == first | {"seconds_left": 1200}
    start(student, "quiz", status=409)
    start(hall.enrol(), "quiz", status=400)


def test_the_code_cannot_be_found_by_trying(hall):
    student = hall.enrol()
    for guess in range(10):
        start(student, "midterm", guess, 403)
    start(student, "midterm", CODE, 429)
    hall.clock.advance(minutes=1)
    start(student, "midterm", CODE)


def test_the_window_bounds_the_start_and_the_end(hall):
    student, slow, absent = hall.enrol(), hall.enrol(), hall.enrol()
    hall.run("person", "accommodate", slow.login, "--time", 1.5)
    window = {"opens": from_now(minutes=5), "closes": from_now(minutes=40)}
    hall.instructor.send("PATCH", POLICY, window)
    start(student, "midterm", CODE, 409)
    hall.clock.advance(minutes=20)
    assert [minutes_of(start(it, "midterm", CODE)) for it in (student, slow)] == [20, 35]
    hall.clock.advance(minutes=21)
    start(absent, "midterm", CODE, 409)
    assert refusal(absent.get("/assignments/midterm/handout")) == (409, "not_started")
    assert [it.status("midterm")["missing"] for it in (absent, slow)] == [True, False]
    slow.submit("midterm", quiz(x_of(slow, "midterm")))


def test_a_running_sitting_follows_changes_and_an_ended_one_does_not(hall):
    early, late = hall.enrol(), hall.enrol()
    start(early, "midterm", CODE)
    hall.clock.advance(minutes=20)
    start(late, "midterm", CODE)
    hall.clock.advance(minutes=11)
    settled(hall, early, "midterm")
    later_group = {"minutes": 40, "opens": from_now(hours=3)}
    hall.instructor.send("PATCH", POLICY, later_group)
    hall.run("person", "accommodate", late.login, "--time", 2)
    assert [minutes_of(clock_of(it, "midterm")) for it in (early, late)] == [30, 80]
    late.submit("midterm", quiz(x_of(late, "midterm")))


def test_work_is_taken_until_the_very_end_and_the_last_counts(hall):
    student = hall.enrol()
    start(student, "midterm", CODE)
    x = x_of(student, "midterm")
    student.submit("midterm", quiz(x))
    hall.clock.advance(minutes=30)
    student.submit("midterm", last := quiz(x, thrice=False))
    hall.clock.advance(seconds=1)
    for files in (quiz(x), last):
        assert refusal(student.post("midterm", files)) == (409, "time_up")
    hall.instructor.send("PATCH", POLICY, {"marks_released": True})
    results = settled(hall, student, "midterm")
    assert [(it["score"], it["counts"]) for it in results] == [(30, False), (20, True)]
    assert student.status("midterm")["score"] == 20


def test_staff_try_a_hidden_exam_whole_and_see_their_marks(hall):
    hall.instructor.send("PATCH", POLICY, {"hidden": True, "closes": from_now(days=-1)})
    staff = hall.enrol("ta")
    start(hall.enrol(), "midterm", CODE, 404)
    assert minutes_of(start(staff, "midterm")) == 30
    assert staff.submit("midterm", quiz(x_of(staff, "midterm")))["score"] == 30
    assert staff.handout("quiz")


def test_a_sitting_survives_a_corrected_id_and_holds_up_a_merge(hall):
    student, twin = hall.enrol(), hall.enrol()
    started = start(student, "midterm", CODE)
    twin.submit("quiz", quiz(x_of(twin, "quiz")))
    hall.run("person", "rename", student.login, new := f"{student.login}-right")
    assert clock_of(student, "midterm") == started
    merge = ("person", "rename", new, twin.login, "--merge")
    assert "is sitting an exam" in hall.run(*merge, status=1).stderr
    student.submit("midterm", quiz(x := x_of(student, "midterm")))
    student.send("POST", "/assignments/midterm/finish")
    student.login = new
    settled(hall, student, "midterm")
    hall.run(*merge)
    assert (x_of(student, "midterm"), student.status("midterm")["state"]) == (x, "submitted")
