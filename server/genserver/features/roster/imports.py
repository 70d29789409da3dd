"""Changing who is in the course: all of a change, or none of it."""

from collections.abc import Mapping, Sequence

from sqlmodel import Session, select

from gengrader.core.text import Text
from genserver.core.errors import AppError
from genserver.db.database import Database
from genserver.db.models import Person
from genserver.features import audit
from genserver.features.people import accounts, tokens
from genserver.features.roster import renames, sections
from genserver.features.roster.plan import Plan, RosterChange, plan_import
from genserver.spreadsheets.roster import Roster

_NOT_AS_PREVIEWED = Text(
    "Nothing was imported, because it would no longer do what the preview showed: the columns, the "
    "students or their grades have changed since. Check the new preview, then import again.",
    "미리 보기 이후에 열 지정이나 학생 정보, 성적이 달라져서 아무것도 가져오지 않았습니다. 새 미리 "
    "보기를 확인한 뒤 다시 가져오세요.",
)


class NotAsPreviewed(AppError):
    def __init__(self) -> None:
        super().__init__(409, "conflict", _NOT_AS_PREVIEWED)


def import_roster(
    database: Database,
    actor: audit.Actor,
    roster: Roster,
    *,
    dry_run: bool = False,
    drop_absent: bool = False,
    rename: bool = False,
    previewed: str | None = None,
) -> Plan:
    """A column that the file lacks keeps its stored values. `previewed` is a plan's digest."""
    with database.reading() if dry_run else database.writing() as session:
        people = {person.login: person for person in session.exec(select(Person))}
        choices = {"drop_absent": drop_absent, "rename": rename}
        plan = plan_import(roster, people, sections.known_sections(session), **choices)
        extended = sections.sections_with_extensions(session)
        movers = {
            people[each.stored_id].id: each
            for each in plan.students
            if each.kind != "added" and extended.intersection(each.changes.get("section", ()))
        }
        if not dry_run:
            _foresee(session, movers)
            if previewed not in (None, plan.digest):
                raise NotAsPreviewed
            _carry_out(session, actor, people, plan)
    if dry_run and movers:  # Only this part of a preview needs its turn at writing.
        with database.writing() as session:
            _foresee(session, movers)
    return plan


def drop(database: Database, actor: audit.Actor, whom: Sequence[accounts.Who]) -> list[Person]:
    """Staff too. Their work stays, and adding them again brings them back."""
    with database.writing() as session:
        people = [accounts.require(session, who) for who in whom]
        for person in people:
            drop_person(session, actor, person)
        return people


def drop_person(session: Session, actor: audit.Actor, person: Person) -> None:
    if person.is_instructor:
        accounts.require_another_instructor(session, person)
    if person.is_active:
        person.is_active = False
        tokens.revoke_everything(session, person)
        audit.record(session, actor, "dropped", person=person)


def _foresee(session: Session, movers: Mapping[int, RosterChange]) -> None:
    moves = {id: change.changes["section"][1] for id, change in movers.items()}
    for id, effects in sections.preview_moves(session, moves).items():
        movers[id].grades = effects


def _carry_out(
    session: Session, actor: audit.Actor, people: Mapping[str, Person], plan: Plan
) -> None:
    added = {each.id: Person(login=each.id) for each in plan.students if each.kind == "added"}
    session.add_all(added.values())
    session.flush()
    moves, new_ids = {}, []
    for change in plan.students:
        person = added.get(change.id) or people[change.stored_id]
        if change.kind == "dropped":
            drop_person(session, actor, person)
        if change.kind in ("dropped", "absent", "proposed", "unchanged"):
            continue
        if change.kind == "renamed":
            new_ids.append((person, change.id))
        before = {name: old for name, (old, _) in change.changes.items() if name != "id"}
        after = {name: change.changes[name][1] for name in before}
        action = "restored" if change.was_dropped else "added" if change.id in added else "updated"
        if after or action != "updated":
            audit.record(session, actor, action, person=person, before=before, after=after)
        if change.kind == "added":
            person.sqlmodel_update(after)
            continue
        if "section" in after:
            moves[person.id] = after.pop("section")
        accounts.change_details(session, person, after | {"is_active": True})
    renames.change_ids(session, actor, new_ids)
    sections.move(session, actor, moves)
