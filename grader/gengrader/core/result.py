"""What grading gives. Points are whole thousandths, so that they add up exactly."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

from gengrader.core.mistakes import Mistake, hint_for
from gengrader.core.text import Text, join

Verdict = Literal[
    "correct",
    "partial",
    "wrong",
    "missing",
    "malformed",
    "crashed",
    "timeout",
    "memory",
    "forbidden",
    "skipped",
    "pending",
    "sealed",
]


class Scored(Protocol):
    """All that a result needs of a question."""

    @property
    def id(self) -> str: ...

    @property
    def points(self) -> float: ...


@dataclass(frozen=True)
class Sealed:
    """All of a check that a student may not see until the assignment has closed for them."""

    verdict: Verdict
    points: int  # Out of the check's `max_points`.
    message: Text
    figures: dict[str, float]  # For `sealed.compare_attempts`.


@dataclass(frozen=True)
class FailedCase:
    """The call that a function's feedback showed, so that the student can run it again.

    It holds only what that feedback showed, in JSON's types: `FailedCase(**stored)` restores it.
    """

    function: str
    setup: str  # Python that comes before the call.
    call: str
    expected: dict[str, Any] | None = None  # As `functions.shown` writes it.


@dataclass(frozen=True)
class Check:
    id: str
    verdict: Verdict
    points: int
    max_points: int
    mistake: str | None
    message: Text | None
    read_as: str | None
    explanation: Text | None = None  # For practice only.
    file: str | None = None  # The submitted file that awaits marking.
    choices: tuple[str, ...] = ()  # The files among which the student is asked to choose.
    drawn: str | None = None  # For staff: the name of the quiz question that was in this slot.
    sealed: Sealed | None = None  # With the verdict `sealed`, and no points.
    case: FailedCase | None = None  # If the message shows a failing call in full.


@dataclass(frozen=True)
class Result:
    revision: str
    checks: list[Check]
    message: Text | None
    # By question: a digest of the answer, under which staff's mark is kept.
    answers: dict[str, str] = field(default_factory=dict, compare=False, repr=False)

    @property
    def status(self) -> Literal["graded", "invalid"]:
        return "invalid" if nothing_to_grade(self.checks) else "graded"

    @property
    def score(self) -> int:
        return sum(check.points for check in self.checks)

    @property
    def pending(self) -> int:
        return sum(check.max_points for check in self.checks if check.verdict == "pending")


def unsealed(check: Check) -> Check:
    """As it is once the seal is lifted."""
    if (sealed := check.sealed) is None:
        return check
    message = join([check.message, sealed.message])
    return replace(
        check, verdict=sealed.verdict, points=sealed.points, message=message, sealed=None
    )


def nothing_to_grade(checks: list[Check]) -> bool:
    """An answer that waits for an unreadable one has not been graded either."""
    verdicts = {check.verdict for check in checks}
    return verdicts <= {"missing"} or verdicts - {"missing", "skipped"} == {"malformed"}


def max_points_of(question: Scored) -> int:
    return round(question.points * 1000)


def in_points(thousandths: int) -> float:
    """A whole number stays one, since handouts print it."""
    return thousandths // 1000 if thousandths % 1000 == 0 else thousandths / 1000


def make_check(
    question: Scored,
    verdict: Verdict,
    *lines: Text | str | None,
    mistake: Mistake | None = None,
    read_as: str | None = None,
) -> Check:
    full = max_points_of(question)
    points = {"correct": full, "partial": full // 2}.get(verdict, 0)
    message = join([*lines, hint_for(mistake)])
    named = mistake.id if mistake else None
    return Check(
        question.id, verdict, points, full, named, message if message.en else None, read_as
    )
