"""What a student's open page follows of their sitting."""

from dataclasses import dataclass

from genserver.core.clock import now
from genserver.db.database import Database
from genserver.db.models import Person
from genserver.features.catalog import Catalog
from genserver.features.grades.exam_clock import ExamClock, exam_clock
from genserver.features.policy.sittings import current_sitting, running_sitting
from genserver.features.policy.terms import load_effective_policy
from genserver.features.policy.visibility import require_offered

_PREPARE_WITHIN_SECONDS = 3600


@dataclass(frozen=True)
class Room:
    clock: ExamClock
    sitting: str  # Another for each sitting and instance, and empty before the start.
    opens_in: float  # Seconds.
    is_handing_in: bool
    is_incomplete: bool  # Some of the draft could not be handed in.

    @property
    def is_near(self) -> bool:
        """Whether to draw their instance now, ahead of the rush."""
        is_waiting = self.clock.state in ("upcoming", "ready")
        return is_waiting and self.opens_in <= _PREPARE_WITHIN_SECONDS


def get_room(database: Database, catalog: Catalog, person: Person, id: str) -> Room | None:
    """None if it is no exam."""
    with database.reading() as session:
        _, policy = require_offered(session, catalog, person, id)
        if not policy.is_exam:
            return None
        effective = load_effective_policy(session, id, person.id)
        sitting = current_sitting(session, id, person.id)
    clock = exam_clock(effective, at := now(), is_trial=person.is_staff)
    opens = policy.opens if clock.state == "upcoming" else None
    over = sitting if clock.state == "over" else None
    return Room(
        clock,
        sitting=f"{sitting.id}.{sitting.instance_id}" if sitting and sitting.started_at else "",
        opens_in=((opens or at) - at).total_seconds(),
        is_handing_in=bool(over and over.is_open),
        is_incomplete=bool(over and over.fault),
    )


def exam_being_sat(database: Database, person: Person) -> str | None:
    with database.reading() as session:
        sitting = running_sitting(session, person)
    return sitting.assignment if sitting else None
