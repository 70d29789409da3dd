"""A person's export. It is made to be handed to them, so it shows no more than they may see."""

import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json
from sqlmodel import Session, SQLModel, select

from gengrader.core.instance import data_files, restore
from gengrader.core.text import LANGUAGES, Text
from genserver.core.clock import now
from genserver.db.database import Database
from genserver.db.models import (
    AuditEntry,
    Draft,
    Extension,
    FinalGrade,
    Finalization,
    ImportedColumn,
    ImportedScore,
    Instance,
    LineComment,
    Mark,
    Override,
    Person,
    Result,
    StoredGrade,
    Submission,
)
from genserver.features import audit
from genserver.features.appeals.reading import own_appeals
from genserver.features.grades.compute import compute_grade
from genserver.features.grades.queries import answer_key, load_grade_inputs
from genserver.features.instances.instances import as_stored
from genserver.features.notices.reading import own_notices
from genserver.features.people import accounts
from genserver.features.policy.queries import policies_of
from genserver.features.policy.sittings import running_sitting
from genserver.features.policy.terms import load_effective_policy
from genserver.features.privacy.export_columns import COLUMNS, LOGGED_CHANGES
from genserver.features.privacy.personal_data import rows_about
from genserver.features.submissions.records import files_of
from genserver.features.submissions.result_views import CheckView
from genserver.features.syllabus.columns import find_column

_ABOUT = Text(
    "Each JSON file is one table. Times are UTC, and points are in thousandths. The folders hold "
    "the files that were handed out, submitted, or saved as drafts.\n"
    "Left out are: passwords and tokens; answer keys; staff's own reasons; who wrote a "
    "comment on code; hidden columns of grades; a regrade that has not "
    "been applied; marks that are not released yet; and the results and handouts of an assignment "
    "that is hidden. An export made after they are released or shown includes the last two.\n",
    "JSON 파일 하나가 표 하나입니다. 시각은 UTC이고 점수는 1000분의 1점 단위입니다. 폴더에는 받은 "
    "과제 파일, 제출한 파일, 임시 저장한 내용이 들어 있습니다.\n"
    "비밀번호와 토큰, 정답, 담당자가 남긴 사유, 코드에 의견을 남긴 사람, 숨긴 성적 열, "
    "적용 전인 재채점, 공개 전인 채점 결과, 숨긴 과제의 "
    "결과와 과제 파일은 들어 있지 않습니다. 마지막 두 가지는 공개된 뒤에 다시 내보내면 포함됩니다.\n",
)


@dataclass(frozen=True)
class _Withheld:
    """Assignments, by what the person may not see of them yet."""

    handouts: set[str]
    results: set[str]
    marks: set[str]
    names: set[str]  # Hidden, and never handed to them.


def export(database: Database, actor: audit.Actor, who: accounts.Who) -> bytes:
    """A zip: a JSON file for each table, their instances, and what they sent or drafted."""
    with database.writing() as session:
        person = accounts.require(session, who)
        audit.record(session, actor, "exported", person=person)
    archive = io.BytesIO()
    with (
        database.reading() as session,
        zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer,
    ):
        for name, content in _files(session, person):
            writer.writestr(name, content)
    return archive.getvalue()


def _files(session: Session, person: Person) -> Iterator[tuple[str, bytes]]:
    yield "README.txt", f"{_ABOUT.en}\n{_ABOUT.ko}".encode()
    withheld = _withheld(session, person)
    for table, is_theirs in rows_about(person).items():
        if not (leave := COLUMNS[table].leave):
            continue
        listed: list[dict[str, Any]] = []
        for row in session.exec(select(table).where(is_theirs)):
            if _is_withheld(session, row, withheld):
                continue
            values = dict(row) | _as_they_see_it(session, row)
            listed.append({name: values[name] for name in leave})
            if isinstance(row, Submission):
                sent = files_of(session, row.id).items()
                yield from ((f"submissions/{row.id}/{path}", data) for path, data in sent)
            elif isinstance(row, Instance) and row.assignment not in withheld.handouts:
                given = data_files(restore(as_stored(row))).items()
                yield from ((f"instances/{row.id}/{name}", data) for name, data in given)
            elif isinstance(row, Draft):
                listed[-1]["path"] = _path_of(row, len(listed))
                yield listed[-1]["path"], row.content
        yield f"{table.__tablename__}.json", to_json(listed, indent=2)
    seen = {each: own_notices(session, person, each) for each in LANGUAGES}
    yield "notices.json", to_json(seen, indent=2)
    yield "appeals.json", to_json(own_appeals(session, person), indent=2)
    # What they did to others, without saying to whom.
    theirs = select(AuditEntry.at, AuditEntry.action, AuditEntry.assignment).filter_by(
        actor=person.login
    )
    done = [
        {"at": at, "action": what, "assignment": where} for at, what, where in session.exec(theirs)
    ]
    yield "actions.json", to_json(done, indent=2)


def _withheld(session: Session, person: Person) -> _Withheld:
    issued = select(Instance.assignment).filter_by(person_id=person.id)
    graded = select(StoredGrade.assignment).filter_by(person_id=person.id)
    extended = select(Extension.assignment).filter_by(person_id=person.id)
    logged = select(AuditEntry.assignment).filter_by(person_id=person.id)
    known = set(session.exec(issued))
    named = {*known, *session.exec(graded), *session.exec(extended), *session.exec(logged)}
    theirs = set() if person.is_staff else {id for id in named if id}
    policies = policies_of(session, theirs).items()
    hidden = {id for id, policy in policies if policy.hidden}
    unopened = {id for id, policy in policies if policy.opens and now() < policy.opens}
    unreleased = {id for id, policy in policies if not policy.marks_released}
    exams = {id for id, policy in policies if policy.is_exam}
    if sitting := running_sitting(session, person):
        unreleased.add(sitting.assignment)
    # An exam's instance may be drawn ahead of its start.
    unstarted = {id for id in exams if not load_effective_policy(session, id, person.id).ends_at}
    return _Withheld(
        handouts=hidden | unopened | unstarted,
        results=hidden | (exams & unreleased),
        marks=hidden | unreleased,
        names=hidden - known,
    )


def _is_withheld(session: Session, row: SQLModel, withheld: _Withheld) -> bool:
    match row:
        case Result():
            its = session.get_one(Submission, row.submission_id)
            return row.proposed_by is not None or its.assignment in withheld.results
        case ImportedScore():
            return session.get_one(ImportedColumn, row.column_id).hidden
        case FinalGrade() | AuditEntry(action="final_grade" | "hand_letter"):
            return not session.exec(select(Finalization.is_released)).first()
        case StoredGrade() | Override():
            return row.assignment in withheld.results
        case LineComment():
            return row.assignment in (withheld.marks if row.awaits_release else withheld.results)
        case Mark(effect=str()):
            return row.assignment in withheld.results or not _is_shown(session, row)
        case Mark():
            return row.assignment in withheld.marks
        case AuditEntry(action="mark", assignment=str(id), person_id=int(person_id)):
            inputs = load_grade_inputs(session, id, person_id)
            is_sealed = inputs.has_sealed and not inputs.effective_policy.is_unsealed(now())
            return is_sealed or id in withheld.marks
        case AuditEntry(action="line_comment"):  # It would add only who wrote the comment.
            return True
        case AuditEntry(action="column_score", assignment=str(id)):
            column = find_column(session, id)
            return column is None or column.hidden
        case AuditEntry() | Extension():
            return row.assignment in withheld.names
    return False


def _is_shown(session: Session, mark: Mark) -> bool:
    """On some submission that has its answer."""
    seen = load_grade_inputs(session, mark.assignment, mark.person_id).as_released(now())
    marked = (
        session.get_one(Submission, id)
        for id, marks in seen.answer_marks.items()
        if mark.question in marks
    )
    return any(
        answer_key(it.instance_id, (it.answers or {}).get(mark.question, "")) == mark.sha256
        for it in marked
    )


def _as_they_see_it(session: Session, row: SQLModel) -> dict[str, Any]:
    match row:
        case StoredGrade():  # The stored one counts marks that are not released.
            return compute_grade(
                load_grade_inputs(session, row.assignment, row.person_id).as_released(now())
            )._asdict()
        case Result():
            shown = CheckView.model_fields
            return {"checks": [{k: v for k, v in it.items() if k in shown} for it in row.checks]}
        case AuditEntry():
            allowed = LOGGED_CHANGES.get(row.action, ())
            return {"changes": {name: it for name, it in row.changes.items() if name in allowed}}
    return {}


def _path_of(draft: Draft, number: int) -> str:
    """Its names are the student's own text. The number keeps two from ever being the same."""
    name = draft.file_name or draft.field.removeprefix("typed:")
    plain = re.sub(r"[^\w.-]+|\.{2,}", "_", name)[-60:].strip(".")
    ending = "" if draft.file_name or "." in plain else ".txt"
    return f"drafts/{draft.instance_id}/{number}-{plain}{ending}"
