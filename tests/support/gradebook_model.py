"""The manual's rules of grading, written plainly and apart from the server's own.

Times are seconds from a fixed start. Deadlines are whole minutes, and points are fractions.
"""

from dataclasses import dataclass, field
from fractions import Fraction

DAY, MINUTE = 86_400, 60
ESSAY_POINTS = 20


def percent_by_hand(categories, shares):
    """Each category is (weight, ids, how many to drop). `shares` are of the work that counts."""
    means = []
    for weight, ids, drop in categories:
        left = [shares[id] for id in ids if id in shares]
        for _ in range(drop):
            if len(left) > 1:
                left.remove(min(left))
        if left:
            means.append((weight, sum(left) / len(left)))
    weights = sum(weight for weight, _ in means)
    return rounded(sum(weight * mean for weight, mean in means) / weights) if weights else None


def rounded(share):
    return int(share * 10_000 + Fraction(1, 2)) / 100


@dataclass
class Policy:
    due: int | None = None
    closes: int | None = None
    grace_minutes: int = 0
    late_penalty: int = 0
    attempts: int = 30
    weight: int = 1
    hidden: bool = False
    marks_released: bool = False


@dataclass
class Extension:
    until: int | None = None
    extra_attempts: int = 0


@dataclass
class Submission:
    id: int
    at: int
    answers: tuple
    essay: str | None
    score: int | None = None  # None while it is queued.


@dataclass
class Mark:
    items: set
    adjustment: int
    from_full: bool


@dataclass(eq=False)
class Student:
    login: str
    section: str
    is_active: bool = True
    work: dict = field(default_factory=lambda: {"quiz": [], "report": []})
    overrides: dict = field(default_factory=dict)  # A score, or "excused".
    marks: dict = field(default_factory=dict)  # By essay.


@dataclass
class Gradebook:
    students: list = field(default_factory=list)
    policies: dict = field(default_factory=lambda: {"quiz": Policy(), "report": Policy()})
    extensions: dict = field(default_factory=dict)  # By assignment, and student or section.
    rubric: dict = field(default_factory=dict)
    categories: list = field(default_factory=list)
    slip_days: int = 0

    def extensions_of(self, student, id):
        return [self.extensions.get((id, whom), Extension()) for whom in (student, student.section)]

    def deadlines(self, student, id):
        """The first second that is late, and the first that is refused."""
        policy = self.policies[id]
        first = policy.closes if policy.due is None else policy.due
        untils = [it.until for it in self.extensions_of(student, id) if it.until is not None]
        shift = 0 if first is None else max([first, *untils]) - first
        shift += (policy.grace_minutes + 1) * MINUTE
        return [None if it is None else it + shift for it in (policy.due, policy.closes)]

    def late_days(self, student, id, at):
        late, _ = self.deadlines(student, id)
        return 0 if late is None or at < late else (at - late) // DAY + 1

    def is_closed(self, student, id, at):
        _, refused = self.deadlines(student, id)
        return refused is not None and at >= refused

    def phase(self, student, id, at):
        if self.is_closed(student, id, at):
            return "closed"
        return "late" if self.late_days(student, id, at) else "open"

    def attempts_left(self, student, id):
        if not self.policies[id].attempts:
            return None
        extra = sum(it.extra_attempts for it in self.extensions_of(student, id))
        return max(self.policies[id].attempts + extra - len(student.work[id]), 0)

    def points_of(self, mark):
        points = sum(self.rubric.get(item, 0) for item in mark.items) + mark.adjustment
        return min(max(points + (ESSAY_POINTS if mark.from_full else 0), 0), ESSAY_POINTS)

    def worth(self, student, id, work, essay_points, free_days):
        late = max(self.late_days(student, id, work.at) - free_days, 0)
        kept = max(100 - late * self.policies[id].late_penalty, 0)
        return (work.score + (essay_points if work.essay else 0)) * Fraction(kept, 100)

    def best(self, student, id, free_days, is_shown):
        if id in student.overrides:
            return None if student.overrides[id] == "excused" else student.overrides[id]
        marks = self.marks_of(student, id, is_shown)
        worths = [
            self.worth(student, id, each, marks.get(each.essay, 0), free_days)
            for each in student.work[id]
            if each.score is not None
        ]
        return max(worths, default=None)

    def marks_of(self, student, id, is_shown):
        is_hidden = is_shown and not self.policies[id].marks_released
        return {} if is_hidden else {it: self.points_of(mark) for it, mark in student.marks.items()}

    def takes_slip_days(self, id):
        policy = self.policies[id]
        weights = [weight for weight, ids, _ in self.categories if id in ids]
        counts = any(weights) if self.categories else policy.weight
        return counts and not policy.hidden and policy.late_penalty and policy.due is not None

    def held_for_marking(self, student, id, left, is_shown):
        """The days that the essay which staff mark next would need, if it could raise the grade."""
        marks, grade = self.marks_of(student, id, is_shown), self.best(student, id, left, is_shown)
        graded = [each for each in student.work[id] if each.score is not None]
        at_most = [self.worth(student, id, each, ESSAY_POINTS, left) for each in graded]
        hopes = [
            (hope, each.id, self.late_days(student, id, each.at))
            for place, each in enumerate(graded)
            if id not in student.overrides
            if all(at_most[place] > later for later in at_most[place + 1 :])
            if (hope := self.worth(student, id, each, marks.get(each.essay, ESSAY_POINTS), left))
            > grade
        ]
        return min(max(hopes)[2], left) if hopes else 0

    def spent(self, student, is_shown=False):
        """By assignment: the fewest slip days that give its best grade, found by trying each."""
        left, spent = self.slip_days, dict.fromkeys(self.policies, 0)
        ids = list(filter(self.takes_slip_days, self.policies))
        grace = {id: self.policies[id].grace_minutes * MINUTE for id in ids}
        for id in sorted(ids, key=lambda id: (self.deadlines(student, id)[0] - grace[id], id)):
            grades = [self.best(student, id, days, is_shown) for days in range(left + 1)]
            spent[id] = max(
                grades.index(grades[-1]), self.held_for_marking(student, id, left, is_shown)
            )
            left -= spent[id]
        return spent

    def grade(self, student, id, is_shown=False):
        return self.best(student, id, self.spent(student, is_shown)[id], is_shown)

    def shown_grade(self, student, id):
        return self.grade(student, id, is_shown=True)

    def total(self, student):
        visible = {id: it for id, it in self.policies.items() if not it.hidden}
        return sum(it.weight * (self.grade(student, id) or 0) for id, it in visible.items())

    def is_missing(self, student, id, at):
        has_nothing = not student.work[id] and id not in student.overrides
        return has_nothing and not self.policies[id].hidden and self.is_closed(student, id, at)

    def percent(self, student, at, with_marks=True):
        shares = {}
        for id, policy in self.policies.items():
            grade = self.grade(student, id, is_shown=not with_marks)
            if not policy.hidden and (grade is not None or self.is_missing(student, id, at)):
                shares[id] = Fraction(grade or 0) / 100
        # With no categories: both are out of 100, so each counts by its policy's weight.
        by_policy = [(policy.weight, [id], 0) for id, policy in self.policies.items()]
        return percent_by_hand(self.categories or by_policy, shares)

    def move(self, student, section):
        def standing(id):
            times = [each.at for each in student.work[id]]
            return [
                n
                for at in times
                for n in (self.late_days(student, id, at), self.is_closed(student, id, at))
            ]

        before, left = {id: standing(id) for id in self.policies}, student.section
        student.section = section
        for id, earlier in before.items():
            if any(new > old for old, new in zip(earlier, standing(id), strict=True)):
                own = self.extensions.setdefault((id, student), Extension())
                own.until = self.extensions[id, left].until


def letters_by_hand(percents, steps):
    """`steps` are (letter, least percent, cumulative quota in percent), and the rest get F."""
    ranked = [percent for percent in percents.values() if percent is not None]

    def letter(percent):
        level_or_above = sum(other >= percent for other in ranked)
        for name, least, quota in steps:
            if percent >= least and 100 * level_or_above <= quota * len(ranked):
                return name
        return "F"

    return {who: None if percent is None else letter(percent) for who, percent in percents.items()}
