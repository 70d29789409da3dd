"""Correcting an id, and making one record of two."""

import json

import pytest
from sqlmodel import SQLModel

from genserver.features.roster.merges import MOVED_TABLES
from support.people import add_draft, listed, set_password, sign_in
from support.server import User
from support.term_work import from_now, mark, quiz, report, row_of, x_of


def rename(term, person, new, status=None, query="", **more):
    path = f"/people/{person.login}/rename{query}"
    return term.instructor.send("POST", path, {"id": new} | more, status)


def under(login, person):
    return User(person.url, login, person.token)


def test_work_grades_and_sign_in_stay_theirs(term):
    student = term.enrol(name="Sample Mistyped")
    x = x_of(student, "quiz")
    result = student.submit("quiz", quiz(x))
    set_password(term.instructor, student)
    right = under(f"{student.login}-right", student)
    assert "Dry run" in term.run("person", "rename", student.login, right.login, "--dry-run").stdout
    assert listed(term, right.login) is None
    assert term.json("person", "rename", student.login, right.login)["done"]
    assert listed(term, student.login) is None and row_of(term.ta, right)["total"] == 100
    assert x_of(student, "quiz") == x and student.send("GET", "/submissions") == [result]
    assert (sign_in(right).status_code, sign_in(student).status_code) == (201, 401)
    entry = term.instructor.send("GET", f"/audit?person={right.login}")[0]
    assert (entry["action"], entry["changes"]) == ("renamed", {"id": [student.login, right.login]})


def test_the_log_and_the_marks_follow_a_renamed_marker(term):
    student, ta = term.enrol(), term.enrol("ta")
    result = student.submit("report", report(x_of(student, "report")))
    mark(ta, result, adjustment=9)
    rename(term, ta, new := f"{ta.login}-right")
    assert term.ta.send("GET", f"/submissions/{result['id']}/marks/essay")["marker"] == new
    assert term.instructor.send("GET", f"/audit?person={ta.login}") == []
    assert term.instructor.send("GET", f"/audit?person={student.login}")[0]["actor"] == new


def test_an_empty_record_is_absorbed_with_what_it_was_given(term):
    student = term.enrol(name="Sample Mistyped")
    empty = term.enrol(name="MISTYPED, Sample", email="absorbed@example.edu", section="B")
    x = x_of(student, "quiz")
    student.submit("quiz", quiz(x))
    _, report_x = x_of(empty, "quiz"), x_of(empty, "report")
    set_password(term.instructor, empty)
    extension = {"student": empty.login, "extra_attempts": 2}
    term.instructor.send("POST", "/assignments/quiz/extensions", extension)
    term.run("roster", "drop", student.login)  # As the right roster did, with --drop-absent.

    assert "MISTYPED, Sample" in term.run("person", "rename", student.login, empty.login).stdout
    them = listed(term, empty.login)
    assert [them[name] for name in ("name", "email", "section", "active")] == [
        *("Sample Mistyped", "absorbed@example.edu", "B", True)
    ]
    assert empty.get("/me").status_code == 401
    again = User(term.url, empty.login, sign_in(empty).json()["token"])
    assert (x_of(again, "quiz"), x_of(again, "report")) == (x, report_x)
    assert (again.status("quiz")["score"], again.status("quiz")["attempts_left"]) == (100, 31)


@pytest.mark.parametrize("work", ["submission", "draft", "override"])
def test_a_record_with_work_needs_a_decision(term, work):
    student, other = term.enrol(), term.enrol()
    if work == "submission":
        other.submit("quiz", quiz(1))
    elif work == "draft":
        add_draft(term, other, "typed:twice", b"12")
    else:
        term.run("override", other.login, "quiz", "--score", "5", "--reason", "A sample")
    assert "--merge" in term.run("person", "rename", student.login, other.login, status=1).stderr
    assert rename(term, student, other.login, 409)["error"]["code"] == "has_work"
    assert listed(term, student.login) and other.get("/me").status_code == 200
    assert rename(term, student, other.login, merge=True)["absorbed"][f"{work}s"] == 1
    mine = f"SELECT id FROM person WHERE login = '{other.login}'"
    assert term.sql(f"SELECT count(*) FROM {work} WHERE person_id IN ({mine})") == [(1,)]


def test_a_merge_keeps_all_work_and_the_best_of_it_counts(term):
    student, other = term.enrol(section="merged-1"), term.enrol(section="merged-2")
    term.instructor.send(
        "PATCH", "/assignments/quiz/policy", {"due": from_now(hours=-1), "late_penalty": 10}
    )
    term.run("extend", "--section", "merged-2", "quiz", "--until", from_now(days=1))
    x, other_handout = x_of(student, "quiz"), other.handout("quiz")
    other_x = json.loads(other_handout["instance.json"])["x"]
    results = [student.submit("quiz", quiz(x, thrice=False)), other.submit("quiz", quiz(other_x))]
    for each, points in ((student, 5), (other, 9)):
        each.request("POST", "/assignments/quiz/practice").raise_for_status()
        results.append(each.submit("report", report(x_of(each, "report"))))
        mark(term.ta, results[-1], adjustment=points)

    preview = rename(term, student, other.login, query="?dry_run=true")
    moves = [(it["assignment"], it["before"], it["after"]) for it in preview["grades"]]
    assert moves == [("quiz", 54, 100), ("report", 75, 79)] and not preview["done"]
    assert row_of(term.ta, student)["scores"] == {"quiz": 54, "report": 75}
    assert rename(term, student, other.login, merge=True) == preview | {"done": True}
    assert row_of(term.ta, other)["scores"] == {"quiz": 100, "report": 79}
    assert [it["id"] for it in student.send("GET", "/submissions")] == [it["id"] for it in results]
    assert x_of(student, "quiz") == x
    student.request("POST", "/assignments/quiz/practice").raise_for_status()
    label = json.loads(other_handout[".gencli.json"])["instance"]
    from_the_other_folder = student.submit(
        "quiz", quiz(other_x, note="2"), data={"instance": label}
    )
    assert (from_the_other_folder["score"], from_the_other_folder["practice"]) == (100, False)

    third = term.enrol()
    third.submit("quiz", quiz(1))
    rename(term, third, other.login, merge=True)
    assert len(third.send("GET", "/submissions")) == 6


def test_a_draft_stays_on_the_form_or_is_said_to_be_set_aside(term):
    student, drafter, third = term.enrol(), term.enrol(), term.enrol()
    _, x = x_of(student, "quiz"), x_of(drafter, "quiz")
    for each in (drafter, third):
        add_draft(term, each, "typed:twice", b"12")
    assert rename(term, student, drafter.login, merge=True)["drafts_set_aside"] == []
    assert x_of(student, "quiz") == x
    said = term.run("person", "rename", drafter.login, third.login, "--merge").stderr
    assert "worked on quiz" in said and x_of(student, "quiz") == x


def test_an_absorbed_records_lms_account_comes_along_unless_they_have_one_there(term):
    student, empty = term.enrol(), term.enrol()
    for issuer, person in (("lms", empty), ("campus", empty), ("campus", student)):
        term.sql(
            "INSERT INTO identity (issuer, subject, person_id, role, name, email, number) "
            f"SELECT '{issuer}', login, id, '', '', '', '' FROM person WHERE login = '{person.login}'"
        )
    rename(term, student, empty.login)
    matched = "SELECT issuer, subject, login FROM identity JOIN person ON person.id = person_id"
    assert sorted(term.sql(matched)) == [
        ("campus", student.login, empty.login),
        ("lms", empty.login, empty.login),
    ]


def test_what_cannot_be_one_person_is_refused_whole(term):
    student, other = term.enrol(), term.enrol()
    for each, score in ((student, "5"), (other, "6")):
        term.run("override", each.login, "quiz", "--score", score, "--reason", "A sample")
    for new, words in {
        other.login: "Remove one of the two overrides",
        term.ta.login: "another role",
        student.login: "already",
        "with space": "cannot be an id",
        "": "cannot be an id",
    }.items():
        assert words in rename(term, student, new, 400, merge=True)["error"]["message"]
    assert [row_of(term.ta, each)["total"] for each in (student, other)] == [5, 6]


def test_a_merge_deals_with_every_table_that_refers_to_a_person():
    referring = {
        name
        for name, table in SQLModel.metadata.tables.items()
        if any(key.target_fullname == "person.id" for key in table.foreign_keys)
    }
    deleted = {"token", "letter", "extension", "standing"}
    assert referring == deleted | {table.__tablename__ for table in MOVED_TABLES}
