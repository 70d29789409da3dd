"""Judging typed answers. No message here may hint at how near a wrong answer is."""

import dataclasses
from collections.abc import Set

import numpy as np

from gengrader.answers.key import Grid, Key, Value, is_coarse, is_near
from gengrader.answers.numbers import MAX_LENGTH, read_number
from gengrader.answers.reading import Reading, Unreadable
from gengrader.answers.sheet import Sheet
from gengrader.answers.words import read_choice
from gengrader.documents.opener import Opener
from gengrader.instance import Instance
from gengrader.mistakes import Mistake
from gengrader.outputs.tables import TableReading, table_in, where_it_is_off
from gengrader.outputs.workbooks import table_ids
from gengrader.questions import Answer, Choice, Count, Number, Table
from gengrader.result import Check, check
from gengrader.submitted import ANSWERS, Files, not_sent
from gengrader.text import Text, join

_BLANK = Text(
    "Write the answer after `{id}:` in answers.yaml, or in its field on the page.",
    "answers.yaml의 `{id}:` 뒤나 답안 작성 화면의 입력란에 답을 쓰세요.",
)
_TOO_LONG = Text(
    "This answer is longer than the limit of {limit} characters. Write the value alone.",
    "답이 길이 제한({limit}자)을 넘습니다. 값만 쓰세요.",
).format(limit=MAX_LENGTH)
_REPEATED = Text(
    "`{id}` has different answers on lines {first} and {second}. Keep one.",
    "{first}번째 줄과 {second}번째 줄의 `{id}` 답이 서로 다릅니다. 하나만 남기세요.",
)
_WAITING = Text(
    "This is checked once you have these right: {ids}.", "다음 문항을 맞혀야 채점됩니다: {ids}"
)
_WITHHELD = Text(
    "Practice does not check or explain this one, because that would give away the graded answer.",
    "이 문항은 실제 과제의 정답이 드러나므로 연습에서는 채점하거나 풀이를 보여 주지 않습니다.",
)
_WRONG = Text("That is not the answer for your data.", "본인의 데이터로 계산한 답과 다릅니다.")
_WRONG_CHOICE = Text("That is not the right choice.", "정답이 아닙니다.")
_WRONG_SET = Text(
    "At least one of these is wrong. They count only as a whole.",
    "틀린 항목이 하나 이상 있습니다. 모두 맞아야 점수를 받습니다.",
)
_CARRIED = Text(
    "This follows from your own {ids}, so it earns half. Correct that first.",
    "앞서 쓴 {ids} 값으로는 맞게 계산했으므로 절반을 받습니다. 앞의 답부터 고치세요.",
)
_MORE_DIGITS = Text("Give at least three significant digits.", "유효숫자를 세 자리 이상 쓰세요.")
_NOT_WHOLE = Text("The answer is a whole number.", "답은 정수입니다.")


def judge_answers(
    key: Key,
    sheet: Sheet,
    files: Files,
    seen: Set[str] = frozenset(),
    withheld: Set[str] = frozenset(),
    opener: Opener | None = None,
) -> list[Check]:
    """`seen` holds the mistakes already found in this submission's code.

    Nothing in the checks depends on whether an answer in `withheld` is right. Only a workbook
    needs the `opener`.
    """
    checks: dict[str, Check] = {}
    given: dict[str, Value] = {}
    origins: dict[str, Text] = {}
    for answer in key.assignment.answers:
        try:
            reading = (
                table_in(files, answer, key.grid(answer.id), opener, table_ids(key.assignment))
                if isinstance(answer, Table)
                else _read(answer, sheet)
            )
        except Unreadable as fault:
            checks[answer.id] = check(answer, "malformed", fault.reason)
            continue
        if reading is None:
            checks[answer.id] = check(answer, "missing", _lack(answer, sheet))
            continue
        given[answer.id] = reading.value
        if isinstance(reading, TableReading) and reading.source:
            origins[answer.id] = reading.source
        shown = reading.shown
        if answer.id in withheld:
            checks[answer.id] = check(answer, "pending", _WITHHELD, read_as=shown)
            continue
        awaited = [id for id in answer.after if id not in withheld]
        if waiting := [id for id in awaited if checks[id].verdict != "correct"]:
            note = _WAITING.format(ids=", ".join(waiting))
            checks[answer.id] = check(answer, "skipped", note, read_as=shown)
            continue
        sources = answer.sources if isinstance(answer, Number) else []
        wrong_sources = [id for id in sources if checks[id].verdict != "correct"]
        follows = _follows(answer, key.instance, given)
        # Rounding twice, in an earlier answer and in this one, may add up to over the tolerance.
        is_right = any(_matches(answer, reading.value, right) for right in key.accepted(answer))
        if is_right or (follows and not wrong_sources):
            checks[answer.id] = check(answer, "correct", read_as=shown)
            continue
        suspects = {*seen, *answer.exposes, *(done.mistake for done in checks.values())}
        mistake = _recognise(answer, reading.value, key, suspects)
        if follows and not any(_is_trivial(given[id], key.number(id)) for id in wrong_sources):
            note = _CARRIED.format(ids=", ".join(wrong_sources))
            checks[answer.id] = check(answer, "partial", note, mistake=mistake, read_as=shown)
        else:
            lines = (_headline(answer), _note_on_form(answer, reading, key, mistake))
            checks[answer.id] = check(answer, "wrong", *lines, mistake=mistake, read_as=shown)
    for id, origin in origins.items():  # First, since a hint is the last line.
        checks[id] = dataclasses.replace(checks[id], message=join([origin, checks[id].message]))
    return list(checks.values())


def _lack(answer: Answer, sheet: Sheet) -> Text:
    if isinstance(answer, Table):
        return not_sent(answer.file)
    return _BLANK.format(id=answer.id) if sheet.was_sent else not_sent(ANSWERS)


def _read(answer: Answer, sheet: Sheet) -> Reading | None:
    if sheet.fault:
        raise Unreadable(sheet.fault)
    entries = sheet.filled(answer.id)
    if not entries:
        return None
    first = _read_text(answer, entries[0].text)
    for entry in entries[1:]:
        if _read_text(answer, entry.text).value != first.value:
            lines = {"first": entries[0].line, "second": entry.line}
            raise Unreadable(_REPEATED.format(id=answer.id, **lines))
    return first


def _read_text(answer: Answer, text: str) -> Reading:
    if len(text) > MAX_LENGTH:
        raise Unreadable(_TOO_LONG)
    if isinstance(answer, Choice):
        return read_choice(text, answer)
    return read_number(text, whole=isinstance(answer, Count))


def _matches(answer: Answer, value: Value, target: Value) -> bool:
    if isinstance(value, Grid) and isinstance(target, Grid):
        return not value.off_from(target)
    if not (isinstance(value, float) and isinstance(target, float)):
        return value == target
    if isinstance(answer, Count) and (value.is_integer() or target.is_integer()):
        return value == target
    return is_near(value, target)


def _follows(answer: Answer, instance: Instance, given: dict[str, Value]) -> bool:
    if (
        not isinstance(answer, Number)
        or not answer.follows
        or not set(answer.sources) <= set(given)
    ):
        return False
    try:
        with np.errstate(all="ignore"):
            carried = float(answer.follows(instance, **{id: given[id] for id in answer.sources}))
    except (ArithmeticError, ValueError):
        return False
    # Any absurd earlier answer drives a share to 0 or 1, which shows no understanding.
    return carried not in (0, 1) and _matches(answer, given[answer.id], carried)


def _is_trivial(value: Value, right: float) -> bool:
    """Is this a placeholder, such as 0, 1 or -1, and not the outcome of a calculation?"""
    assert isinstance(value, float)
    return value * right <= 0 or value == 1 or (value.is_integer() and not right.is_integer())


def _recognise(answer: Answer, value: Value, key: Key, suspects: Set[str | None]) -> Mistake | None:
    matches = []
    for variant in key.assignment.variants:
        suspected = variant.mistake.id in suspects
        # A coarse answer equals some mistake's by mere chance, so it needs other evidence.
        if is_coarse(value) and not suspected:
            continue
        if not key.is_changed(answer.id, variant):
            continue
        mistaken = key.mistaken(variant)[answer.id]
        if _matches(answer, value, mistaken):
            gap = (
                abs(value - mistaken)
                if isinstance(value, float) and isinstance(mistaken, float)
                else 0
            )
            matches.append(((not suspected, gap), variant.mistake))
    return min(matches, key=lambda match: match[0])[1] if matches else None


def _headline(answer: Answer) -> Text:
    if isinstance(answer, Choice):
        return _WRONG_SET if answer.size > 1 else _WRONG_CHOICE
    return _WRONG


def _note_on_form(
    answer: Answer, reading: Reading, key: Key, mistake: Mistake | None
) -> Text | None:
    if isinstance(answer, Table):
        assert isinstance(reading, TableReading) and isinstance(reading.value, Grid)
        off = reading.value.off_from(key.grid(answer.id))
        return join([where_it_is_off(answer, off), reading.doubt])
    if isinstance(answer, Count):
        return (
            None if isinstance(reading.value, float) and reading.value.is_integer() else _NOT_WHOLE
        )
    digits = reading.significant_digits
    return _MORE_DIGITS if digits is not None and digits < 3 and not mistake else None
