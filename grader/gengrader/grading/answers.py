"""Judging answers in order: each kind reads and judges its own, and this names the mistake."""

import dataclasses
import functools
from collections.abc import Set
from typing import Any

from gengrader.assignments.key import Key
from gengrader.core.files import Files
from gengrader.core.mistakes import Mistake
from gengrader.core.result import Check, make_check
from gengrader.core.text import Text, join
from gengrader.kinds.base.answer import Answer, AnswerSources, Context
from gengrader.parsing.reading import Unreadable
from gengrader.parsing.sheet import Sheet
from gengrader.sandbox.documents.opener import Opener

_WAITING = Text(
    "This is checked once you have these right: {ids}.", "다음 문항을 맞혀야 채점됩니다: {ids}"
)
_WITHHELD = Text(
    "Practice does not check or explain this one, because that would give away the graded answer.",
    "이 문항은 실제 과제의 정답이 드러나므로 연습에서는 채점하거나 풀이를 보여 주지 않습니다.",
)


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
    submission = AnswerSources(key.assignment.questions, sheet, files, opener)
    checks: dict[str, Check] = {}
    given: dict[str, Any] = {}

    def find_mistake(answer: Answer[Any]) -> Mistake | None:
        suspects = {*seen, *answer.exposes, *(done.mistake for done in checks.values())}
        return _recognise(answer, given[answer.id], key, suspects)

    for answer in key.assignment.answers:
        try:
            reading = answer.read(submission, key.values[answer.id])
        except Unreadable as fault:
            checks[answer.id] = make_check(answer, "malformed", fault.reason)
            continue
        if reading is None:
            checks[answer.id] = make_check(answer, "missing", answer.why_missing(submission))
            continue
        given[answer.id] = reading.value
        awaited = [id for id in answer.after if id not in withheld]
        if answer.id in withheld:
            judged = make_check(answer, "pending", _WITHHELD, read_as=answer.show(reading.value))
        elif waiting := [id for id in awaited if checks[id].verdict != "correct"]:
            note = _WAITING.format(ids=", ".join(waiting))
            judged = make_check(answer, "skipped", note, read_as=answer.show(reading.value))
        else:
            find = functools.partial(find_mistake, answer)
            context = Context(key.instance, key.values, key.accepted(answer), given, checks, find)
            judged = answer.judge(reading, context)
        if reading.source:  # First, since a hint is the last line.
            judged = dataclasses.replace(judged, message=join([reading.source, judged.message]))
        checks[answer.id] = judged
    return list(checks.values())


def _recognise(
    answer: Answer[Any], value: Any, key: Key, suspects: Set[str | None]
) -> Mistake | None:
    matches = []
    for variant in key.assignment.variants:
        suspected = variant.mistake.id in suspects
        # A coarse answer equals some mistake's by mere chance, so it needs other evidence.
        if (answer.is_coarse(value) and not suspected) or not key.is_changed(answer, variant):
            continue
        mistaken = key.mistaken(variant)[answer.id]
        if answer.matches(value, mistaken):
            matches.append(((not suspected, answer.distance(value, mistaken)), variant.mistake))
    return min(matches, key=lambda match: match[0])[1] if matches else None
