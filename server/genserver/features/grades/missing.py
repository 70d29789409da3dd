"""For whom an assignment has closed, so that missing work is a zero.

It is worked out when asked, and never stored. So it follows the clock, an extension, a move and a
new student with no step that could be forgotten.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Executable, select, union
from sqlmodel import Session, bindparam, col

from genserver.db.database import rows
from genserver.db.models import (
    Accommodation,
    AuditEntry,
    Extension,
    Person,
    Policy,
    Sitting,
    Submission,
)
from genserver.features.catalog import Catalog
from genserver.features.policy.effective import GrantedExtension, effective_policy
from genserver.features.policy.queries import course_zone, policies_of
from genserver.features.policy.terms import load_effective_policies

NOT_ACCEPTED = "not_accepted"  # The log's action for an upload that we failed to store.

_TERMS = {"due", "closes", "grace_minutes", "hidden"}
_EXTENSIONS = select(
    *map(col, (Extension.assignment, Extension.person_id, Extension.section, Extension.until))
).where(col(Extension.until).is_not(None))
_WITH_OWN_TIME = (
    select(col(Person.id), col(Person.section), col(Accommodation.days))
    .outerjoin(Accommodation)
    .where(
        col(Accommodation.days).is_not(None) | col(Person.id).in_(select(col(Extension.person_id)))
    )
)
_SENT = select(col(Submission.assignment), col(Submission.person_id)).filter_by(is_practice=False)
_STALLED: Executable = union(
    _SENT.filter_by(status="error"),
    _SENT.where(col(Submission.is_held_back)),
    select(col(AuditEntry.assignment), col(AuditEntry.person_id)).filter_by(action=NOT_ACCEPTED),
)
_UNHANDED = select(col(Sitting.person_id)).filter_by(assignment=bindparam("id"), is_open=True)


@dataclass
class Closing:
    """An assignment that has closed for the class, and those who are the exceptions."""

    open_sections: set[str] = field(default_factory=set)
    open_people: set[int] = field(default_factory=set)
    stalled: set[int] = field(default_factory=set)  # We have yet to store or grade their work.
    is_withheld: bool = False  # From an LMS, as an exam is until its marks are released.

    def is_closed(self, person_id: int, section: str) -> bool:
        return section not in self.open_sections and person_id not in self.open_people

    def is_zero(self, person_id: int, section: str) -> bool:
        """For someone who has no grade in it, and nothing in the queue."""
        return self.is_closed(person_id, section) and person_id not in self.stalled


def load_closings(session: Session, catalog: Catalog, at: datetime) -> dict[str, Closing]:
    """By assignment. No one could submit to one that is hidden, broken or unpublished."""
    zone = course_zone(session)
    offered = [id for id, listing in catalog.items() if listing.revision and not listing.fault]
    closed = {
        id: policy
        for id, policy in policies_of(session, offered).items()
        if not policy.hidden and effective_policy(policy, zone).is_closed(at)
    }
    if not closed:
        return {}
    granted: defaultdict[tuple[str, int | str], list[GrantedExtension]] = defaultdict(list)
    for id, person_id, section, until in rows(session, _EXTENSIONS):
        granted[id, person_id or section].append(GrantedExtension(until, 0))
    closings = {id: Closing() for id in closed}

    def is_open(id: str, *whom: int | str, days: int = 0) -> bool:
        theirs = [each for key in whom for each in granted.get((id, key), ())]
        return not effective_policy(closed[id], zone, theirs, days).is_closed(at)

    for id, whom in granted:
        if id in closed and isinstance(whom, str) and is_open(id, whom):
            closings[id].open_sections.add(whom)
    for person_id, section, days in rows(session, _WITH_OWN_TIME):
        for id in closed:
            has_more = days or (id, person_id) in granted
            if has_more and is_open(id, person_id, section, days=days or 0):
                closings[id].open_people.add(person_id)
    for id, person_id in rows(session, _STALLED):
        if id in closed and person_id:
            closings[id].stalled.add(person_id)
    for id in (id for id, policy in closed.items() if policy.is_exam):
        everyone = load_effective_policies(session, id).items()
        closings[id].open_people = {who for who, it in everyone if not it.is_closed(at)}
        closings[id].stalled.update(who for (who,) in rows(session, _UNHANDED, {"id": id}))
        closings[id].is_withheld = not closed[id].marks_released
    return closings


def ever_closed(session: Session, catalog: Catalog) -> set[str]:
    """The assignments that were closed, and shown, just before some change to their policy."""
    policies = policies_of(session, catalog)
    terms = {id: it.model_dump(mode="json", include=_TERMS) for id, it in policies.items()}
    log = select(col(AuditEntry.assignment), col(AuditEntry.at), col(AuditEntry.changes))
    newest_first = log.filter_by(action="policy").order_by(col(AuditEntry.id).desc())
    zone, found = course_zone(session), set()
    for id, at, changes in rows(session, newest_first):
        if id in terms:
            terms[id] |= {name: old for name, (old, _) in changes.items() if name in _TERMS}
            then = Policy.model_validate({"assignment": id, **terms[id]})
            if not then.hidden and effective_policy(then, zone).is_closed(at):
                found.add(id)
    return found
