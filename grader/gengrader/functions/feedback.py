"""Telling a student what went wrong with a function: the input, what was expected, what came."""

import sysconfig
from collections.abc import Sequence

from gengrader.core.limits import MAX_CODE_BYTES, MAX_NOTEBOOK_BYTES
from gengrader.core.result import Verdict
from gengrader.core.text import Text, join, quoted
from gengrader.functions.compare import Mismatch
from gengrader.functions.formatting import show_call
from gengrader.functions.graded import GradedFunction
from gengrader.functions.mismatches import details_of, headline_of, placed
from gengrader.functions.trials import Trial
from gengrader.functions.version_hints import on_versions
from gengrader.sandbox.cases import Case
from gengrader.sandbox.packages import LIBRARIES
from gengrader.sandbox.protocol import MAX_PRINTED, MEMORY_MB, Failure, FailureKind, FunctionRun

Lines = list[Text | str | None]

_INPUT = Text("input:    {call}", "입력:   {call}")
_WHERE = Text("where:", "여기서:")
_PRINTED = Text(
    "The function prints its result but returns nothing. Use `return` in place of `print`.",
    "함수가 결과를 출력만 하고 반환하지 않습니다. `print` 대신 `return`을 쓰세요.",
)
_MAX_PRINTED_LINES = 20
_OUTPUT = Text("On this input, your code printed:", "이 입력에서 코드가 출력한 내용:")
_LAST_OUTPUT = Text(
    "On this input, your code's output ended with:", "이 입력에서 코드가 출력한 내용의 끝부분:"
)
_CARRIED = Text(
    "This {what} is right, but it calls your {names}, which is not. It earns half until you "
    "fix that.",
    "이 {what} 자체는 맞지만, 여기서 호출하는 {names} 함수가 틀렸습니다. 그 함수를 고치기 전까지는 "
    "점수의 절반을 받습니다.",
)
_CARET = Text(
    "In Python a power is `**`, not `^`.", "파이썬에서 거듭제곱은 `^`가 아니라 `**`입니다."
)
_NEAR_NAME = Text(
    "Your file has `{name}`: check the spelling.",
    "파일에 `{name}`이라는 이름이 있습니다. 철자를 확인하세요.",
)
_PLACE = Text("{file}, line {line}: {code}", "{file} {line}번째 줄: {code}")
_CELL = Text("{file}, cell {cell}", "{file} {cell}번째 셀")
_SKIPPED = Text(
    "This top-level statement failed and was skipped, which may be the cause:",
    "다음 최상위 문장이 실패해 건너뛰었습니다. 이것이 원인일 수 있습니다.",
)

_FAILURES: dict[FailureKind, tuple[Verdict, Text]] = {
    "syntax": (
        "malformed",
        Text(
            "Python {python} cannot read the code. Fix the syntax error and submit again.",
            "파이썬 {python}에서 코드를 읽지 못합니다. 문법 오류를 고친 뒤 다시 제출하세요.",
        ),
    ),
    "notebook": (
        "malformed",
        Text(
            "solution.ipynb is not a readable notebook. Save it again from Jupyter or Colab.",
            "solution.ipynb를 노트북으로 읽을 수 없습니다. Jupyter나 Colab에서 다시 저장하세요.",
        ),
    ),
    "too_big": (
        "malformed",
        Text(
            "The code is too long or too deeply nested. The limits are {code_kb} kB of code in "
            "a file, {notebook_mb} MB for a notebook with its outputs, and Python's own on nesting.",
            "코드가 너무 길거나 중첩이 너무 깊습니다. 코드는 파일당 {code_kb} kB, 노트북은 출력을 "
            "포함해 {notebook_mb} MB까지이고, 중첩 깊이는 파이썬의 제한을 따릅니다.",
        ),
    ),
    "undefined": (
        "missing",
        Text(
            "Define `{signature}` at the top level of your solution.",
            "풀이 파일의 최상위에 `{signature}` {what}를 정의하세요.",
        ),
    ),
    "unwritten": (
        "missing",
        Text(
            "Not written yet: replace `raise NotImplementedError` with your code.",
            "아직 작성하지 않았습니다. `raise NotImplementedError`를 지우고 코드를 쓰세요.",
        ),
    ),
    "exception": (
        "crashed",
        Text(
            "The code raised an error. Run it on this input to see it yourself.",
            "코드에서 오류가 났습니다. 아래 입력으로 직접 실행해 확인하세요.",
        ),
    ),
    "exit": (
        "crashed",
        Text(
            "The code ends the program. Use `return` in place of `exit`.",
            "코드가 프로그램을 종료합니다. `exit` 대신 `return`을 쓰세요.",
        ),
    ),
    "input": (
        "crashed",
        Text(
            "The code waits for typed input, and no one is there. Use the function's arguments.",
            "코드가 키보드 입력을 기다리지만 채점 중에는 입력할 수 없습니다. 함수의 인자를 쓰세요.",
        ),
    ),
    "died": (
        "crashed",
        Text(
            "Python stopped abruptly or sent no usable result. Look for endless recursion or "
            "low-level calls.",
            "파이썬이 비정상 종료했거나 올바른 결과를 보내지 않았습니다. 무한 재귀나 저수준 호출이 "
            "있는지 확인하세요.",
        ),
    ),
    "package": (
        "forbidden",
        Text(
            "That module is not available. You can use {packages}, the standard library, and "
            "your own .py files beside the solution.",
            "쓸 수 없는 모듈입니다. {packages}, 표준 라이브러리, 그리고 풀이 파일과 같은 폴더에 있는 "
            "본인의 .py 파일을 쓸 수 있습니다.",
        ),
    ),
    "ruled_out": (
        "forbidden",
        Text(
            "This question asks you to write it yourself, without {without}.",
            "이 문항은 직접 구현해야 합니다. 쓸 수 없는 것: {without}",
        ),
    ),
    "denied": (
        "forbidden",
        Text(
            "Graded code can open only your data, the files that you sent and those that it writes. "
            "It cannot use the network, other programs or many threads.",
            "채점 중에는 본인의 데이터, 제출한 파일, 코드가 직접 쓴 파일만 열 수 있습니다. 네트워크, "
            "다른 프로그램, 많은 수의 스레드는 쓸 수 없습니다.",
        ),
    ),
    "memory": (
        "memory",
        Text(
            "The code needs more than {memory_mb} MB. Look for a huge array or a list that keeps "
            "growing.",
            "메모리 제한({memory_mb} MB)을 넘었습니다. 아주 큰 배열이나 계속 커지는 리스트가 있는지 "
            "확인하세요.",
        ),
    ),
    "timeout": (
        "timeout",
        Text(
            "Still running at the limit of {seconds:g} s. Look for a loop that never ends.",
            "시간 제한({seconds:g}초) 안에 끝나지 않았습니다. 끝나지 않는 반복문이 있는지 확인하세요.",
        ),
    ),
    "asleep": (
        "timeout",
        Text(
            "The code kept waiting without computing. Remove any `sleep` or waiting.",
            "코드가 계산하지 않고 기다리기만 합니다. `sleep` 같은 대기 코드를 지우세요.",
        ),
    ),
}


def on_mismatch(trial: Trial, case: Case, mismatch: Mismatch, printed: str) -> Lines:
    function = trial.function
    headline, values = placed(
        _PRINTED if mismatch.kind == "nothing" and printed else headline_of(mismatch),
        function.where(mismatch),
        details_of(mismatch, function.show_expected(case, mismatch.expected)),
    )
    return [headline, _input(trial, case), values, *_on_printed(printed)]


def _input(trial: Trial, case: Case) -> Text:
    setup, call = show_call(trial, case)
    lines = [f"    {line}" for line in setup]
    return join([_INPUT.format(call=call), _WHERE if lines else None, *lines])


def on_carried(function: GradedFunction, causes: list[str]) -> Text:
    return _CARRIED.format(what=function.noun, names=_listed(causes))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _on_printed(printed: str) -> Lines:
    # As a terminal shows it: what follows a carriage return replaces its line.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in printed.rstrip().split("\n")]
    is_cut = len(lines) > _MAX_PRINTED_LINES or len(printed) >= MAX_PRINTED
    shown = [f"| {quoted(line.expandtabs(4), 200)}" for line in lines[-_MAX_PRINTED_LINES:]]
    return [_LAST_OUTPUT if is_cut else _OUTPUT, *shown] if printed.strip() else []


def on_failure(
    trial: Trial, case: Case, run: FunctionRun, added: Sequence[str]
) -> tuple[Verdict, Lines]:
    function, failure = trial.function, run.failure
    assert failure is not None
    verdict, advice = _FAILURES[failure.kind]
    headline = advice.format(
        signature=function.signature,
        what=function.noun,
        seconds=function.seconds,
        python=sysconfig.get_python_version(),
        packages=", ".join([*(name for name, _ in LIBRARIES.values()), *added]),
        without=_listed(function.without),
        memory_mb=MEMORY_MB,
        code_kb=MAX_CODE_BYTES // 1000,
        notebook_mb=MAX_NOTEBOOK_BYTES // 1_000_000,
    )
    if failure.kind == "unwritten":
        # A class has several stubs.
        return verdict, [headline, _where_and_what(failure)[0] if trial.use else None]
    if failure.kind == "undefined":
        near = _NEAR_NAME.format(name=quoted(failure.code, 80)) if failure.code else None
        return verdict, [headline, near, *on_skipped(run)]
    caret = _CARET if "^" in failure.code and failure.error.startswith("TypeError") else None
    call = _input(trial, case) if shows_input(failure) else None
    lines = [
        headline,
        call,
        *_where_and_what(failure),
        *function.on_step(failure),
        caret,
        on_versions(failure),
    ]
    return verdict, [*lines, *_on_printed(failure.printed), *on_skipped(run)]


def shows_input(failure: Failure) -> bool:
    return not is_unread(failure) and not failure.at_top_level


def is_unread(failure: Failure) -> bool:
    return _FAILURES[failure.kind][0] in ("missing", "malformed")


def _where_and_what(failure: Failure) -> Lines:
    file = quoted(failure.file, 80)
    named = _CELL.format(file=file, cell=failure.cell) if failure.cell else file
    place = _PLACE.format(file=named, line=failure.line, code=quoted(failure.code.strip(), 160))
    error = "" if failure.kind == "ruled_out" else failure.error
    return [place if failure.line else None, quoted(error, 300)]


def on_skipped(run: FunctionRun) -> Lines:
    skipped = run.skipped
    if skipped is None or (run.failure and run.failure.at_top_level):
        return []
    return [_SKIPPED, *_where_and_what(skipped)]
