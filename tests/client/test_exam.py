"""Sitting an exam with the real client."""

import json
import os
import pty
import sys

import pytest

from support.exams import clock_of, make_timed
from support.laptop import Laptop
from support.server import run
from support.term_work import from_now

pytestmark = pytest.mark.not_about_sql


@pytest.fixture
def laptop(term, tmp_path):
    make_timed(term, "quiz", code="blue owl")
    signed_in = Laptop(tmp_path, term.enrol())
    signed_in.environment |= {"GENCLI_URL": term.url, "GENCLI_TOKEN": signed_in.student.token}
    return signed_in


def typing(laptop, answer, *arguments, **options):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    try:
        return laptop.gencli(*arguments, input=None, stdin=terminal, **options)
    finally:
        os.close(keyboard), os.close(terminal)


def test_a_sitting_from_the_code_to_the_marks(term, laptop):
    student, folder = laptop.student, laptop.home / "quiz"
    assert "gencli start quiz" in laptop.gencli("get", "quiz", status=1).stderr
    assert "--code WORD" in laptop.gencli("start", "quiz", status=1).stderr
    assert "not the room code" in laptop.gencli("start", "quiz", "--code", "x", status=1).stderr
    said = typing(laptop, "Blue Owl", "start", "Quiz").stderr
    assert "You get 30 min" in said and "only what you submit counts" in said
    x = json.loads((folder / "instance.json").read_text())["x"]
    (folder / "answers.yaml").write_text(f"twice: {2 * x}\nthrice: many")
    ends_at = clock_of(student, "quiz")["ends_at"]
    assert json.loads(laptop.gencli("start", "quiz", "--json").stdout)["ends_at"] == ends_at
    sent = laptop.gencli("submit", folder)
    assert f"received  read as {2 * x}" in sent.stdout and "unreadable" in sent.stdout
    assert "last submission counts" in sent.stdout and "Time left: 29 min" in sent.stderr
    assert not any(word in sent.stdout for word in ("✓", "✗", "Score", "/ 60", "None"))
    shown = laptop.gencli("status", variables={"GENCLI_LANG": "ko"})
    assert "시험, 30분" in shown.stdout and "남은 시간: 29분" in shown.stderr
    assert "add --yes" in laptop.gencli("finish", status=1).stderr
    assert "You last submitted at" in typing(laptop, "n", "finish", status=1).stderr
    assert "Marks come later" in typing(laptop, "y", "finish").stdout
    (folder / "answers.yaml").write_text("twice: 1")
    assert "was not accepted" in laptop.gencli("submit", folder, status=1).stderr
    assert "received" in laptop.gencli("history").stdout
    term.instructor.send("PATCH", "/assignments/quiz/policy", {"marks_released": True})
    assert "60 / 100" in laptop.gencli("history").stdout


def test_a_closing_window_a_retake_and_a_notebook(term, laptop):
    term.instructor.send("PATCH", "/assignments/quiz/policy", {"closes": from_now(minutes=10)})
    assert "in place of 30 min" in laptop.gencli("start", "quiz", "--code", "blueowl").stderr
    term.sql("UPDATE sitting SET is_current = false")
    laptop.gencli("start", "quiz", "--code", "blueowl", cwd=laptop.home / "quiz")
    (laptop.home / "quiz-2" / "answers.yaml").write_text("twice: 7")
    cell = [sys.executable, "-c", "import gencli; gencli.submit('quiz-2')"]
    sent = run(cell, cwd=laptop.home, env=laptop.environment, input="")
    assert "read as 7" in sent.stdout and "Time left" in sent.stderr
