"""Many submissions, after which the server must be no larger than it was early on."""

import itertools
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psutil

from drills.checks import require
from drills.ledger import Ledger, audit, settle
from drills.load import under_load
from drills.stage import Stage, serving
from drills.work import Work, usual_work, work_with
from gengrader.verify.samples import honest_solutions
from genserver.features.catalog import course_folders, read_course

_REAL = "hoeffding-bound"
_REAL_ONE_IN = 19
# SQLite keeps up to 2 MB of pages for each of five pooled connections, as the file grows.
_ALLOWED_GROWTH_MB = 10
# An idle pooled connection has two, and a keep-alive socket one.
_ALLOWED_MORE_DESCRIPTORS = 12


class Size(NamedTuple):
    megabytes: float
    descriptors: int
    processes: int


def drill(folder: Path, short: bool) -> str:
    stretch, stretches = (60, 2) if short else (5000, 10)
    ledger, sizes, make = Ledger(), [], _mixed_work()
    started = time.monotonic()
    with serving(folder, 40 if short else 1000) as (stage, students):
        for number in range(1, stretches + 1):
            with under_load(stage, ledger, students, make, pause=0) as load:
                load.wait_for(number * stretch - len(ledger.acknowledged), seconds=3600)
            settle(stage)
            sizes.append(_size(stage))
            print(f"  after {len(ledger.acknowledged)}: {sizes[-1]}", flush=True)
        audit(stage, ledger.acknowledged)
    first, last = sizes[0], sizes[-1]
    require(last.megabytes <= first.megabytes + _ALLOWED_GROWTH_MB, "memory grew")
    require(last.descriptors <= first.descriptors + _ALLOWED_MORE_DESCRIPTORS, "descriptors grew")
    require(last.processes <= first.processes, "processes grew")
    return (
        f"{len(ledger.acknowledged)} submissions in {time.monotonic() - started:.0f} s; "
        f"after the first {stretch}, {first}; at the end, {last}"
    )


def _mixed_work() -> Callable[[str], Work]:
    """Some of it is the right code, without the typed answers, for a real assignment."""
    real = read_course(course_folders(None)).assignments[_REAL]
    source = next(path for path in honest_solutions(real) if path.stem == "closed_form").read_text()
    score = round(sum(function.points for function in real.functions))
    numbers = itertools.count()

    def make(student: str) -> Work:
        is_real = next(numbers) % _REAL_ONE_IN == 0
        return work_with(student, _REAL, source, score) if is_real else usual_work(student)

    return make


def _size(stage: Stage) -> Size:
    """Of all the server's processes, once two looks agree: used children are cleared away late."""
    before, size = None, _look(stage)
    while size is None or before is None or before[1:] != size[1:]:
        time.sleep(0.5)
        before, size = size, _look(stage)
    return size


def _look(stage: Stage) -> Size | None:
    processes = [stage.web_process, *stage.web_process.children(recursive=True)]
    try:
        # Private pages only: a share of the libraries would vary with what else the machine runs.
        memory = sum(process.memory_full_info().uss for process in processes)
        return Size(round(memory / 1e6, 1), sum(p.num_fds() for p in processes), len(processes))
    except psutil.NoSuchProcess:
        return None
