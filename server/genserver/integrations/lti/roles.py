"""What someone is in an LMS course, and how their role here follows that.

Moodle has no word for a TA. Its launch calls a non-editing teacher an Instructor (`mod/lti:manage`),
and its roster calls them a Learner (`moodle/course:manageactivities`). Only both together tell them
from a teacher and from a student.
"""

from collections.abc import Iterable

from sqlmodel import Session, col, exists, or_, select

from genserver.db.models import Identity, LmsCourse, Person, Submission
from genserver.features import audit
from genserver.features.people import accounts, tokens


def may_be_moodle(course: LmsCourse) -> bool:
    return course.product in ("moodle", "")  # An LMS need not name itself.


def role_from_launch(course: LmsCourse, listed: str | None, known: str) -> str:
    """For a launch as Instructor. `listed` is the roster's word, if it could be had."""
    if listed:
        return "instructor" if listed == "instructor" else "ta"
    if course.product != "moodle" and known != "ta":
        return "instructor"
    return known if known == "instructor" else "ta"


def role_from_nrps(course: LmsCourse, listed: str, known: str) -> str:
    """For a synchronization. `known` is what they were in this course until now."""
    is_teacher = may_be_moodle(course) and known in ("ta", "instructor")
    return "ta" if listed == "student" and is_teacher else listed


def overall_role(role: str, elsewhere: Iterable[str]) -> str:
    """Whoever teaches one linked course and assists in another is an instructor here."""
    return "instructor" if role == "ta" and "instructor" in elsewhere else role


def would_change(person: Person, lms_role: str) -> bool:
    """Between TA and instructor only."""
    return person.is_staff and not person.role_by_hand and lms_role not in ("student", person.role)


def sync_role(session: Session, actor: audit.Actor, identity: Identity, person: Person) -> None:
    """The last instructor stays one."""
    if not would_change(person, identity.role):
        return
    if [each.id for each in accounts.instructors(session)] != [person.id]:
        _change_role(session, actor, person, identity.role)


def promote_to_ta(session: Session, identity: Identity, person: Person) -> None:
    """Makes a TA of someone whom Moodle's roster had passed off as a student.

    Not if a real student may be behind that record: then an instructor decides.
    """
    is_used = or_(
        exists().where(col(Submission.person_id) == person.id),
        exists().where(col(Identity.person_id) == person.id, col(Identity.id) != identity.id),
    )
    if not (person.is_staff or person.password_hash or session.exec(select(is_used)).one()):
        tokens.revoke_all(session, person, *tokens.LIFETIMES)
        _change_role(session, None, person, "ta")


def _change_role(session: Session, actor: audit.Actor, person: Person, role: str) -> None:
    before, after = {"role": person.role}, {"role": role}
    audit.record(session, actor or person, "staff", person=person, before=before, after=after)
    person.role = role
