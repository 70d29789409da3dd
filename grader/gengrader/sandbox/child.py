"""Inside the sandbox: load the student's code, call it, and report what it returned.

Student code shares this interpreter and can forge any of it. That gains nothing, because the
expected values are not here.
"""

import dataclasses
import json
import os
import pickle
import select
import signal
from os import _exit as end_process
from types import FrameType
from typing import Any, NoReturn

import numpy as np

from gengrader.questions import Case, copied
from gengrader.sandbox import surroundings, values
from gengrader.sandbox.protocol import JOB_PIPE, REPLY_PIPE, Calls, Failure, Job
from gengrader.script.failures import Places
from gengrader.script.loading import Script
from gengrader.script.program import MAIN, read_program

_SAMPLE = """
"A little of what most solutions do."
import math
from typing import Any
import numpy as np

def g(x: float, m: int = 1) -> float:
    return math.ceil(min(1.0, 2 * m * math.exp(-(x**2))) / math.sqrt(math.log(2 / x)))

def f(rows: Any, x: float):
    count = 0
    for row in rows:
        if x - min(row) < 1:
            count += 1
    shares = {"low": np.mean(rows.min(axis=1) > x), "all": [g(x) for _ in range(len(rows))]}
    return count / len(rows), float(shares["low"]), (rows[:, 0] * x) ** 2

print(f(np.zeros((2, 2)), 0.1))
"""


def serve(*, science: bool) -> None:
    screen = surroundings.Screen()
    places = Places()

    def report_where_it_was_stopped(signal_number: int, frame: FrameType | None) -> None:
        _fail(places.of_frame("timeout", frame))

    surroundings.set_up(screen, None if science else _ask_for_science)
    signal.signal(signal.SIGTERM, report_where_it_was_stopped)
    if not select.select([JOB_PIPE], [], [], 0)[0]:  # In a rush, the job is there already.
        rehearse()
    _send(ready=True)
    job: Job = _receive()
    surroundings.seed_randomness(job.seed)
    surroundings.offer_handout(job.handout)
    names = [calls.name for calls in job.calls]
    try:
        program = read_program(job.main, job.sources, names, places)
    except Exception as error:
        _fail(places.of_error(error))
    _send(parsed=True)
    all_cases: list[list[Case]] = _receive()
    os.close(JOB_PIPE)
    script = Script(program, places, max(calls.seconds for calls in job.calls))
    script.run(names)
    _send(skipped=dataclasses.asdict(script.skipped[0]) if script.skipped else None)
    for name, cases in zip(names, all_cases, strict=True):
        _call(script, name, cases, screen)


def _receive() -> Any:
    with open(JOB_PIPE, "rb", closefd=False) as pipe:
        return pickle.load(pipe)


def rehearse() -> None:
    """Touch the code and memory that a job will need, before anyone is waiting for it.

    A child's first touch of each page is a fault, and those cost more than the job's own work.
    """
    program = read_program("solution.py", {"solution.py": _SAMPLE}, ["f"], Places())
    sliced, namespace = program.modules[MAIN], {"__name__": MAIN}
    assert not isinstance(sliced, Exception)
    for statement in sliced.statements:
        exec(statement.code, namespace)
    job = Job("", {}, {}, [Calls("f", [(np.ones((3, 2)), 0.5)], 1)], 0)
    (case,) = pickle.loads(pickle.dumps(job)).calls[0].cases
    surroundings.seed_randomness(0)  # The job's own seed replaces it.
    json.dumps(values.encode(eval("f(*case)", namespace | {"case": map(copied, case)})))


def _call(script: Script, name: str, cases: list[Case], screen: surroundings.Screen) -> None:
    function = script.function(name)
    if isinstance(function, Failure):
        _send(failure=dataclasses.asdict(function))
        return
    for case in cases:
        screen.was_written = False
        try:
            value = values.encode(function(*map(copied, case)))
        except BaseException as error:
            _send(failure=dataclasses.asdict(script.explain(error)))
            return
        _send(value=value, printed=screen.was_written)


def _ask_for_science() -> NoReturn:
    _send(needs_science=True)
    end_process(0)


def _fail(failure: Failure) -> NoReturn:
    _send(failure=dataclasses.asdict(failure))
    end_process(0)


def _send(**fields: Any) -> None:
    line = memoryview(json.dumps(fields).encode() + b"\n")
    while line:
        line = line[os.write(REPLY_PIPE, line) :]
