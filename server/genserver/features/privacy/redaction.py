"""Taking someone who is erased out of what staff wrote about others."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from genserver.db.database import rows
from genserver.db.models import (
    Accommodation,
    Appeal,
    AuditEntry,
    GroupHint,
    HandLetter,
    LineComment,
    Mark,
    Notice,
    Override,
    Person,
    RubricItem,
)
from genserver.features.privacy.mentions import Known, Mentions

# Each table's key, and its columns that hold someone's words.
_WRITTEN: dict[Any, tuple[list[str], list[str]]] = {
    AuditEntry: (["id"], ["reason", "changes"]),
    Override: (["person_id", "assignment"], ["reason"]),
    Accommodation: (["person_id"], ["reason"]),
    HandLetter: (["person_id"], ["reason"]),
    Appeal: (["id"], ["text", "answer"]),
    Mark: (["id"], ["comment"]),
    LineComment: (["id"], ["text"]),
    GroupHint: (["id"], ["text", "text_ko"]),
    RubricItem: (["id"], ["text", "korean"]),
    Notice: (["id"], ["text", "text_ko"]),
}
# The log's fields whose values are our own words, which an id such as `ta` must leave alone.
_OUR_WORDS = {"role", "state", "section", "from_section", "timezone", "issuer"}
_OUR_WORDS |= {"opens", "due", "closes", "until", "letter", "letters"}


class Redaction:
    """The search is long, so it is done in a read. Only what it found is changed in the write."""

    def __init__(self, session: Session, person: Person) -> None:
        details = select(Person.id, Person.login, Person.name, Person.email)
        self._others = {id: known for id, *known in session.exec(details) if id != person.id}
        taken = {word for known in self._others.values() for word in known}
        self._mentions = Mentions(_known_by(session, person, taken), taken)
        self._found = list(self._search(session, person))

    def apply(self, session: Session) -> None:
        for table, key in self._found:
            if row := session.get(table, key):
                about = getattr(row, "person_id", None)
                for name in _WRITTEN[table][1]:
                    setattr(row, name, self._without(getattr(row, name), about))
                if table in (Mark, RubricItem):
                    row.version += 1  # Or a page that is still open would put the name back.

    def _search(self, session: Session, person: Person) -> Iterator[tuple[Any, tuple[Any, ...]]]:
        for table, (key, written) in _WRITTEN.items():
            names = {*key, *written, *({"person_id"} & table.model_fields.keys())}
            for row in rows(session, select_columns(*(col(getattr(table, it)) for it in names))):
                about, texts = getattr(row, "person_id", None), [getattr(row, it) for it in written]
                if about != person.id and any(self._without(it, about) != it for it in texts):
                    yield table, tuple(getattr(row, name) for name in key)

    def _without(self, value: Any, about: int | None) -> Any:
        if isinstance(value, dict):
            return {
                name: pair if name in _OUR_WORDS else self._without(pair, about)
                for name, pair in value.items()
            }
        if isinstance(value, list):
            return [self._without(each, about) for each in value]
        if value and isinstance(value, str):
            return self._mentions.without(value, self._others.get(about or 0, ()))
        return value


def _known_by(session: Session, person: Person, taken: set[str]) -> Known:
    """Also what they were known by before a correction, unless that is now someone else's."""
    known = {"id": {person.login}, "name": {person.name}, "email": {person.email}}
    theirs = select(AuditEntry.changes).where(
        AuditEntry.person_id == person.id, col(AuditEntry.assignment).is_(None)
    )
    for changes in session.exec(theirs):
        for name in known.keys() & changes.keys():
            known[name] |= {each for each in changes[name] if each and each not in taken}
    return Known(known["id"], known["name"], known["email"])
