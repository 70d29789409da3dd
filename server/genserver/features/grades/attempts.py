"""Whether a student may submit once more: before closing, and with an attempt left. And whether
they may practise."""

from datetime import datetime

from sqlmodel import Session

from gengrader.core.text import Text
from genserver.core.clock import now
from genserver.core.errors import AppError
from genserver.core.timezones import format_local_time
from genserver.db.models import Person
from genserver.features.grades.compute import GradeInputs, compute_grade
from genserver.features.policy.terms import load_effective_policy

_CLOSED = Text(
    "This assignment closed at {time}, so the submission was not accepted. Ask your instructor if "
    "you need an extension.",
    "이 과제는 {time}에 접수가 끝나 제출을 받지 않았습니다. 기한 연장이 필요하면 담당 교수자에게 "
    "문의하세요.",
)
_NO_ATTEMPTS = Text(
    "You have no attempt left: the limit is {attempts}. Ask your instructor if you need another.",
    "제출 횟수 {attempts}회를 모두 사용했습니다. 더 필요하면 담당 교수자에게 문의하세요.",
)
_NO_PRACTICE = Text("This assignment has no practice.", "이 과제는 연습할 수 없습니다.")
_PRACTICE_LATER = Text(
    "Practice opens once this assignment has closed for you.",
    "연습은 본인의 접수가 끝난 뒤에 할 수 있습니다.",
)


def require_can_submit(inputs: GradeInputs, at: datetime) -> None:
    effective = inputs.effective_policy
    if effective.closes and effective.is_closed(at):
        raise AppError(
            409,
            "not_open",
            _CLOSED.format(time=format_local_time(effective.closes, effective.zone)),
        )
    if effective.attempts is not None and compute_grade(inputs).attempts_used >= effective.attempts:
        raise AppError(409, "out_of_attempts", _NO_ATTEMPTS.format(attempts=effective.attempts))


def require_may_practise(session: Session, person: Person, assignment: str) -> None:
    effective = load_effective_policy(session, assignment, person.id)
    if not (person.is_staff or effective.may_practise(now())):
        is_off = effective.policy.practice == "off"
        raise AppError(409, "not_open", _NO_PRACTICE if is_off else _PRACTICE_LATER)
