"""An LMS's file gets the grades that students see, and only if it is this course's."""

import base64
import csv
import io

import pytest

from support.exports import CANVAS, MOODLE
from support.pages import signed_in
from support.term_work import mark, report, x_of

EXPORTS = {
    "Canvas": "Student,ID,SIS User ID,SIS Login ID,Section\nSample,1,{},x,A",
    "Moodle": "First name,Last name,ID number,Email address\nSample,One,{},",
    "Blackboard": "Last Name,First Name,Username,Student ID,Availability\nOne,Sample,x,{},Yes",
    "Brightspace": "OrgDefinedId,Username,End-of-Line Indicator\n#{},#x,#",
}


@pytest.mark.parametrize("system", EXPORTS)
def test_marks_reach_the_file_only_once_they_are_released(term, system):
    student = term.enrol()

    def entered():
        filled = term.ta.send("POST", "/grades/lms", content=EXPORTS[system].format(student.login))
        text = base64.b64decode(filled["content_base64"]).decode("utf-8-sig")
        header, *_, row = csv.reader(io.StringIO(text))
        (grade,) = (cell for name, cell in zip(header, row, strict=True) if "(sample)" in name)
        assert float(grade) == student.status("report")["score"]
        notes = " ".join(filled["notes"])
        return grade, "may still rise" in notes, "not released" in notes

    work = student.submit("report", report(x_of(student, "report")))
    assert entered() == ("70", True, False)
    mark(term.ta, work, adjustment=14)
    assert entered() == ("70", False, True)
    term.instructor.send("PATCH", "/assignments/report/policy", {"marks_released": True})
    assert entered() == ("84", False, False)


@pytest.mark.parametrize(
    ("command", "route", "page"),
    [("grades", "/grades/lms", "/exports"), ("invite", "/invitations/lms", "/invitations/lms")],
)
def test_another_courses_export_is_refused_at_every_door(term, tmp_path, command, route, page):
    term.enrol()
    for export in (CANVAS, MOODLE):
        (file := tmp_path / "export.csv").write_text(export)
        with signed_in(term.ta) as staff:
            shown = staff.post(page, files={"export": ("export.csv", export)})
        said = term.run(command, "--lms", file, "--output", tmp_path / "filled.csv", status=1)
        replied = term.ta.send("POST", route, content=export, status=400)["error"]["message"]
        assert all("may be another course" in it for it in (shown.text, said.stderr, replied))
        assert shown.status_code == 400 and not (tmp_path / "filled.csv").exists()
