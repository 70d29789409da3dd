"""The grading processes share one copy of the large libraries."""

import contextlib

import psutil
import pytest

from support.server import eventually, is_gone
from support.work import HOEFFDING, RIDGE, RIDGE_FOLDER

pytestmark = [pytest.mark.slow, pytest.mark.sqlite_only]

USES = (
    "import pandas, simpleeval\ndef shrink(r): return pandas.Series(simpleeval.safe_add(1, -r / 2))"
)


def holders(course):
    """The processes that loaded the libraries themselves, and were not forked from one that had."""
    found = []
    for child in psutil.Process(course.process.pid).children():
        with contextlib.suppress(psutil.Error):
            found += [child] if "import share" in " ".join(child.cmdline()) else []
    return found


def test_they_load_once_before_anyone_asks_and_again_if_lost(course):
    course.environment["GENSERVER_PRELOAD"] = "true"
    course.serve("--course", RIDGE_FOLDER.parent)
    (first,) = eventually(lambda: holders(course))
    student = course.enrol()
    for number in range(4):
        work = {"solution.py": f"{RIDGE}{USES}\n# {number}".encode()}
        assert student.submit("ridge", work)["score"] == 100
    assert holders(course) == [first]
    elsewhere = {"solution.py": b"def tail_bound(*case): import pandas, simpleeval"}
    assert student.submit(HOEFFDING, elsewhere)["checks"][0]["verdict"] == "forbidden"

    for process in [*first.children(), first]:
        process.kill()
    assert student.submit("ridge", {"solution.py": (RIDGE + USES).encode()})["score"] == 100
    (second,) = holders(course)
    family = [second, *second.children(recursive=True)]
    course.process.kill()
    eventually(lambda: all(map(is_gone, family)))
