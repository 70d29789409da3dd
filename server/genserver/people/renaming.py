"""Correcting an id. All else refers to `Person.id`, so work, grades and sign-in stay theirs."""

import hashlib

from pydantic import BaseModel, Field
from sqlmodel import Session, select, update

from gengrader.text import Text, quoted
from genserver import audit
from genserver.errors import Refusal, invalid
from genserver.gradebook.points import as_points_or_none
from genserver.people import accounts, merging, passwords
from genserver.people.sections import GradeEffect
from genserver.sheets.fields import student_id
from genserver.storage.database import Database
from genserver.storage.models import AuditEntry, Mark, Person, Standing

_SAME = Text("Their id is `{login}` already.", "이미 이 ID입니다: `{login}`")
_HAS_WORK = Text(
    "Nothing was changed, because the record under `{login}` ({name}) has work of its own "
    "({work}). If both are one person, merge them with --merge (`merge` in the API), which keeps "
    "all the work. If not, choose another id, or rename the other person first.",
    "`{login}`({name}) 기록에도 과제 내역이 있어({work}) 아무것도 바꾸지 않았습니다. 같은 사람이라면 "
    "--merge(API에서는 `merge`)로 합치세요. 양쪽 내역이 모두 보존됩니다. 다른 사람이라면 다른 ID를 "
    "쓰거나 그 사람의 ID를 먼저 바꾸세요.",
)


class Renaming(BaseModel):
    old: str
    new: str
    done: bool = False
    absorbed: merging.OtherRecord | None = None  # What was under the new id.
    grades: list[GradeEffect] = []
    # Stands for what there is to decide. It is empty if the new id is free.
    decision: str = Field(default="", exclude=True)


def rename(
    database: Database,
    actor: audit.Actor,
    old: accounts.Who,
    new: str,
    *,
    merge: bool = False,
    dry_run: bool = False,
    decided: str | None = None,
) -> Renaming:
    """With `decided`, it is only previewed unless that is its `decision`."""
    with database.writing() as session, session.begin_nested() as trial:
        person, login = accounts.require(session, old), accounts.checked_id(new)
        login = login if person.is_staff else student_id(login)
        if login == person.login:
            raise invalid(_SAME.format(login=login))
        outcome, before = Renaming(old=person.login, new=login), _grades(session, person)
        if other := accounts.find(session, login):
            outcome.absorbed = record = merging.described(session, other)
            merging.require_mergeable(session, person, other)
            if record.has_work and not (merge or dry_run):
                told = {"login": login, "name": quoted(other.name or "-"), "work": record.work()}
                raise Refusal(409, "has_work", _HAS_WORK.format(**told))
            merging.absorb(session, actor, person, other)
            outcome.grades = _effects(before, _grades(session, person))
            outcome.decision = hashlib.sha256(f"{other.id} {outcome!r}".encode()).hexdigest()
        change_id(session, actor, person, login)
        outcome.done = not dry_run and decided in (None, outcome.decision)
        if not outcome.done:
            trial.rollback()
    return outcome


def change_id(session: Session, actor: audit.Actor, person: Person, login: str) -> None:
    """To one that is free."""
    old = person.login
    audit.record(session, actor, "renamed", person=person, before={"id": old}, after={"id": login})
    # These hold an id as text, so that they outlive an erasure.
    session.exec(update(AuditEntry).filter_by(actor=old).values(actor=login))
    if person.is_staff:
        session.exec(update(Mark).filter_by(marker=old).values(marker=login))
    for tried in (old, login):  # They may have been trying the right id all along.
        passwords.forget_tries(session, tried)
    person.login = login


def _grades(session: Session, person: Person) -> dict[str, int | None]:
    theirs = select(Standing.assignment, Standing.score).filter_by(person_id=person.id)
    return dict(session.exec(theirs).all())


def _effects(before: dict[str, int | None], after: dict[str, int | None]) -> list[GradeEffect]:
    return [
        GradeEffect(
            assignment=id, before=as_points_or_none(before.get(id)), after=as_points_or_none(score)
        )
        for id, score in sorted(after.items())
        if score != before.get(id)
    ]
