"""A person's page changes only what its user changed, and only for the person whom it showed."""

import io
import json
import zipfile

import pytest

from support import loopback
from support.pages import fields_of, parsed, signed_in
from support.people import imported, link_for, listed, press
from support.term_work import quiz, row_of, x_of


@pytest.fixture
def browser(term):
    with signed_in(term.instructor) as client:
        yield client


def page_of(browser, person):
    return browser.get("/person", params={"id": person.login})


def details(term, login):
    them = listed(term, login)
    return them and [them[name] for name in ("name", "email", "section", "active")]


def test_save_on_an_old_page_undoes_nothing(term, browser):
    student = term.enrol(name="Sample", email="old@example.edu", section="A")
    old = page_of(browser, student)
    imported(term, f"id,email,section\n{student.login},new@example.edu,B")
    term.run("roster", "drop", student.login)
    assert "still dropped" in press(browser, old, "details", name="Sample Edited").text
    assert details(term, student.login) == ["Sample Edited", "new@example.edu", "B", False]
    press(browser, page_of(browser, student), "restore")
    assert listed(term, student.login)["active"]


def test_a_newer_change_is_replaced_only_once_it_has_been_seen(term, browser):
    student = term.enrol(name="Sample", section="A")
    old = page_of(browser, student)
    imported(term, f"id,section\n{student.login},B")
    clash = press(browser, old, "details", name="Sample Edited", section="C")
    assert clash.status_code == 409 and "Section: B" in clash.text
    assert details(term, student.login) == ["Sample", "", "B", True]
    again = parsed(clash).find("form", id="again")
    browser.post(clash.url, data=fields_of(again) | {"overwrite": again.button["value"]})
    assert details(term, student.login) == ["Sample Edited", "", "C", True]


def test_an_old_page_does_not_give_back_a_role(term, browser):
    colleague = term.enrol("instructor", "Sample", email="colleague@example.edu")
    old = page_of(browser, colleague)
    term.run("staff", "add", colleague.login, "--name", "Sample", "--role", "ta")
    assert listed(term, colleague.login)["email"] == "colleague@example.edu"
    press(browser, old, "details", email="")
    assert [listed(term, colleague.login)[name] for name in ("role", "email")] == ["ta", ""]
    own = page_of(browser, term.instructor)
    assert "only instructor" in press(browser, own, "details", role="ta").text


def test_a_staff_address_is_cleared_only_when_asked(term):
    ta = term.enrol("ta", email="ta@example.edu")
    same = {"id": ta.login, "name": "Sample", "role": "ta"}
    assert term.instructor.send("POST", "/staff", same)["email"] == "ta@example.edu"
    assert term.instructor.send("POST", "/staff", same | {"email": ""})["email"] == ""


@pytest.mark.parametrize("form", ["details", "rename", "link", "revoke", "drop", "export", "erase"])
def test_no_button_reaches_whoever_has_an_erased_persons_id(term, browser, form):
    student = term.enrol()
    old = page_of(browser, student)
    term.instructor.send("POST", f"/people/{student.login}/erase")
    typed = {"name": "Sample Edited", "new_id": "never-given", "confirmation": student.login}
    assert press(browser, old, form, **typed).status_code == 404
    assert listed(term, student.login) is None
    imported(term, f"id,name\n{student.login},Sample Heir")
    assert "has been erased" in press(browser, old, form, **typed).text
    assert len(term.instructor.send("GET", f"/audit?person={student.login}")) == 1


def test_every_button_follows_a_person_who_was_renamed(term, browser):
    student, heir = term.enrol(name="Sample"), term.enrol(name="Sample Heir")
    old, right = page_of(browser, student), f"{student.login}-right"
    assert right in press(browser, old, "rename", new_id=right).text
    term.run("person", "rename", heir.login, student.login)
    press(browser, old, "details", section="B")
    archive = zipfile.ZipFile(io.BytesIO(press(browser, old, "export").content))
    assert json.loads(archive.read("person.json"))[0]["login"] == right
    assert right in loopback.get(parsed(press(browser, old, "link")).pre.text).text
    press(browser, old, "revoke")
    press(browser, old, "drop")
    assert details(term, right) == ["Sample", "", "B", False]
    press(browser, old, "erase", confirmation=student.login)
    assert listed(term, right) is None and heir.get("/me").status_code == 200
    assert details(term, student.login) == ["Sample Heir", "", "", True]


def test_a_ta_is_offered_a_link_only_for_an_account_that_is_not_in_use(term):
    in_use = term.enrol()
    imported(term, "id\nnever-came")
    with signed_in(term.ta) as browser:
        assert not parsed(page_of(browser, in_use)).find("form", id="link")
        assert "/welcome/" in press(browser, browser.get("/person?id=never-came"), "link").text


def test_an_old_page_does_not_end_a_newer_link_unasked(term, browser):
    student = term.enrol()
    old, newer = page_of(browser, student), link_for(term.instructor, student)
    assert press(browser, old, "link").status_code == 409 and loopback.get(newer).is_success


def test_an_old_page_does_not_undo_a_newer_match(term, browser):
    student = term.enrol()

    def match(subject):
        term.sql(
            "INSERT INTO identity (issuer, subject, person_id, role, name, email, number) "
            f"SELECT 'sample', '{subject}', id, '', '{subject}', '', '' FROM person "
            f"WHERE login = '{student.login}'"
        )

    match("Wrong Account")
    old = page_of(browser, student)
    press(browser, old, "unmatch")
    assert not listed(term, student.login)["has_campus_account"]
    match("Right Account")
    assert "Right Account" in press(browser, old, "unmatch").text
    assert listed(term, student.login)["has_campus_account"]


def test_the_page_merges_only_what_it_has_shown(term, browser):
    student, other = term.enrol(), term.enrol(name="Sample Other")
    asked = press(browser, page_of(browser, student), "rename", new_id=other.login)
    assert "Sample Other" in asked.text and "has no work" in asked.text
    other.submit("quiz", quiz(x_of(other, "quiz")))
    asked = press(browser, asked, "merge")
    assert "submissions: 1" in asked.text and "Nothing was merged" in asked.text
    assert listed(term, student.login) and "→ 100" in asked.text
    press(browser, asked, "merge")
    assert listed(term, student.login) is None and row_of(term.ta, other)["total"] == 100


@pytest.mark.parametrize("role", ["student", "ta"])
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"id": "2026 001x"}, "cannot be an id"),
        ({"id": "2.02612E+09"}, "cannot be an id"),
        ({"email": "not an email"}, "not an e-mail address"),
        ({"email": "a@example.edu,"}, "not an e-mail address"),
    ],
)
def test_what_an_import_would_not_take_cannot_be_typed_in(term, browser, role, fault, words):
    new = {"id": "never-added", "name": "Sample", "email": "", "role": role} | fault
    assert words in press(browser, browser.get("/people"), "add", **new).text
    if role == "ta":
        flags = ("--name", "Sample", "--role", role, "--email", new["email"])
        assert words in term.run("staff", "add", new["id"], *flags, status=1).stderr
    assert listed(term, new["id"]) is None


def test_someone_with_odd_stored_details_can_still_be_changed(term, browser):
    student = term.enrol(email="not an email")
    term.sql(f"UPDATE person SET login = 'odd id' WHERE login = '{student.login}'")
    shown = browser.get("/person", params={"id": "odd id"})
    assert press(browser, shown, "details", email="still none").status_code == 400
    press(browser, shown, "details", name="Sample")
    press(browser, shown, "rename", new_id=student.login)
    assert details(term, student.login) == ["Sample", "not an email", "", True]
