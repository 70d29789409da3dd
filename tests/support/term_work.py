"""The small sample course in `term/`, and work for it."""

import io
import json
from datetime import timedelta
from pathlib import Path

from PIL import Image

from genserver.core.clock import now

TERM_COURSE = Path(__file__).with_name("term")


def from_now(**delta):
    return (now() + timedelta(**delta)).isoformat()


def x_of(student, assignment):
    return json.loads(student.handout(assignment)["instance.json"])["x"]


def quiz(x, twice=True, thrice=True, note=""):
    """A wrong `twice` is the known mistake."""
    lines = f"twice: {2 * x if twice else x * x}\nthrice: {3 * x if thrice else 4 * x}\n# {note}"
    return {"answers.yaml": lines.encode()}


def report(x, essay="A sample essay.", shade=None, right=True):
    files = {
        "answers.yaml": b"next: %d" % (x + 1 if right else x),
        "outputs/essay.md": essay.encode(),
    }
    if shade is not None:
        picture = io.BytesIO()
        Image.new("L", (40, 30), shade).save(picture, "png")
        files["outputs/plot.png"] = picture.getvalue()
    return files


def row_of(staff, student, table="/grades"):
    return next(row for row in staff.send("GET", table) if row["id"] == student.login)


def mark(staff, submission, question="essay", status=None, **fields):
    return staff.send("PUT", f"/submissions/{submission['id']}/marks/{question}", fields, status)
