"""A slip in an id, an address or a status gives no one another person's place."""

import pytest

from genserver.features.people import passwords
from genserver.spreadsheets.roster import read_roster
from support import loopback


@pytest.mark.parametrize(
    "details", [{"email": "other@example.edu"}, {"password_hash": "a sample hash"}]
)
def test_a_rename_does_not_absorb_a_classmate_unasked(term, details):
    student = term.enrol(name="Sample One", email="one@example.edu")
    classmate = term.enrol(name="Another Sample", **details)
    refused = term.run("person", "rename", student.login, classmate.login, status=1)
    assert "Another Sample" in refused.stderr and "--merge" in refused.stderr
    assert classmate.send("GET", "/me")["name"] == "Another Sample"
    term.run("person", "rename", student.login, classmate.login, "--merge")
    assert student.send("GET", "/me")["id"] == classmate.login


@pytest.mark.parametrize("action", ["drop", "revoke"])
def test_a_ta_who_is_shut_out_keeps_no_link_to_a_student(term, action):
    ta, ids = term.enrol("ta"), [f"sample-{action}-{n}" for n in range(2)]
    term.instructor.send("POST", "/roster", content="\n".join(["id", *ids]))
    links = [
        staff.send("POST", "/invitations", {"ids": [id]})[0]["link"]
        for staff, id in zip((ta, term.ta), ids, strict=True)
    ]
    term.instructor.send("POST", f"/people/{ta.login}/{action}")
    assert [loopback.get(link).status_code for link in links] == [404, 200]


def test_a_corrected_address_warns_of_a_password_that_was_set_before(term):
    student = term.enrol(
        email="wrong@example.edu", password_hash=passwords.hash_password("a sample one")
    )
    roster = f"id,email\n{student.login},right@example.edu"
    notes = term.instructor.send("POST", "/roster", content=roster)["notes"]
    assert any("new link" in note and student.login in note for note in notes)


def test_erasure_takes_an_lms_account_that_waits_to_be_matched(term):
    student = term.enrol(email="waiting@example.edu")
    for subject, email in (("a", "Waiting@example.edu"), ("b", "unrelated@example.edu")):
        term.sql(
            "INSERT INTO identity (issuer, subject, role, name, email, number) "
            f"VALUES ('sample', '{subject}', 'student', '', '{email}', '')"
        )
    term.run("person", "erase", student.login, "--yes")
    assert term.sql("SELECT subject FROM identity") == [("b",)]


def test_a_status_is_read_as_a_whole():
    left = ["Dropped by request", "Withdrawn - pending refund", "Withdrawn in add/drop"]
    taking = [
        "Enrolled (Add/Drop)",
        "Re-enrolled after withdrawal",
        "Drop reversed",
        "휴학 후 복학",
    ]
    rows = [f"s{n},{status}," for n, status in enumerate(left + taking)] + [
        "s7,Enrolled,D",
        "s8,,W",
    ]
    roster = read_roster("\n".join(["id,Status,Student Status", *rows]).encode())
    assert [row["id"] for row in roster.rows] == ["s3", "s4", "s5", "s6", "s7"]
