import shutil
from unittest import mock

import pytest

from genserver.core import clock
from support.exams import CODE, DOUBLING
from support.server import Course
from support.term_work import TERM_COURSE


@pytest.fixture(scope="package")
def hall_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hall")
    shutil.copytree(TERM_COURSE, folder / "course")
    (folder / "course/doubling").mkdir()
    (folder / "course/doubling/assignment.py").write_text(DOUBLING)
    with Course(folder / "data") as course:
        course.serve("--course", folder / "course")
        course.instructor = course.enrol("instructor")
        sources = ["--from", "doubling", "--from", "report:essay"]
        course.run("exam", "create", "midterm", *sources, "--minutes", 30, "--code", CODE)
        yield course


@pytest.fixture
def hall(hall_server):
    """A server with the exam `midterm`, open to all. Its clock stands still until it is moved."""
    default = {"opens": None, "closes": None, "hidden": False, "marks_released": False}
    default |= {"minutes": 30, "attempts": 0, "solutions": "never", "practice": "off"}
    hall_server.instructor.send("PATCH", "/assignments/midterm/policy", default)
    hall_server.clock.stop_at(hall_server.clock.now())
    with mock.patch.object(clock, "source", hall_server.clock.now):
        yield hall_server
