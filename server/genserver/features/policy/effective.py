"""The terms on which one student does one assignment: its policy, after their extensions."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from genserver.core.points import share
from genserver.core.timezones import days_late, days_later, end_of, end_of_late_day
from genserver.db.models import Policy

_WHOLE = 100_000  # 100%, in thousandths.


class GrantedExtension(NamedTuple):
    """What one extension gives."""

    until: datetime | None
    extra_attempts: int


class SittingTimes(NamedTuple):
    """Those of a `Sitting`."""

    open_until: datetime | None = None
    started_at: datetime | None = None
    waited_seconds: float = 0
    added_seconds: float = 0
    ended_at: datetime | None = None


NO_SITTING = SittingTimes()


@dataclass(frozen=True)
class EffectivePolicy:
    policy: Policy
    zone: ZoneInfo
    due: datetime | None
    closes: datetime | None
    attempts: int | None
    # In an exam: the time that they get, and their current sitting.
    allowed: timedelta = timedelta()
    sitting: SittingTimes = NO_SITTING

    @property
    def ends_at(self) -> datetime | None:
        """Of their sitting, once it has started.

        While it runs, it follows the policy, extensions and their time factor. The server then
        stores it, so that no later change opens a sitting again.
        """
        _, started_at, waited, added, ended_at = self.sitting
        if ended_at or not started_at:
            return ended_at
        end = started_at + self.allowed
        if window_end := self._closing():
            end = min(end, window_end + timedelta(seconds=waited))
        return max(end, started_at) + timedelta(seconds=added)

    @property
    def is_extended(self) -> bool:
        usual = effective_policy(self.policy, self.zone)
        return (self.due, self.closes) != (usual.due, usual.closes)

    def is_sitting(self, at: datetime) -> bool:
        return self.sitting.started_at is not None and not self.is_closed(at)

    def withholds(self, received_at: datetime, at: datetime) -> bool:
        """Whether the student may not yet know what that submission to an exam has earned."""
        if not (self.policy.is_exam and self.policy.marks_released):
            return self.policy.is_exam
        return self.is_sitting(at) and received_at >= (self.sitting.started_at or at)

    def after_attempt(self, received_at: datetime, *, is_hand_in: bool) -> "EffectivePolicy":
        """An exam's limit is on what the student submits in one sitting. Others are made up for."""
        if self.attempts is None or not self.policy.is_exam:
            return self
        is_earlier = not self.sitting.started_at or received_at < self.sitting.started_at
        return replace(self, attempts=self.attempts + (is_earlier or is_hand_in))

    def is_closed(self, at: datetime) -> bool:
        last = self.last_moment()
        return last is not None and at > last

    def deadline(self) -> datetime | None:
        """The last moment before closing; with no closing time, before work is late."""
        return self.last_moment() or self.last_moment(late_days=0)

    def is_unsealed(self, at: datetime) -> bool:
        """Whether the student may know what is kept until the deadline."""
        deadline = None if self.policy.is_exam else self.deadline()
        return at > deadline if deadline else self.policy.marks_released

    def may_practise(self, at: datetime) -> bool:
        if self.policy.is_exam:
            return self.policy.practice != "off" and self._is_released(at)
        return self.policy.practice == "open" or (
            self.policy.practice == "after-close" and self.is_closed(at)
        )

    def shows_solutions(self, at: datetime) -> bool:
        is_over = self._is_released(at) if self.policy.is_exam else self.is_closed(at)
        return self.policy.solutions == "after-close" and is_over

    def last_moment(self, late_days: int | None = None) -> datetime | None:
        """At which work is accepted; or at which it is no more than that many days late."""
        if late_days is None or self.policy.is_exam:
            return self.ends_at or self._closing()
        return self.due and end_of_late_day(self.due, late_days, self.zone) + self._grace

    def late_days(self, at: datetime) -> int:
        if self.due is None or self.policy.is_exam:
            return 0
        return days_late(self.due, at - self._grace, self.zone)

    def after_penalty(self, points: int, late_days: int) -> int:
        return share(points, max(_WHOLE - late_days * self.policy.late_penalty, 0), _WHOLE)

    def _closing(self) -> datetime | None:
        end = self.closes and max(end_of(self.closes), end_of(self.due or self.closes))
        return end and end + self._grace

    def _is_released(self, at: datetime) -> bool:
        return self.policy.marks_released and self.ends_at is not None and self.is_closed(at)

    @property
    def _grace(self) -> timedelta:
        return timedelta(minutes=self.policy.grace_minutes)


def effective_policy(
    policy: Policy, zone: ZoneInfo, extensions: Iterable[GrantedExtension] = (), extra_days: int = 0
) -> EffectivePolicy:
    """An extension only ever helps: the latest time counts, and extra attempts add up.

    The days of an accommodation come on top.
    """
    due, closes, extra_attempts = policy.due, policy.closes, 0
    if policy.is_exam:  # It has one window, and no late work.
        due = closes = closes or due
    # An extension moves the closing time as far as the due time, so the late window stays.
    window = max(end_of(closes) - end_of(due), timedelta()) if due and closes else timedelta()
    for until, more_attempts in extensions:
        deadline = due or closes
        if until and deadline and end_of(until) > end_of(deadline):
            due, closes = due and until, closes and until + window
        extra_attempts += more_attempts
    if extra_days:
        due, closes = (at and days_later(at, extra_days, zone) for at in (due, closes))
    attempts = policy.attempts + extra_attempts if policy.attempts else None
    return EffectivePolicy(policy, zone, due, closes, attempts)


def in_exam(effective: EffectivePolicy, time_factor: int, sitting: SittingTimes) -> EffectivePolicy:
    """The window grows by as much as their time does, so all can start equally late."""
    policy, closes = effective.policy, effective.closes
    usual = timedelta(minutes=policy.minutes or 0)
    allowed = usual * time_factor / 1000
    if closes and allowed > usual:
        if policy.opens:
            usual = min(usual, max(end_of(closes) - policy.opens, timedelta()))
        closes = end_of(closes) + usual * (time_factor - 1000) / 1000
    if closes and sitting.open_until:
        closes = max(closes, sitting.open_until)
    return replace(effective, due=closes, closes=closes, allowed=allowed, sitting=sitting)
