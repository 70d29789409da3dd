"""The handout's example tests, made from the questions so that they cannot drift."""

import ast
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from gengrader.assignments.assignment import Assignment
from gengrader.core.errors import AssignmentError
from gengrader.core.tables import is_pandas
from gengrader.core.text import as_text
from gengrader.functions.formatting import Writer
from gengrader.functions.results import simplified
from gengrader.functions.trials import Trial, call, draw_trials
from gengrader.handout.borrowed_code import written_tests
from gengrader.handout.bundle import bundled
from gengrader.handout.templating import environment
from gengrader.sandbox.cases import Case
from gengrader.sandbox.values import Members


def example_tests(assignment: Assignment, language: str) -> str:
    trials = [trial for trial in draw_trials(assignment, 0) if trial.examples]
    template = environment(assignment.folder, language).select_template(
        ["examples.py.j2", "test_examples.py.j2"]
    )
    return template.render(
        tests={trial.function.id: _test_of(trial) for trial in trials},
        given=list(assignment.shipped),
        title=as_text(assignment.title),
        written=written_tests(assignment, language),
    )


def loader(assignment: Assignment, language: str) -> str:
    hooks = ("in_scratch", "pytest_terminal_summary", "pytest_unconfigure")
    code = bundled("gengrader.handout.offline.loader", "load", "check_result", *hooks)
    template = environment(assignment.folder, language).get_template("load_solution.py.j2")
    return template.render(code=code)


def _test_of(trial: Trial) -> list[str]:
    lines: list[str] = []
    last_setup = None
    for case in trial.examples:
        setup, checks = _example(trial, case)
        lines += checks if setup == last_setup else setup + checks
        last_setup = setup
    try:
        ast.parse("\n".join(lines))
    except SyntaxError as error:
        line = (error.text or "").strip()
        raise AssignmentError(f"an example cannot be written as Python: {line}") from None
    return lines


def _example(trial: Trial, case: Case) -> tuple[list[str], list[str]]:
    function, writer = trial.function, Writer()
    called = writer.call(f"solution.{function.id}", case, trial.use)
    expected = writer.write(_shortened(call(function.reference, case)))
    # Where many results are right, only their form can be checked.
    within = function.allowance(case) or (0 if function.has_one_result else math.inf)
    margin = f", within={writer.write(float(within))}" if within else ""
    return writer.setup, [f"got = {called}", f"check(got, {expected}{margin})"]


def _shortened(value: Any) -> Any:
    """With eight digits, and lists for arrays."""
    if is_pandas(value, "DataFrame", "Series"):
        return value.map(lambda cell: _shortened(cell) if isinstance(cell, float) else cell)
    if isinstance(value, Mapping):
        return {key: _shortened(each) for key, each in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return _shortened(value.tolist())
    if isinstance(value, list | tuple):
        return (tuple if isinstance(value, tuple) else list)(map(_shortened, value))
    if isinstance(value, float):
        return float(f"{round(value, 12) + 0.0:.8g}")
    plain = simplified(value)
    return value if plain is value or isinstance(plain, Members) else _shortened(plain)
