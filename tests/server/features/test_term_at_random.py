"""A term's actions in random order, on the real database and grader, against a plain model."""

import asyncio
import contextlib
import itertools
import json
import shutil
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from hypothesis import event, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from sqlmodel import SQLModel, select

from gengrader.assignments.loading import plan_of
from gengrader.assignments.revisions import sources_in
from genserver.core.clock import now
from genserver.core.edit_conflicts import Edit
from genserver.core.errors import AppError
from genserver.db.connect import connect
from genserver.db.models import Person, StoredGrade
from genserver.features.final_grades import changes as final
from genserver.features.final_grades.overview import get_overview
from genserver.features.final_grades.schemes import NewScheme
from genserver.features.grades.overrides import OverrideChange, set_override
from genserver.features.grades.status import list_statuses
from genserver.features.instances.instances import get_or_draw_instance
from genserver.features.marking import marks, rubrics
from genserver.features.marking.worklist import worklists
from genserver.features.people import accounts
from genserver.features.policy_changes.course_details import DetailsChange, change_details
from genserver.features.policy_changes.extensions import ExtensionChange, save_extension
from genserver.features.policy_changes.policies import (
    PolicyChange,
    all_policies,
    change_policy,
    policy_fields,
)
from genserver.features.privacy import erasure
from genserver.features.publishing import candidates, previews
from genserver.features.publishing.at_start import publish_at_start
from genserver.features.publishing.course_folder import compare_folder
from genserver.features.regrades import regrades
from genserver.features.regrades.catch_up import catch_up
from genserver.features.regrades.runner import run_regrade
from genserver.features.regrades.steps import Regrader
from genserver.features.reports.grade_table import grade_table
from genserver.features.revisions.published import Published
from genserver.features.roster import imports, renames
from genserver.features.submissions import records, result_views
from genserver.features.submissions.store import store_submission
from genserver.features.syllabus import categories
from genserver.features.syllabus.standing import get_standing
from genserver.spreadsheets.roster import read_roster
from genserver.workers.pool import Pool
from support import gradebook_model as model
from support.gradebook_model import DAY, MINUTE
from support.server import Course
from support.term_work import TERM_COURSE

START = datetime(2027, 3, 1, tzinfo=UTC)
SECTIONS = ("02", "03")

# Each letter, with its cutoff and its cumulative quota.
SCHEMES = (
    [("A", 90, 100), ("B", 60, 100), ("C", 35, 100)],
    [("A", 50, 34), ("B", 30, 70), ("C", 10, 100)],
)

assignments = st.sampled_from(["quiz", "report"])
mostly = st.sampled_from([True, True, False])
someone = st.integers(0, 2)
deadlines = st.integers(0, 3).map(lambda days: days * DAY)
# Around each deadline, the end of its minute, and the end of five minutes' grace.
moments = st.builds(
    lambda days, seconds: days * DAY + seconds,
    st.integers(0, 5),
    st.sampled_from([-1, 7, 59, 60, 6 * MINUTE - 1, 6 * MINUTE]),
)
policy_changes = st.fixed_dictionaries(
    {},
    optional={
        "due": st.none() | deadlines,
        "closes": st.none() | deadlines,
        "grace_minutes": st.sampled_from([0, 5]),
        "late_penalty": st.sampled_from([0, 10, 40]),
        "attempts": st.sampled_from([0, 1, 3]),
        "weight": st.integers(0, 2),
        "hidden": st.booleans(),
        "marks_released": st.booleans(),
    },
)
slip_days = st.sampled_from([1, 0, 2, 3])
typed_numbers = st.sampled_from(["late_penalty", "grace_minutes", "weight"])


def typed(seconds):
    return None if seconds is None else f"{START + timedelta(seconds=seconds):%Y-%m-%dT%H:%M}"


def as_float(points):
    return None if points is None else float(points)


@contextlib.contextmanager
def refused_as(code):
    """With no code, it must succeed."""
    try:
        yield
    except AppError as refusal:
        assert refusal.code == code, refusal.message.en
        event(f"refused: {code}")
    else:
        assert code is None


class Term(RuleBasedStateMachine):
    def __init__(self, world):
        super().__init__()
        self.world, self.database, self.wait = world, world.database, world.runner.run
        with self.database.writing() as session:
            for table in reversed(SQLModel.metadata.sorted_tables):
                session.connection().execute(table.delete())
        self.book, self.numbers = model.Gradebook(), itertools.count(1)
        self.factor, self.preview = 3, None
        self.steps = self.frozen = None
        publish_at_start(self.database, world.plans[3])
        published = Published(self.database)
        self.server = SimpleNamespace(database=self.database, pool=world.pool, published=published)
        self.regrader = Regrader(self.database, world.pool, asyncio.Semaphore(2))
        self.move_the_clock(0)
        self.look_at_the_policy_page()

    @property
    def catalog(self):
        return self.server.published.catalog

    def student(self, number):
        return self.book.students[number % len(self.book.students)]

    def person(self, student):
        with self.database.reading() as session:
            return accounts.require(session, student.login)

    def import_row(self, login, section):
        file = f"id,section\n{login},{section}\n".encode()
        imports.import_roster(self.database, None, read_roster(file))

    def enrol(self, section):
        self.book.students.append(model.Student(f"sample-{next(self.numbers)}", section))
        self.import_row(self.book.students[-1].login, section)

    def score_of(self, id, answers):
        if id == "report":
            return 70 * answers[0]
        return 60 * answers[0] + 40 * (answers[1] == self.factor)

    @rule(days=slip_days)
    def give_slip_days(self, days):
        change_details(self.database, None, DetailsChange(slip_days=days))
        self.book.slip_days = days

    @initialize(times=st.lists(moments, min_size=6, max_size=6), days=slip_days)
    def start_in_the_middle_of_term(self, times, days):
        self.give_slip_days(days)
        self.set_the_letters(SCHEMES[days % len(SCHEMES)])
        for section in (*SECTIONS, SECTIONS[0]):
            self.enrol(section)
        for id in self.book.policies:
            self.change_policy(
                id, {"due": DAY, "closes": 3 * DAY, "late_penalty": 10, "attempts": 3}
            )
        for points in (15, 8, -3):
            new = rubrics.NewItem(text="Sample", points=points)
            added = rubrics.add_item(self.database, self.catalog, None, "report", "essay", new)
            self.book.rubric[added.id] = points
        for id in self.book.policies:
            self.extend(0, is_for_section=True, id=id, until=3 * DAY, attempts=1)
        for (number, id), at in zip(
            itertools.product(range(3), self.book.policies), times, strict=True
        ):
            self.submit(number, id, at + DAY, (True, 3), "One essay.", is_graded=True)

    @rule(to=moments)
    def move_the_clock(self, to):
        """Back as well as forth, as work may be stored in another order than it arrived in."""
        self.time = to
        self.world.clock.stop_at(START + timedelta(seconds=to))

    @rule(
        number=someone,
        id=assignments,
        at=moments,
        answers=st.tuples(st.booleans(), st.sampled_from([3, 4])),
        essay=st.sampled_from(["One essay.", "Another essay."]),
        is_graded=mostly,
    )
    def submit(self, number, id, at, answers, essay, is_graded):
        self.move_the_clock(at)
        student = self.student(number)
        person = self.person(student)
        instance = self.wait(get_or_draw_instance(self.server, person, id))
        x = json.loads(instance.parameters)["x"]
        sheet = f"twice: {2 * x if answers[0] else 1}\nthrice: {answers[1] * x}"
        sheet = sheet if id == "quiz" else f"next: {x + 1 if answers[0] else 1}"
        files = {"answers.yaml": f"{sheet}\n# {next(self.numbers)}".encode()}
        files |= {"outputs/essay.md": essay.encode()} if id == "report" else {}
        code = "out_of_attempts" if self.book.attempts_left(student, id) == 0 else None
        with refused_as("not_open" if self.book.is_closed(student, id, at) else code):
            stored, _ = store_submission(self.database, person, instance, files, now())
            sent = model.Submission(stored, at, answers, essay if id == "report" else None)
            student.work[id].append(sent)
        if is_graded:
            self.grade_what_is_queued()

    @rule(number=someone, id=assignments, times=st.lists(moments, min_size=2, max_size=2))
    def submit_twice(self, number, id, times):
        for at, is_right in zip(sorted(times), (False, True), strict=True):
            self.submit(number, id, at, (is_right, 3), f"An essay, {is_right}.", is_graded=True)

    def grade_what_is_queued(self):
        for student, id in itertools.product(self.book.students, self.book.policies):
            for each in student.work[id]:
                if each.score is None:
                    work = records.load_queued(self.database, each.id)
                    result = self.wait(self.world.pool.run(work.job))
                    assert records.record_result(self.database, work, result)
                    each.score = self.score_of(id, each.answers)

    @rule(id=assignments, change=policy_changes)
    def change_policy(self, id, change):
        new = model.Policy(**vars(self.book.policies[id]) | change)
        is_in_order = None in (new.due, new.closes) or new.due <= new.closes
        times = {name: typed(change[name]) for name in change.keys() & {"due", "closes"}}
        with refused_as(None if is_in_order else "invalid"):
            change_policy(self.database, self.catalog, None, id, PolicyChange(**change | times))
            self.book.policies[id] = new

    @rule()
    def look_at_the_policy_page(self):
        policy = all_policies(self.database, self.catalog)["report"]
        self.page = policy_fields(policy, ZoneInfo("UTC"))

    @rule(name=typed_numbers, value=st.sampled_from([0, 5, 10]))
    def save_the_old_policy_page(self, name, value):
        edit, policy = Edit(self.page[name].text, str(value)), self.book.policies["report"]
        with refused_as(None if str(getattr(policy, name)) in edit else "conflict"):
            change = PolicyChange(**{name: value})
            change_policy(self.database, self.catalog, None, "report", change, {name: edit})
            setattr(policy, name, value)

    @rule(
        number=someone,
        is_for_section=st.booleans(),
        id=assignments,
        until=st.none() | st.integers(1, 5).map(lambda days: days * DAY),
        attempts=st.sampled_from([2, 0, 1]),
    )
    def extend(self, number, is_for_section, id, until, attempts):
        student, policy = self.student(number), self.book.policies[id]
        if is_for_section and not student.is_active:
            return
        whom = student.section if is_for_section else student
        old, new = self.book.extensions.get((id, whom)), model.Extension(until, attempts)
        had = old or model.Extension()
        deadline = policy.closes if policy.due is None else policy.due
        if until not in (None, had.until):
            gives_nothing = deadline is None or until <= deadline
        else:
            gives_nothing = attempts > had.extra_attempts and not policy.attempts
        named = {"section": whom} if is_for_section else {"student": student.login}
        change = ExtensionChange(until=typed(until), extra_attempts=attempts, **named)
        with refused_as("invalid" if gives_nothing or (not old and new == had) else None):
            save_extension(self.database, self.catalog, None, id, change)
            self.book.extensions[id, whom] = new
            if new == model.Extension():
                del self.book.extensions[id, whom]

    @rule(number=someone, drops_the_zero=st.booleans())
    def move_to_the_other_section(self, number, drops_the_zero):
        student = self.student(number)
        before = {id: self.book.grade(student, id) or 0 for id in self.book.policies}
        (section,) = set(SECTIONS) - {student.section}
        is_known = any(each.section == section for each in self.book.students)
        self.import_row(student.login, int(section) if drops_the_zero and is_known else section)
        self.book.move(student, section)
        student.is_active = True
        # More time for one assignment may change which of them gets the slip days.
        assert self.book.slip_days or all(
            (self.book.grade(student, id) or 0) >= old for id, old in before.items()
        )

    @rule(number=someone, action=st.sampled_from(["drop", "rename", "rename", "erase"]))
    def change_the_roster(self, number, action):
        student = self.student(number)
        if action == "drop":
            imports.drop(self.database, None, [student.login])
            student.is_active = False
        elif action == "rename":
            new = f"sample-{next(self.numbers)}"
            self.import_row(new, student.section)  # The empty second student.
            renames.rename(self.database, None, student.login, new)
            student.login, student.is_active = new, True
        else:
            erasure.erase(self.database, None, student.login)
            self.book.students.remove(student)
            self.enrol(student.section)

    @rule(number=someone, id=assignments, to=st.sampled_from([None, None, "excused", 0, 47, 850]))
    def override(self, number, id, to):
        student = self.student(number)
        given = {"excused": True} if to == "excused" else {"score": to}
        change = OverrideChange(reason="Sample", **given)
        with refused_as("invalid" if to == 850 else None):
            set_override(self.database, self.catalog, None, id, student.login, change)
            student.overrides.pop(id, None)
            student.overrides |= {} if to is None else {id: to}

    def unmarked(self):
        tasks = worklists(self.database, self.catalog, "report")["essay"]
        return [task for task in tasks if task.points is None]

    def essays(self):
        return [
            (student, each)
            for student in self.book.students
            for each in student.work["report"]
            if each.score is not None
        ]

    @precondition(essays)
    @rule(
        which=st.integers(0, 9),
        ticks=st.sampled_from([(0, 0, 1), (1, 0, 0), (0, 1, 1), (1, 1, 0), (0, 0, 0)]),
        adjustment=st.sampled_from([0, 0, 2, -1]),
    )
    def mark(self, which, ticks, adjustment):
        student, essay = self.essays()[which % len(self.essays())]
        items = set(itertools.compress(self.book.rubric, ticks))
        version = marks.get_mark(self.database, self.catalog, essay.id, "essay").version
        new = marks.NewMark(items=items, adjustment=adjustment, version=version)
        marks.save_mark(self.database, self.catalog, None, essay.id, "essay", new)
        with refused_as("conflict"):
            marks.save_mark(self.database, self.catalog, None, essay.id, "essay", new)
        parts = [self.book.rubric[id] for id in items] + [adjustment] * bool(adjustment)
        only_deducts = bool(parts) and all(part < 0 for part in parts)
        student.marks[essay.essay] = model.Mark(items, adjustment, only_deducts)

    @precondition(lambda self: self.book.rubric)
    @rule(which=st.integers(0, 2), points=st.sampled_from([None, -5, 4, 25]))
    def edit_the_rubric(self, which, points):
        id = list(self.book.rubric)[which % len(self.book.rubric)]
        if points is None:
            rubrics.delete_item(self.database, None, id)
            del self.book.rubric[id]
        else:
            rubrics.change_item(self.database, None, id, rubrics.ItemChange(points=points))
            self.book.rubric[id] = points

    @rule(proposes=mostly, corrects=mostly, applies=mostly)
    def regrade(self, proposes, corrects, applies):
        """The quiz has two versions, whose keys differ."""
        if proposes:
            factor = 7 - self.factor if corrects else self.factor
            if corrects:
                entry = compare_folder(self.database, self.world.plans[factor])["quiz"]
                candidate = candidates.unchecked(entry, sources_in(entry.folder), "folder")
                id = previews.propose(self.database, candidate)
            else:
                id = regrades.start(self.database, self.catalog, "quiz")
            self.wait(run_regrade(self.regrader, id))
            self.preview = id, factor
        if applies and self.preview:
            (id, self.factor), self.preview = self.preview, None
            previews.apply(self.database, None, id, previews.Decision(), "en")
            self.wait(catch_up(self.regrader))
            self.server.published.refresh()
            for each in (it for s in self.book.students for it in s.work["quiz"]):
                each.score = None if each.score is None else self.score_of("quiz", each.answers)

    @rule(
        parts=st.sampled_from(
            [[], [(40, ["quiz"], 0), (50, ["report"], 1)], [(100, ["quiz", "report"], 1)]]
        )
    )
    def set_the_syllabus(self, parts):
        for number in range(len(self.book.categories)):
            categories.remove_category(self.database, None, f"Part {number}")
        for number, (weight, ids, drop) in enumerate(parts):
            change = categories.CategoryChange(weight=weight, assignments=ids, drop_lowest=drop)
            categories.save_category(self.database, self.catalog, None, f"Part {number}", change)
        self.book.categories = parts

    @rule(steps=st.sampled_from(SCHEMES))
    def set_the_letters(self, steps):
        cutoffs, quota = (",".join(f"{it[0]}={it[at]}" for it in steps) for at in (1, 2))
        final.set_scheme(self.database, None, NewScheme(cutoffs=cutoffs, quota=quota))
        self.steps = steps

    def live_final_grades(self):
        enrolled = (each for each in self.book.students if each.is_active)
        percents = {each: self.book.percent(each, self.time) for each in enrolled}
        letters = model.letters_by_hand(percents, self.steps)
        return {each: (percent, letters[each]) for each, percent in percents.items()}

    @precondition(lambda self: any(each.is_active for each in self.book.students))
    @rule()
    def finalize_or_reopen(self):
        if self.frozen is None:
            seen = get_overview(self.database, self.catalog, "en").seen
            final.finalize(
                self.database, self.catalog, None, final.Finalizing(seen=seen, anyway=True)
            )
            self.frozen = self.live_final_grades()
        else:
            final.reopen(self.database, None, final.Reason(reason="Sample"))
            self.frozen = None

    @invariant()
    def final_grades_follow_the_model_until_they_are_frozen(self):
        live = self.live_final_grades()
        standing, nothing = live if self.frozen is None else self.frozen, (None, None)
        assert {
            row.id: ((row.percent, row.letter), (row.live_percent, row.live_letter))
            for row in get_overview(self.database, self.catalog, "en").students
        } == {
            each.login: (standing.get(each, nothing), live.get(each, nothing))
            for each in self.book.students
            if each in live or each in standing
        }

    @invariant()
    def staff_see_the_models_grades(self):
        book = self.book
        assert {
            row.id: (row.scores, row.total, row.percent, row.missing, row.slip_days)
            for row in grade_table(self.database, self.catalog)
        } == {
            each.login: (
                {id: as_float(book.grade(each, id)) for id in book.policies},
                float(book.total(each)),
                book.percent(each, self.time),
                [id for id in book.policies if book.is_missing(each, id, self.time)],
                {id: days for id, days in book.spent(each).items() if days},
            )
            for each in book.students
            if each.is_active
        }

    @invariant()
    def students_and_the_lms_see_only_what_is_released(self):
        with self.database.reading() as session:
            sent = select(Person.login, StoredGrade.assignment, StoredGrade.shown_score).join(
                StoredGrade
            )
            for_lms = {(login, id): it and it / 1000 for login, id, it in session.exec(sent)}
        for student in self.book.students:
            person = self.person(student)
            expected = {
                id: as_float(self.book.shown_grade(student, id)) for id in self.book.policies
            }
            left = self.book.slip_days - sum(self.book.spent(student, is_shown=True).values())
            assert {id: for_lms.get((student.login, id)) for id in expected} == expected
            assert {
                it.id: (it.score, it.attempts_left, it.phase, it.slip_days_left)
                for it in list_statuses(self.database, self.catalog, person, person, "en")
            } == {
                id: (
                    expected[id],
                    self.book.attempts_left(student, id),
                    self.book.phase(student, id, self.time),
                    left if self.book.slip_days and self.book.takes_slip_days(id) else None,
                )
                for id, policy in self.book.policies.items()
                if not policy.hidden
            }

        first = self.book.students[0]  # One is enough: each costs a dozen queries.
        standing = get_standing(self.database, self.catalog, self.person(first), "en")
        assert standing.percent == self.book.percent(first, self.time, with_marks=False)

    def teardown(self):
        """Once staff have marked all that they are given, nothing awaits them, and none is lost."""
        staff = Person(login="sample-staff", role="ta")
        while tasks := self.unmarked():
            marks.save_mark(
                self.database,
                self.catalog,
                None,
                tasks[0].submission,
                "essay",
                marks.NewMark(adjustment=9),
            )
        for student in filter(lambda each: each.is_active, self.book.students):
            history = result_views.history(
                self.database, self.catalog, staff, self.person(student), None, "en"
            )
            assert [it.id for it in history] == sorted(
                it.id for w in student.work.values() for it in w
            )
            assert not any(it.pending for it in history)
            counting = {it.assignment for it in history if it.counts}
            assert not counting & student.overrides.keys()


@pytest.fixture
def world(course, tmp_path):
    plans, pool = {}, Pool(2, "landlock")
    with asyncio.Runner() as runner, contextlib.ExitStack() as stack:
        for factor in (3, 4):
            folder = shutil.copytree(
                TERM_COURSE, tmp_path / f"v{factor}", ignore=shutil.ignore_patterns("__pycache__")
            )
            source = folder / "quiz" / "assignment.py"
            source.write_text(source.read_text().replace("FACTOR = 3", f"FACTOR = {factor}"))
            plans[factor] = plan_of([folder])
        stack.callback(pool.stop)
        runner.run(pool.start())
        database = stack.enter_context(contextlib.closing(connect(course.settings)))
        yield SimpleNamespace(
            clock=course.clock, database=database, runner=runner, plans=plans, pool=pool
        )


@pytest.mark.slow
def test_the_gradebook_agrees_with_the_model_whatever_happens(world):
    terms = 8 if Course.cluster else 25  # A few send every query. The rules are the same.
    run_state_machine_as_test(
        lambda: Term(world), settings=settings(max_examples=terms, stateful_step_count=40)
    )
