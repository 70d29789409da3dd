"""The grade tables, and what staff learn from them."""

import base64
import csv
import io

import pytest
from python_calamine import CalamineWorkbook

from support.term_work import mark, quiz, report, x_of


@pytest.fixture(scope="module")
def cohort(term_server):
    """One student for each state that a grade can be in."""
    term = term_server
    people = {
        name: term.enrol(name=name) for name in ("idle", "zero", "waiting", "excused", "done")
    }
    for name, student in people.items():
        if name != "idle":
            x, is_right = x_of(student, "report"), name != "zero"
            student.report = student.submit("report", report(x, right=is_right))
    mark(term.ta, people["zero"].report, adjustment=0)
    mark(term.ta, people["done"].report, adjustment=14)
    term.run("override", people["excused"].login, "report", "--excuse", "--reason", "Sample")
    x = x_of(people["done"], "quiz")
    for work in (quiz(x, twice=False), quiz(x, thrice=False), quiz(x)):
        people["done"].submit("quiz", work)
    x = x_of(people["zero"], "quiz")
    for note in range(4):
        people["zero"].submit("quiz", quiz(x, twice=False, note=note))
    x_of(people["waiting"], "quiz")
    return people


def by_name(data):
    return {row["name"]: row for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig")))}


def test_not_submitted_zero_awaiting_and_excused_stay_distinct(term_server, cohort):
    rows = by_name(term_server.ta.get("/grades/export").content)
    assert {name: (row["report"], row["awaiting_marking"]) for name, row in rows.items()} == {
        "idle": ("", ""),
        "zero": ("0", ""),
        "waiting": ("70", "report"),
        "excused": ("EX", ""),
        "done": ("84", ""),
    }
    workbook = io.BytesIO(term_server.ta.get("/grades/export?format=xlsx").content)
    sheet = CalamineWorkbook.from_filelike(workbook).get_sheet_by_index(0).to_python()
    assert {row[1]: row[4] for row in sheet[1:]} == dict(
        zip(cohort, ["", 0, 70, "EX", 84], strict=True)
    )
    lines = [line.split() for line in term_server.run("grades").stdout.splitlines()[2:7]]
    assert {line[1]: line[3] for line in lines} == dict(
        zip(cohort, ["-", "0", "70*", "EX", "84"], strict=True)
    )


def test_by_question(term_server, cohort, tmp_path):
    term_server.run("grades", "--by", "question", "--output", tmp_path / "questions.csv")
    rows = by_name((tmp_path / "questions.csv").read_bytes())
    assert [rows[name]["report/essay"] for name in cohort] == [
        "",
        "0",
        "awaiting marking",
        "EX",
        "14",
    ]
    assert (rows["zero"]["quiz/twice"], rows["zero"]["quiz/thrice"]) == ("0", "40")


def test_an_outcome_is_unassessed_until_attempted_and_marked(term_server, cohort):
    def states(outcome):
        rows = {row["name"]: row for row in term_server.json("grades", "--by", "outcome")}
        return [rows[name]["outcomes"][outcome]["state"] for name in cohort]

    assert states("8") == ["unassessed", "not_met", "unassessed", "unassessed", "met"]
    term_server.run("course", "--outcome-percent", "71")
    assert states("8")[-1] == "not_met"


def test_grades_go_into_the_lms_export_as_students_see_them(term_server, cohort):
    lines = [f'"Sample, {name}",{n},{s.login},x{n},A' for n, (name, s) in enumerate(cohort.items())]
    export = "\n".join(
        ["Student,ID,SIS User ID,SIS Login ID,Section", *lines[1:], '"Sample, Guest",9,guest,x9,A']
    )
    filled = term_server.ta.send("POST", "/grades/lms", content=export)
    rows = list(
        csv.reader(io.StringIO(base64.b64decode(filled["content_base64"]).decode("utf-8-sig")))
    )
    grades = {row[2]: row[-1] for row in rows}
    assert [grades[cohort[name].login] for name in ("zero", "waiting", "excused", "done")] == [
        "0",
        "70",
        "EX",
        "70",  # Its 14 points of marks are not released.
    ]
    assert (filled["absent"], len(filled["unmatched"])) == ([cohort["idle"].login], 1)
    assert "may still rise: 1" in filled["notes"][-1]


def test_insight_names_the_mistakes_and_who_needs_help(term_server, cohort):
    found = term_server.ta.send("GET", "/assignments/quiz/insight")
    twice, thrice = found["questions"]
    assert (twice["share_right"], twice["median_attempts"], thrice["share_right"]) == (0.5, 2, 1)
    assert twice["mistakes"] == [{"id": "squared", "hint": "Twice is not squared.", "students": 2}]
    assert [(each["name"], each["questions"]) for each in found["stuck"]] == [("zero", ["twice"])]
    idle = {each["name"]: each["has_handout"] for each in found["not_started"]}
    assert idle == {"idle": False, "waiting": True, "excused": False}
    assert (found["scores"], sum(found["submissions_by_day"].values())) == ([40, 100], 7)
    assert "squared (2)" in term_server.run("insight", "quiz").stdout
