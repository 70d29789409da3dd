"""The hints that are in force, and the one that an answer gets.

A hint was written for a relation to one key, or for how code differs from one reference. So it is
shown only while its `basis` is the digest of all that decides the assignment's verdicts.
"""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from sqlmodel import Session, bindparam, col, select

from gengrader.assignments.exam_plan import Pick
from gengrader.core.text import Text
from gengrader.core.traits import Trait, Traits
from genserver.db.models import Examination, GroupHint, Result, Revision
from genserver.features.revisions.outlines import outline_of
from genserver.features.revisions.queries import live_revision

Check = Mapping[str, Any]
Hints = dict[str, list[GroupHint]]  # By the name of the question.

_OWN = (
    select(GroupHint)
    .where(GroupHint.assignment == bindparam("assignment"))
    .order_by(col(GroupHint.id))
)
_ANY = select(GroupHint.id).limit(1)
_HINT = Text("Hint: {hint}", "힌트: {hint}")


def is_unexplained(verdict: str, mistake: str | None) -> bool:
    return verdict in ("wrong", "crashed") and not mistake


def name_of(check: Check) -> str:
    """A quiz's place holds another question for each student."""
    return str(check.get("drawn") or check["id"])


def trait_of(hint: GroupHint) -> Trait:
    return Trait(hint.label, tuple(hint.point))


def own_hints(session: Session, assignment: str) -> Sequence[GroupHint]:
    """With those that are paused."""
    return session.exec(_OWN, params={"assignment": assignment}).all()


def has_any_hint(session: Session) -> bool:
    return session.connection().scalar(_ANY) is not None


def hints_in_force(session: Session, live: Revision) -> Hints:
    """An exam also has those of its sources, as the sources were when it copied them."""
    outline = outline_of(live)
    found: Hints = {}
    for hint in own_hints(session, live.assignment):
        if hint.basis == outline.grading:
            found.setdefault(hint.question, []).append(hint)
    ids = {question.source: id for id, question in outline.asked.items()}
    for source, part in outline.parts.items():
        if not (theirs := own_hints(session, source)):
            continue
        copied = session.exec(select(Revision).filter_by(assignment=source, digest=part.digest))
        bases = {outline_of(each).grading for each in copied}
        for hint in theirs:
            if hint.basis in bases and (id := ids.get(Pick(source, hint.question))):
                found.setdefault(id, []).append(hint)
    return found


def hint_for(traits: Traits, hints: Sequence[GroupHint]) -> GroupHint | None:
    """That of the simplest group that it is in."""
    simpler: set[str] = set()
    for trait in traits.each:
        for hint in hints:
            if trait.is_like(trait_of(hint)) and simpler.isdisjoint(hint.rivals):
                return hint
        simpler.add(trait.label)
    return None


class HintReader:
    """For the results of one assignment. A result with nothing unexplained costs no query."""

    def __init__(self, session: Session, assignment: str) -> None:
        self._session, self._assignment = session, assignment

    @functools.cached_property
    def _in_force(self) -> tuple[str, Hints]:
        live = has_any_hint(self._session) and live_revision(self._session, self._assignment)
        return (outline_of(live).grading, hints_in_force(self._session, live)) if live else ("", {})

    def words_for(self, result: Result, checks: Sequence[Check]) -> dict[str, Text]:
        """By the ids of the checks. Only the hint's own words: its group would give the key away."""
        wrong = [it for it in checks if is_unexplained(it["verdict"], it["mistake"])]
        basis, hints = self._in_force if wrong else ("", {})
        if not any(name_of(check) in hints for check in wrong):
            return {}
        found = self._session.get(Examination, result.submission_id)
        if not found or (found.result_id, found.basis) != (result.id, basis):
            return {}
        return {
            check["id"]: _HINT.format(hint=Text(hint.text, hint.text_ko))
            for check in wrong
            if (traits := found.traits.get(name := name_of(check)))
            if (hint := hint_for(Traits(**traits), hints.get(name, ())))
        }
