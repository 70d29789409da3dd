"""The calls that a run tries, each with the way to judge what it returns.

Examples are judged as the handout's tests judge them, and a case by what its feedback showed.
"""

import ast
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from gengrader.assignments.assignment import Assignment
from gengrader.core.result import FailedCase
from gengrader.core.text import Text, join
from gengrader.functions import shown
from gengrader.functions.compare import compare
from gengrader.functions.formatting import Writer
from gengrader.functions.mismatches import INSIDE, details_of, headline_of, place_of, show_value
from gengrader.functions.results import simplified
from gengrader.functions.trials import call, draw_trials
from gengrader.handout.examples import example_tests
from gengrader.sandbox.runs.protocol import Snippet
from gengrader.sandbox.values import Value

_WRITTEN_TO = 1e-8  # As in the handout, whose numbers have eight digits.
_PASSED = Text("Passed.", "통과했습니다.")
_FORM_ONLY = Text(
    "The result has the right form. Many results are right, so its value is checked when you submit.",
    "결과의 형태가 맞습니다. 정답이 여럿이어서 값은 제출할 때 확인합니다.",
)
_AGREES = Text(
    "It now gives what the feedback showed as expected. Submit to check the rest. If you have "
    "changed nothing, look for a list or variable that keeps its value between calls.",
    "이제 피드백에 나온 정답과 같습니다. 나머지는 제출해서 확인하세요. 코드를 고치지 않았다면, 이전 "
    "호출의 값이 남아 있는 리스트나 변수가 있는지 확인하세요.",
)
_DIFFERS = Text(
    "It still differs from what the feedback showed as expected.",
    "아직 피드백에 나온 정답과 다릅니다.",
)
_UNTOLD = Text(
    "The call ran without an error. Submit to learn whether its result is right.",
    "오류 없이 실행되었습니다. 결과가 맞는지는 제출해서 확인하세요.",
)
# In place of the handout's loader. A test then returns all that it gave to `check`.
_PRELUDE = """
_checked = []
def load(*args, **options): return solution
def check_result(language, got, expected, within): _checked.append([got, expected, float(within)])
__file__ = "test_examples.py"
"""


class Judgement(NamedTuple):
    passed: bool | None
    message: Text
    got: str | None = None


@dataclass(frozen=True)
class Attempt:
    name: str
    code: str  # As the student sees it.
    snippet: Snippet
    judge: Callable[[Value], Judgement]
    expected: str | None = None


def examples_of(assignment: Assignment, language: str) -> list[Attempt]:
    attempts = []
    for trial in draw_trials(assignment, 0):
        function = trial.function
        for case in trial.examples:
            writer, expected = Writer(), call(function.reference, case)
            called = writer.call(function.id, case, trial.use)
            within = function.allowance(case) or (0 if function.has_one_result else math.inf)
            margin = f" ± {within:.2g}" if 0 < within < math.inf else ""
            attempts.append(
                Attempt(
                    function.id,
                    "\n".join([*writer.setup, called]),
                    Snippet(function.id, "\n".join(writer.setup), called),
                    functools.partial(_judge_example, expected, within),
                    show_value(simplified(expected)) + margin,
                )
            )
    folders = [assignment.folder, *(part.assignment.folder for part in assignment.parts)]
    if assignment.functions and any((it / "examples.py.j2").exists() for it in folders):
        attempts += _written_by_hand(
            example_tests(assignment, language), {a.name for a in attempts}
        )
    return attempts


def _written_by_hand(tests: str, generated: set[str]) -> list[Attempt]:
    body = [it for it in ast.parse(tests).body if getattr(it, "module", "") != "load_solution"]
    setup = _PRELUDE + ast.unparse(ast.Module(body, []))
    return [
        Attempt(
            node.name.removeprefix("test_"),
            ast.unparse(ast.Module(node.body, [])),
            Snippet("", setup, f"({node.name}(), _checked)[1]"),
            _judge_checks,
        )
        for node in body
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test_")
        if node.name.removeprefix("test_") not in generated
    ]


def _judge_example(expected: Any, within: float, got: Value) -> Judgement:
    mismatch = compare(expected, got, None, max(within, _WRITTEN_TO))
    if mismatch is None or (mismatch.kind == "value" and within == math.inf):
        return Judgement(True, _PASSED if within < math.inf else _FORM_ONLY, show_value(got))
    place = INSIDE.format(place=place_of(mismatch)) if mismatch.path else None
    # The whole values stand beside the message, so it repeats only those of a part.
    details = details_of(mismatch) if place else None
    return Judgement(
        False, join([headline_of(mismatch), details and place, details]), show_value(got)
    )


def _judge_checks(checked: Value) -> Judgement:
    for each in checked if isinstance(checked, list) else []:
        match each:
            case [got, expected, float(within)]:
                if not (judgement := _judge_example(expected, within, got)).passed:
                    return judgement
    return Judgement(True, _PASSED)


def again(case: FailedCase) -> Attempt:
    return Attempt(
        case.function,
        f"{case.setup}\n{case.call}".strip(),
        Snippet(case.function, case.setup, case.call),
        functools.partial(_judge_case, case.expected),
        shown.expected_text(case.expected) if case.expected else None,
    )


def _judge_case(expected: dict[str, Any] | None, got: Value) -> Judgement:
    if expected is None:
        return Judgement(None, _UNTOLD, show_value(got))
    try:
        part = shown.part_at(got, expected["path"])
    except LookupError:
        return Judgement(False, _DIFFERS, show_value(got))
    passed = shown.agrees(expected, part)
    message = {True: _AGREES, False: _DIFFERS, None: _UNTOLD}[passed]
    steps = "".join(f"[{step}]" for step in expected["path"])
    place = INSIDE.format(place=f"result{steps}") if steps else None
    has_shape = "shape" in expected and hasattr(part, "shape")
    described = f"shape {part.shape}: " if has_shape else ""
    return Judgement(passed, join([message, place]), described + show_value(part))
