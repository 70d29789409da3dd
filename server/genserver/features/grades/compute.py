"""The one rule that turns a student's work on an assignment into a grade. It is pure."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple

from genserver.db.models import Person
from genserver.features.policy.effective import EffectivePolicy

# `withheld` stands for `graded`, where a student may not yet know their marks in an exam.
HOLD_AN_ATTEMPT = ("queued", "graded", "withheld")

State = Literal[
    "not_submitted", "queued", "submitted", "awaiting_marking", "graded", "overridden", "excused"
]


class GradedSubmission(NamedTuple):
    """A submission, with the result that counts."""

    id: int
    received_at: datetime
    status: str
    score: int | None
    to_mark: Mapping[str, tuple[str, int]] | None
    sealed: Mapping[str, Mapping[str, Any]] | None = None  # By question. Each has its `points`.
    checks: Sequence[Mapping[str, Any]] | None = None  # Only if staff have marked such an answer.


class GivenMark(NamedTuple):
    """A mark: the points of its rubric items and its adjustment together."""

    points: int
    from_full: bool = False


class AnswerMark(NamedTuple):
    """A mark on an answer that has automatic points."""

    points: int
    out_of: int  # What the question was worth when it was marked.
    # A mark that `raises` gives way if the grader later finds the answer to be worth more.
    effect: Literal["raises", "lowers", "comments"]
    comment: str = ""
    is_given_here: bool = True  # Else on another submission with the same answer.


class GradeOverride(NamedTuple):
    score: int | None  # None excuses the student.


class SlipDays(NamedTuple):
    """A student's budget, as one assignment finds it. `slip_days.py` works it out."""

    available: int  # After the assignments that are due earlier.
    spent_later: int = 0  # Of those, by the assignments that are due later.


@dataclass
class GradeInputs:
    effective_policy: EffectivePolicy
    submissions: list[GradedSubmission] = field(default_factory=list)  # Oldest first.
    marks: dict[tuple[str, str], GivenMark] = field(default_factory=dict)  # By question and file.
    override: GradeOverride | None = None
    # By submission and question. They need no release: the points that they correct had none.
    answer_marks: dict[int, dict[str, AnswerMark]] = field(default_factory=dict)
    # None where they do not apply. The second follows only from what the student may know.
    slip_days: SlipDays | None = None
    released_slip_days: SlipDays | None = None

    def covered(self, late_days: int) -> int:
        """How many of them slip days can pay for."""
        return min(late_days, self.slip_days.available) if self.slip_days else 0

    def as_seen_by(self, viewer: Person, at: datetime) -> "GradeInputs":
        return self if viewer.is_staff else self.as_released(at)

    def as_released(self, at: datetime) -> "GradeInputs":
        shown = self._with_exam_withheld(at) if self.effective_policy.policy.is_exam else self
        if self.slip_days != self.released_slip_days:
            shown = replace(shown, slip_days=self.released_slip_days)
        if self.marks and not self.effective_policy.policy.marks_released:
            shown = replace(shown, marks={})
        if shown.has_sealed and not self.effective_policy.is_unsealed(at):
            sealed = {(it.id, id) for it in shown.submissions for id in it.sealed or ()}
            shown = replace(
                shown,
                submissions=[it._replace(sealed=None) for it in shown.submissions],
                answer_marks={
                    at: {id: mark for id, mark in marks.items() if (at, id) not in sealed}
                    for at, marks in shown.answer_marks.items()
                },
            )
        return shown

    def _with_exam_withheld(self, at: datetime) -> "GradeInputs":
        effective, override = self.effective_policy, self.override
        ids = {it.id for it in self.submissions if effective.withholds(it.received_at, at)}
        is_scored = override is not None and override.score is not None
        return replace(
            self,
            submissions=[_withheld(it) if it.id in ids else it for it in self.submissions],
            answer_marks={id: marks for id, marks in self.answer_marks.items() if id not in ids},
            override=None if is_scored and not effective.policy.marks_released else override,
        )

    @property
    def has_sealed(self) -> bool:
        return any(submission.sealed for submission in self.submissions)


def _withheld(submission: GradedSubmission) -> GradedSubmission:
    status = "withheld" if submission.status == "graded" else submission.status
    return GradedSubmission(submission.id, submission.received_at, status, None, None)


class SubmissionValue(NamedTuple):
    """What one submission earns. All but `marks` are after its late penalty."""

    id: int
    marks: dict[str, int | None]  # All that staff give, by question. None: not marked yet.
    late_days: int
    penalty: int
    earned: int
    possible: int  # If all that is unmarked got full points.
    ceiling: int  # If all that staff mark got full points.


class ComputedGrade(NamedTuple):
    state: State
    attempts_used: int = 0
    score: int | None = None
    pending: int = 0
    late_days: int = 0
    penalty: int = 0
    counted_id: int | None = None
    to_mark_id: int | None = None
    slip_days: int = 0  # Those that it spends.


def points_of(mark: GivenMark, full: int) -> int:
    return min(max(mark.from_full * full + mark.points, 0), full)


def automatic_points(submission: GradedSubmission, but_for: Collection[str] = ()) -> int:
    sealed = sum(it["points"] for it in (submission.sealed or {}).values())
    replaced = (it for it in submission.checks or () if it["id"] in but_for)
    return (
        (submission.score or 0) + sealed - sum(points_by_grader(submission, it) for it in replaced)
    )


def points_by_grader(submission: GradedSubmission, check: Mapping[str, Any]) -> int:
    return int((submission.sealed or {}).get(check["id"], check)["points"])


def scaled(points: int, out_of: int, full: int) -> int:
    return -(-points * full // out_of)


def replaced_points(submission: GradedSubmission, inputs: GradeInputs) -> dict[str, int]:
    """By question: what staff gave in place of the grader's points."""
    marks, replaced = inputs.answer_marks.get(submission.id, {}), {}
    for check in submission.checks or ():
        mark = marks.get(check["id"])
        if mark and mark.effect != "comments" and not (check.get("is_voided") or check["file"]):
            points = scaled(mark.points, mark.out_of, check["max_points"])
            if mark.effect == "lowers" or points >= points_by_grader(submission, check):
                replaced[check["id"]] = points
    return replaced | _more_credit(submission, replaced) if replaced else replaced


def _more_credit(submission: GradedSubmission, replaced: Mapping[str, int]) -> dict[str, int]:
    """A question that was added later earns the share of the rest, which a mark may have raised."""
    checks = submission.checks or ()
    credited = [it for it in checks if it["verdict"] == "credited" and it["id"] not in replaced]
    rest = [check for check in checks if check["verdict"] != "credited"]
    if not (credited and rest):
        return {}
    # As in `revisions/scoring.py`, what is not known yet counts as full.
    earned = sum(
        it["max_points"]
        if it["file"] or it["verdict"] == "sealed"
        else replaced.get(it["id"], it["points"])
        for it in rest
    )
    out_of = sum(check["max_points"] for check in rest)
    shares = {it["id"]: scaled(earned, out_of, it["max_points"]) for it in credited}
    return {it["id"]: shares[it["id"]] for it in credited if shares[it["id"]] > it["points"]}


def can_count(submission: GradedSubmission, inputs: GradeInputs) -> bool:
    """Work in which the grader could read nothing counts once staff have given it points."""
    if submission.status != "invalid":
        return submission.status == "graded"
    marks = inputs.answer_marks.get(submission.id, {})
    return any(marks[id].is_given_here for id in replaced_points(submission, inputs))


def value_of(submission: GradedSubmission, inputs: GradeInputs) -> SubmissionValue:
    replaced = replaced_points(submission, inputs)
    marks: dict[str, int | None] = {**replaced}
    earned = possible = ceiling = automatic_points(submission, replaced) + sum(replaced.values())
    for question, (file, full) in (submission.to_mark or {}).items():
        is_for_completion = question in inputs.effective_policy.policy.completion_only
        given = GivenMark(full) if is_for_completion else inputs.marks.get((question, file))
        marks[question] = points = None if given is None else points_of(given, full)
        earned += points or 0
        possible += full if points is None else points
        ceiling += full
    days = inputs.effective_policy.late_days(submission.received_at)
    charged = days - inputs.covered(days)
    kept = [
        inputs.effective_policy.after_penalty(it, charged) for it in (earned, possible, ceiling)
    ]
    return SubmissionValue(submission.id, marks, days, earned - kept[0], *kept)


def _candidates(inputs: GradeInputs) -> list[GradedSubmission]:
    """The best of these counts. In an exam that is the last to arrive."""
    found = [submission for submission in inputs.submissions if can_count(submission, inputs)]
    if inputs.effective_policy.policy.is_exam:
        return sorted(found, key=lambda it: (it.received_at, it.id))[-1:]
    return found


def compute_grade(inputs: GradeInputs) -> ComputedGrade:
    used = sum(submission.status in HOLD_AN_ATTEMPT for submission in inputs.submissions)
    values = [value_of(submission, inputs) for submission in _candidates(inputs)]
    best = max(values, key=lambda value: (value.earned, -value.late_days, value.id), default=None)
    if inputs.override:
        score = inputs.override.score
        state: State = "excused" if score is None else "overridden"
        return ComputedGrade(state, used, score, counted_id=best.id if best else None)
    if best is None:
        if any(submission.status == "withheld" for submission in inputs.submissions):
            return ComputedGrade("submitted", used)
        return ComputedGrade("queued" if used else "not_submitted", used)
    # Of equal ones the least late is best, so no fewer slip days could give this grade.
    spent = inputs.covered(best.late_days) if best.earned else 0
    settled = ComputedGrade(
        "graded", used, best.earned, 0, best.late_days, best.penalty, best.id, slip_days=spent
    )
    if promising := _promising(values, best.earned):
        to_mark = max(promising, key=lambda value: (value.possible, value.id))
        pending = to_mark.possible - best.earned
        # Held until it is marked, or a later assignment would count on days that this one takes.
        held = max(spent, inputs.covered(to_mark.late_days))
        return settled._replace(
            state="awaiting_marking", pending=pending, to_mark_id=to_mark.id, slip_days=held
        )
    return settled


def files_to_mark(inputs: GradeInputs) -> set[tuple[str, str]]:
    """By question and file: all that staff may yet be given."""
    submissions = {submission.id: submission for submission in _candidates(inputs)}
    values = [value_of(submission, inputs) for submission in submissions.values()]
    if inputs.override or not values:
        return set()
    return {
        (question, file)
        for value in _promising(values, max(value.earned for value in values))
        for question, (file, _) in (submissions[value.id].to_mark or {}).items()
    }


def _promising(values: list[SubmissionValue], grade: int) -> list[SubmissionValue]:
    """Those whose marks could raise the grade. Staff are spared the ones after which the student
    sent another that could earn as much."""
    finals: list[SubmissionValue] = []
    for value in reversed(values):
        if not finals or value.ceiling > finals[-1].ceiling:
            finals.append(value)
    return [value for value in finals if value.possible > grade]
