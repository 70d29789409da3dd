"""What a grade is and why, and what another submission could still earn, in words."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from gengrader.core.text import Text, join
from genserver.core.points import as_points
from genserver.core.timezones import format_local_time
from genserver.features.grades.compute import ComputedGrade, GradeInputs
from genserver.features.grades.slip_days import days_left

_MAX_STAGES = 16

_EXCUSED = Text(
    "Excused: this assignment has no grade, whatever is submitted.",
    "면제된 과제여서 제출과 관계없이 성적을 매기지 않습니다.",
)
_OVERRIDDEN = Text(
    "The grade is {grade} / {full}. Staff set it, so no submission changes it.",
    "성적은 {grade} / {full}점입니다. 담당자가 지정한 점수여서 제출해도 바뀌지 않습니다.",
)
_THIS_COUNTS = Text(
    "The grade is {grade} / {full}: this is the best submission so far.",
    "성적은 {grade} / {full}점입니다. 지금까지 가장 높은 이 제출이 반영되었습니다.",
)
_ANOTHER_COUNTS = Text(
    "The grade is {grade} / {full}, from attempt {attempt}: the best submission counts.",
    "성적은 {grade} / {full}점입니다. 점수가 가장 높은 {attempt}회차 제출이 반영되었습니다.",
)
_THIS_IS_LAST = Text(
    "The grade is {grade} / {full}: in an exam the last submission counts, and this is it.",
    "성적은 {grade} / {full}점입니다. 시험에서는 마지막 제출이 반영되며, 이 제출이 마지막입니다.",
)
_ANOTHER_IS_LAST = Text(
    "The grade is {grade} / {full}, from attempt {attempt}: in an exam the last submission counts.",
    "성적은 {grade} / {full}점입니다. 시험에서는 마지막 제출({attempt}회차)이 반영됩니다.",
)
WITHHELD = Text(
    "Your last submission counts. Until the marks are released, you see only whether each answer "
    "could be read.",
    "마지막 제출이 반영됩니다. 채점 결과가 공개되기 전에는 답을 읽을 수 있는지만 알려 줍니다.",
)
_MARKED_COUNTS = Text(
    "The grade is {grade} / {full}, from a submission that staff marked by hand.",
    "성적은 {grade} / {full}점입니다. 담당자가 직접 채점한 제출이 반영되었습니다.",
)
_ON_TIME = Text(
    "Until {time} this is on time, and can earn {most} points.",
    "{time}까지 제출하면 최대 {most}점을 받을 수 있습니다.",
)
_ANY_TIME = Text("This can earn {most} points.", "최대 {most}점을 받을 수 있습니다.")
_LATE = Text(
    "The due time has passed. Sent now, this is {lateness}, and can earn at most {most} of {full} "
    "points.",
    "마감이 지났습니다. 지금 제출하면 {lateness}으로, {full}점 중 최대 {most}점을 받을 수 있습니다.",
)
_SLIPS = Text(
    "If it raises your grade, it uses {more} of your {left} slip days.",
    "이 제출로 성적이 오르면 남은 지각 면제일 {left}일 중 {more}일을 씁니다.",
)
_SLIPS_ENOUGH = Text(
    "It needs no more slip days than this assignment has already.",
    "이 과제에 이미 쓴 지각 면제일 외에 더 쓰지 않습니다.",
)
_NO_SLIPS = Text("You have no slip days left.", "남은 지각 면제일이 없습니다.")
_TAKES_SLIPS = Text(
    "Slip days go to the earliest deadline first. If this raises your grade here, it takes {count} "
    "from assignments that are due later, and your grade for those may fall.",
    "지각 면제일은 마감이 이른 과제부터 씁니다. 이 제출로 성적이 오르면 마감이 더 늦은 과제에 쓴 "
    "면제일 {count}일을 가져오므로 그 과제의 성적이 내려갈 수 있습니다.",
)
_NO_HARM = Text("It cannot lower your grade.", "이미 받은 성적이 내려가지는 않습니다.")
_NO_GAIN = Text(
    "It cannot raise or lower your grade of {grade}.", "지금 성적({grade}점)은 바뀌지 않습니다."
)
_CLOSED = Text("This assignment is closed.", "접수가 끝난 과제입니다.")
_OVER = Text("This exam is over.", "시험이 끝났습니다.")
_NO_ATTEMPTS = Text("You have no attempt left.", "제출 횟수를 모두 사용했습니다.")
_PRACTISE = Text("You can still practise.", "연습은 계속할 수 있습니다.")


class Prospect(NamedTuple):
    """What a submission could earn, during one stretch of time."""

    words: Text
    is_warning: bool
    until: datetime | None


def explain_grade(
    grade: ComputedGrade, full: int, attempt: int | None, *, is_this: bool, is_exam: bool = False
) -> Text | None:
    """`attempt` is the one that counts, and `is_this` whether it is the one being shown."""
    if grade.state == "excused":
        return _EXCUSED
    if grade.score is None:
        return None
    this, other = (_THIS_IS_LAST, _ANOTHER_IS_LAST) if is_exam else (_THIS_COUNTS, _ANOTHER_COUNTS)
    words = this if is_this else other if attempt else _MARKED_COUNTS
    words = _OVERRIDDEN if grade.state == "overridden" else words
    return words.format(grade=as_points(grade.score), full=as_points(full), attempt=attempt)


def prospects(
    inputs: GradeInputs, grade: ComputedGrade, full: int, at: datetime
) -> Iterator[Prospect]:
    """From that moment on, so that a page which stays open can follow the clock."""
    effective = inputs.effective_policy
    for _ in range(_MAX_STAGES):
        practise = _PRACTISE if effective.may_practise(at) else None
        if effective.is_closed(at):
            closed = _OVER if effective.policy.is_exam else _CLOSED
            yield Prospect(join([closed, practise], " "), True, None)
            return
        if effective.attempts is not None and grade.attempts_used >= effective.attempts:
            yield Prospect(join([_NO_ATTEMPTS, practise], " "), True, None)
            return
        if effective.policy.is_exam:  # Time may be added, so only the server says when it is over.
            yield Prospect(WITHHELD, False, None)
            return
        days = effective.late_days(at)
        until = min(
            filter(None, (effective.last_moment(days), effective.last_moment())), default=None
        )
        yield Prospect(_worth(inputs, grade, full, days), bool(days or inputs.override), until)
        if until is None:
            return
        at = until + timedelta(microseconds=1)


def _worth(inputs: GradeInputs, grade: ComputedGrade, full: int, days: int) -> Text:
    if inputs.override:
        return explain_grade(grade, full, None, is_this=False) or Text()
    effective = inputs.effective_policy
    most = effective.after_penalty(full, days - inputs.covered(days))
    points = {"most": as_points(most), "full": as_points(full)}
    if days:
        lateness = Text("1 day late" if days == 1 else f"{days} days late", f"{days}일 지각")
        words = _LATE.format(lateness=lateness, **points)
    elif deadline := effective.due or effective.closes:
        words = _ON_TIME.format(time=format_local_time(deadline, effective.zone), **points)
    else:
        words = _ANY_TIME.format(**points)
    if grade.score is not None and most <= grade.score:
        return join([words, _NO_GAIN.format(grade=as_points(grade.score))], " ")
    more, left = inputs.covered(days) - grade.slip_days, days_left(inputs)
    if left is not None and more > left:
        return join([words, _TAKES_SLIPS.format(count=more - left)], " ")
    slips = None
    if days and left is not None:
        slips = _SLIPS if more > 0 else _SLIPS_ENOUGH if inputs.covered(days) else _NO_SLIPS
        slips = slips.format(more=more, left=left)
    return join([words, slips, None if grade.score is None else _NO_HARM], " ")
