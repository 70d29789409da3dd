"""A zip of the folder, in a real browser."""

import pytest
from playwright.sync_api import expect

from support.pages import sign_in
from support.term_work import report, x_of
from support.zips import without_the_utf8_flag

pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_a_zip_is_drafted_graded_and_its_question_answered_while_typing_goes_on(term, open_browser):
    student = term.enrol()
    work = report(x_of(student, "report"), shade=1)
    folder = {"과제/answers (1).yaml": work["answers.yaml"], "과제/answers.yml": b"next: 7"}
    folder |= {"과제/그림.png": work["outputs/plot.png"], "과제/essay.txt": b"From a file."}
    zipped = without_the_utf8_flag(folder, "cp949")
    page = sign_in(open_browser(), student, "/assignments/report/answer")
    upload = page.get_by_label("Upload a zip")
    upload.set_input_files({"name": "과제.zip", "mimeType": "", "buffer": zipped[:-9]})
    expect(page.get_by_text("is damaged")).to_be_visible()
    upload.set_input_files({"name": "과제.zip", "mimeType": "", "buffer": zipped})
    expect(page.get_by_text("과제.zip is chosen")).to_be_visible()
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.locator("#outcome")).to_contain_text("그림.png was used")
    expect(page.get_by_label("essay")).to_have_value("From a file.")
    page.get_by_label("essay").fill("Still being written")
    page.get_by_role("button", name="answers (1).yaml").click()
    expect(page.locator("#outcome")).to_contain_text("70 / 100")
    expect(page.get_by_label("next")).to_have_value(str(x_of(student, "report") + 1))
    expect(page.get_by_label("essay")).to_have_value("Still being written")
    assert student.status("report")["attempts_used"] == 1
