"""Where one person's exam stands, and how long they have."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from genserver.features.policy.effective import EffectivePolicy

SittingState = Literal["upcoming", "ready", "running", "over", "missed"]


class ExamClock(BaseModel):
    state: SittingState
    minutes: float  # With their time factor.
    needs_code: bool
    started_at: datetime | None
    ends_at: datetime | None
    # By the server's clock. Before the start: what they would get now, or at the opening.
    seconds_left: float
    released: bool  # The marks.


def exam_clock(effective: EffectivePolicy, at: datetime, *, is_trial: bool = False) -> ExamClock:
    """Staff may start a trial at any time."""
    policy, ends_at, left = effective.policy, effective.ends_at, effective.allowed
    state: SittingState = "ready"
    if ends_at:
        state, left = "over" if at > ends_at else "running", ends_at - at
    elif not is_trial:
        start = max(at, policy.opens or at)
        if closing := effective.last_moment():
            left = min(left, closing - start)
        state = "upcoming" if start > at else "missed" if effective.is_closed(at) else "ready"
    return ExamClock(
        state=state,
        minutes=round(effective.allowed.total_seconds() / 60, 4),
        needs_code=bool(policy.code) and not is_trial,
        started_at=effective.sitting.started_at,
        ends_at=ends_at,
        seconds_left=round(max(left.total_seconds(), 0), 3),
        released=policy.marks_released,
    )
