"""What a student's pages say of an exam, with no script."""

import re

import pytest

from support.exams import clock_of, make_timed, settled, start
from support.pages import fields_of, parsed, send, signed_in
from support.server import eventually
from support.term_work import from_now, quiz, x_of

pytestmark = pytest.mark.not_about_sql

EXAM = "/assignments/quiz"


@pytest.fixture
def student(term):
    make_timed(term, "quiz", code="owl")
    return term.enrol()


def set_policy(term, **changes):
    term.instructor.send("PATCH", f"{EXAM}/policy", changes)


def instances_of(term, person):
    theirs = f"JOIN person ON person.id = person_id WHERE login = '{person.login}'"
    return term.sql(f"SELECT label FROM instance {theirs}")


def words_on(reply):
    page = parsed(reply).main
    for unseen in page.select("[hidden], template"):
        unseen.extract()
    return " ".join(page.get_text(" ").split())


def test_before_the_start_every_address_is_the_start_page(term, student):
    set_policy(term, opens=from_now(hours=2), closes=from_now(hours=2, minutes=10))
    with signed_in(student) as browser, signed_in(term.ta) as staff:
        for tab in ("", "/answer", "/history", "/solutions", "/finish"):
            words = words_on(browser.get(EXAM + tab))
            assert "not open yet" in words and "Your x" not in words and "twice" not in words
        assert re.search(r"time that you get: 1[01]:", words)
        term.clock.advance(minutes=90)
        assert "Room code" in words_on(staff.get(f"{EXAM}?as={student.login}"))
        words = words_on(staff.get(EXAM))
        assert "This is a trial" in words and "Room code" not in words
        eventually(lambda: instances_of(term, term.ta))
        assert instances_of(term, student) == []
        browser.get(EXAM)
        eventually(lambda: instances_of(term, student))
        term.clock.advance(hours=1)
        words = words_on(browser.get(EXAM))
        assert "you did not start it" in words and "Room code" not in words


def test_a_sitting_needs_no_script(term, student):
    with signed_in(student) as browser:
        refused = send(browser, EXAM, "start", {"code": "hawk"})
        assert refused.status_code == 403 and parsed(refused).select("#start [data-error]")
        room = send(browser, EXAM, "start", {"code": "OWL"})
        assert "Your exam ends at" in words_on(room)
        locked = browser.get("/assignments/report")
        assert (locked.status_code, locked.headers["Cache-Control"]) == (409, "no-store")
        assert browser.get(parsed(locked).select_one("main .button")["href"]).url == room.url
        assert not parsed(browser.get("/assignments")).select("a[href='/assignments/report']")
        form, leave = fields_of(parsed(room).find(id="answers")), f"{EXAM}/leave"
        asked = browser.post(leave, data=form | {"typed:twice": "12"})
        assert browser.post(leave, data=form | {"typed:twice": "13"}).status_code == 409
        browser.post(f"{EXAM}/finish", data={"sitting": "an earlier one"})
        assert clock_of(student, "quiz")["state"] == "running"
        browser.post(f"{EXAM}/finish", data=fields_of(parsed(asked).find(id="finish")))
        (result,) = settled(term, student, "quiz")
        assert result["checks"][0]["read_as"] == "12"
        assert "Your draft was handed in for you" in words_on(browser.get(room.url))


def test_until_release_right_and_wrong_work_have_the_same_pages(term, student):
    def pages_of(student, is_right):
        start(student, "quiz", "owl")
        id = student.submit("quiz", quiz(x_of(student, "quiz"), is_right, is_right))["id"]
        student.send("POST", f"{EXAM}/finish")
        settled(term, student, "quiz")
        return ["/assignments", "/grade", f"{EXAM}/answer", f"{EXAM}/history", f"/submissions/{id}"]

    def seen_by(student, paths):
        with signed_in(student) as browser:
            replies = [browser.get(path).raise_for_status() for path in paths]
        styles = [[it["class"] for it in parsed(each).select("[class]")] for each in replies]
        return " ".join(map(words_on, replies)), styles

    other = term.enrol()
    paths = pages_of(student, True)
    (right, styles), (wrong, others) = (
        seen_by(student, paths),
        seen_by(other, pages_of(other, False)),
    )
    assert (re.sub(r"\d+", "", right), styles) == (re.sub(r"\d+", "", wrong), others)
    assert not re.search("Correct|Full marks|None|best|Attempt 1|Practise|Solutions|100 /", right)
    set_policy(term, marks_released=True)
    assert "Correct" in seen_by(student, paths)[0]
