"""What a student may see and do, and when. Staff pass every gate, so that they can try things."""

from datetime import datetime

from sqlmodel import Session, bindparam, select

from gengrader.text import Text
from genserver.course.catalog import Catalog, Listing, require_working
from genserver.errors import Refusal
from genserver.gradebook.tally import Work, tally
from genserver.policy.stored import course_zone, policies_of, policy_of
from genserver.policy.times import on_the_clock
from genserver.storage.database import Database
from genserver.storage.models import Person, now

_PERSON = select(Person.id).where(Person.id == bindparam("id"))

_GONE = Text(
    "Your account no longer exists, so nothing was stored.",
    "계정이 삭제되어 아무것도 저장하지 않았습니다.",
)
_NOT_YET = Text("This assignment opens at {time}.", "이 과제는 {time}에 열립니다.")
_CLOSED = Text(
    "This assignment closed at {time}, so the submission was not accepted. Ask your instructor if "
    "you need an extension.",
    "이 과제는 {time}에 접수가 끝나 제출을 받지 않았습니다. 기한 연장이 필요하면 담당 교수자에게 "
    "문의하세요.",
)
_NO_ATTEMPTS = Text(
    "You have no attempt left: the limit is {attempts}. Ask your instructor if you need another.",
    "제출 횟수 {attempts}회를 모두 사용했습니다. 더 필요하면 담당 교수자에게 문의하세요.",
)


def visible_to(session: Session, catalog: Catalog, person: Person) -> Catalog:
    if person.is_staff:
        return catalog
    return {
        id: catalog[id] for id, each in policies_of(session, catalog).items() if not each.hidden
    }


def require_opened(database: Database, catalog: Catalog, person: Person, id: str) -> Listing:
    """The handout and practice stay available after closing."""
    with database.reading() as session:
        policy = policy_of(session, id) if id in catalog else None
        # The refusal lists the assignments, and must not name a hidden one.
        is_unknown = policy is None or policy.hidden
        listing = require_working(
            visible_to(session, catalog, person) if is_unknown else catalog, id
        )
        if policy and policy.opens and now() < policy.opens and not person.is_staff:
            opens = on_the_clock(policy.opens, course_zone(session))
            raise Refusal(409, "not_open", _NOT_YET.format(time=opens))
        return listing


def require_still_here(session: Session, person_id: int) -> None:
    """They may have been erased since their request was let in."""
    if session.connection().scalar(_PERSON, {"id": person_id}) is None:
        raise Refusal(401, "bad_token", _GONE)


def require_another_attempt(work: Work, at: datetime) -> None:
    terms = work.terms
    if terms.closes and terms.is_closed(at):
        raise Refusal(409, "not_open", _CLOSED.format(time=on_the_clock(terms.closes, terms.zone)))
    if terms.attempts is not None and tally(work).attempts_used >= terms.attempts:
        raise Refusal(409, "out_of_attempts", _NO_ATTEMPTS.format(attempts=terms.attempts))
