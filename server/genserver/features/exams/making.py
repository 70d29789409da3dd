"""Making an exam; and changing or deleting one that no student has started."""

import re
from pathlib import Path

import pydantic
from sqlmodel import Session, col, select

from gengrader.assignments.exam_plan import ExamPlan
from gengrader.core.text import Text, quoted
from genserver.core.errors import conflict, invalid
from genserver.core.validation import Change, Line, RowId
from genserver.db.database import Database
from genserver.db.models import Policy, Revision, Sitting
from genserver.features import audit
from genserver.features.catalog import Catalog
from genserver.features.exams.choosing import QuestionGroup, make_plan
from genserver.features.exams.contents import count_started
from genserver.features.exams.overview import require_exam
from genserver.features.exams.retakes import set_trial_aside
from genserver.features.policy.queries import policy_of
from genserver.features.policy_changes.exam_terms import Minutes, TypedCode
from genserver.features.policy_changes.policies import PolicyChange, save_policy
from genserver.features.publishing import candidates, proposals
from genserver.features.publishing.course_folder import FolderEntry, compare_folder, course_plan
from genserver.features.publishing.exam_candidates import (
    MAX_ID_LENGTH,
    exam_candidate,
    plan_of_exam,
)
from genserver.features.publishing.going_live import go_live, store_candidate
from genserver.features.revisions.published import has_order
from genserver.features.revisions.queries import live_revision
from genserver.features.syllabus.columns import find_column

_NO_NAME = Text("Give the exam a title or an id.", "시험의 제목이나 ID를 입력하세요.")
_TAKEN = Text(
    "`{id}` is already the id of {what}. Give the exam another.",
    "`{id}`은(는) 이미 {what}의 ID입니다. 시험에는 다른 ID를 쓰세요.",
)
_LIVE = Text("an assignment or an exam", "다른 과제나 시험")
_WITHDRAWN = Text("a withdrawn assignment or a deleted exam", "내린 과제나 삭제한 시험")
_COLUMN = Text("an imported column", "가져온 성적 열")
_STARTED = Text(
    "Students have started `{id}` ({count} so far), so it can no longer be made anew or deleted. You "
    "can still void a question, change points, or hide the exam.",
    "학생 {count}명이 이미 `{id}` 시험을 시작해서 문항을 다시 고르거나 시험을 삭제할 수 없습니다. 문항 무효 "
    "처리, 배점 조정, 시험 숨기기는 할 수 있습니다.",
)
_CHANGED_MEANWHILE = Text(
    "The exam has changed since you opened this page, so nothing was saved. Load the page again.",
    "이 화면을 연 뒤에 시험이 바뀌어서 저장하지 않았습니다. 페이지를 다시 여세요.",
)
_HAS_NO_PLAN = Text(
    "`{id}` was not made of other assignments' questions.",
    "`{id}`은(는) 다른 과제의 문항으로 만든 시험이 아닙니다.",
)


class ExamChange(Change):
    """Only what is given changes. With `based_on`, a later revision is not overwritten."""

    title: Line = ""
    title_ko: Line = ""
    groups: list[QuestionGroup] = pydantic.Field(default=[], max_length=200)
    based_on: RowId | None = None


class NewExam(Change):
    """An `id` and a `title` each follow from the other."""

    id: Line = ""
    title: Line = ""
    title_ko: Line = ""
    groups: list[QuestionGroup] = pydantic.Field(max_length=200)
    minutes: Minutes
    code: TypedCode | None = None
    opens: Line | None = None
    closes: Line | None = None


def create_exam(
    database: Database,
    catalog: Catalog,
    actor: audit.Actor,
    new: NewExam,
    course: Path | None = None,
) -> str:
    """Gives its id. It is hidden from the moment that it exists."""
    title = new.title or new.title_ko or new.id
    if not (id := new.id.lower() or _id_from(title)):
        raise invalid(_NO_NAME)
    with database.reading() as session:
        _require_free(session, id)
    plan = make_plan(catalog, Text(title, new.title_ko), new.groups)
    _publish_sources(database, plan, course)
    candidate = exam_candidate(database, id, plan)
    terms = new.model_dump(include={"minutes", "code", "opens", "closes"})
    change = PolicyChange(**terms, hidden=True, attempts=0, practice="off")
    with database.writing() as session:
        _require_free(session, id)
        store_candidate(session, candidate)
        # A folder that was never published may have left a policy under this id.
        policy = policy_of(session, id).sqlmodel_update(Policy(assignment=id).model_dump())
        save_policy(session, actor, policy, change)
        go_live(session, actor, candidate.revision)
    return id


def change_exam(
    database: Database, catalog: Catalog, actor: audit.Actor, exam: str, change: ExamChange
) -> None:
    with database.reading() as session:
        _require_unstarted(session, catalog, exam)
    before, given = require_plan(database, exam), change.given()
    title = Text(change.title or before.title.en, given.get("title_ko", before.title.ko))
    plan = make_plan(catalog, title, change.groups)
    candidate = exam_candidate(
        database, exam, plan if "groups" in given else ExamPlan(title, before.groups)
    )
    with database.writing() as session:
        live = _require_unstarted(session, catalog, exam)
        if change.based_on not in (None, live.number):
            raise conflict(_CHANGED_MEANWHILE)
        if candidate.revision.digest != live.digest:
            store_candidate(session, candidate)
            go_live(session, actor, candidate.revision)
            _set_trials_aside(session, exam)


def delete_exam(database: Database, catalog: Catalog, actor: audit.Actor, exam: str) -> None:
    """It is withdrawn, so its revisions and its log stay."""
    with database.writing() as session:
        live = _require_unstarted(session, catalog, exam)
        _set_trials_aside(session, exam)
        candidate = candidates.from_folder(FolderEntry(exam, "removed", live))
        store_candidate(session, candidate)
        go_live(session, actor, candidate.revision, hidden=True)


def require_plan(database: Database, exam: str) -> ExamPlan:
    if plan := plan_of_exam(database, exam):
        return plan
    raise invalid(_HAS_NO_PLAN.format(id=quoted(exam, 60)))


def _id_from(title: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", title.lower()))[:MAX_ID_LENGTH].rstrip("-")


def _require_free(session: Session, id: str) -> None:
    """Those in the course folder are left to `exam_candidate`."""
    if live := live_revision(session, id):
        raise conflict(_TAKEN.format(id=id, what=_WITHDRAWN if live.is_withdrawn else _LIVE))
    if find_column(session, id):
        raise conflict(_TAKEN.format(id=id, what=_COLUMN))


def _require_unstarted(session: Session, catalog: Catalog, exam: str) -> Revision:
    require_exam(session, catalog, exam)
    if count := count_started(session, exam):
        raise conflict(_STARTED.format(id=exam, count=count))
    live = live_revision(session, exam)
    if live is None or live.is_withdrawn:
        raise conflict(_CHANGED_MEANWHILE)
    return live


def _set_trials_aside(session: Session, exam: str) -> None:
    started = select(Sitting).filter_by(assignment=exam, is_current=True)
    for trial in session.exec(started.where(col(Sitting.started_at).is_not(None))).all():
        set_trial_aside(session, trial)


def _publish_sources(database: Database, plan: ExamPlan, course: Path | None) -> None:
    """In a course that was never served, as its first start would."""
    with database.reading() as session:
        if has_order(session):
            return
    folders = course_plan(database, course)
    wanted = {pick.source for group in plan.groups for pick in group.picks}
    entries = compare_folder(database, folders).values()
    found = [candidates.from_folder(it) for it in entries if it.id in wanted and it.live is None]
    with database.writing() as session:
        for candidate in found:
            candidate.revision.origin = "start"
            store_candidate(session, candidate)
            go_live(session, None, candidate.revision)
    proposals.adopt_folder(database, folders, course)
