"""No clock, and no stray file, makes the schedule use up the history."""

import asyncio
import contextlib
import os
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from genserver.db.connect import connect
from genserver.features.context import HealthState
from genserver.ops import backup_schedule

TODAY = datetime(2031, 3, 10, 12, tzinfo=UTC)
DAY = timedelta(days=1)


def name(at):
    return f"scheduled-{at:%Y%m%dT%H%M%S}Z.zip"


WEEK = [name(TODAY - days * DAY) for days in range(7, 0, -1)]


@pytest.fixture
def folder(course):
    """With a week of daily backups, the last of them a day old."""
    (course.data / "backups").mkdir(parents=True)
    for each in WEEK:
        (course.data / "backups" / each).write_text("sample")
    return course.data / "backups"


@pytest.fixture
def run_schedule(course, folder, monkeypatch):
    """One run of a server, which wakes at each (hours since its start, what the clock says)."""

    def run(*wakings):
        ahead, present = iter(wakings), SimpleNamespace()

        async def wake(seconds):
            if (waking := next(ahead, None)) is None:
                raise asyncio.CancelledError
            present.hours, moment = waking
            course.clock.stop_at(moment)

        monkeypatch.setattr(backup_schedule, "asyncio", SimpleNamespace(sleep=wake))
        monkeypatch.setattr(
            backup_schedule, "time", SimpleNamespace(monotonic=lambda: present.hours * 3600)
        )
        with contextlib.closing(connect(course.settings)) as database:
            server = SimpleNamespace(
                settings=course.settings, database=database, health=HealthState()
            )
            with pytest.raises(asyncio.CancelledError):
                asyncio.run(backup_schedule.backup_loop(server))
        assert server.health.backup_fault is None
        return sorted(os.listdir(folder))

    return run


def minutes_from(clock):
    return [(minute / 60, clock + timedelta(minutes=minute)) for minute in range(10)]


def test_a_backup_from_the_future_is_neither_counted_nor_deleted(course, folder, run_schedule):
    future = folder / name(later := TODAY + 400 * DAY)
    future.write_text("sample")
    os.utime(future, (later.timestamp(),) * 2)
    expected = [*WEEK[1:], name(TODAY), future.name]
    assert run_schedule(*minutes_from(TODAY)) == expected
    assert run_schedule(*minutes_from(TODAY + DAY / 2)) == expected  # After a restart.
    assert backup_schedule.last_backup_time(course.settings) == TODAY.timestamp()
    assert run_schedule((0, TODAY + DAY)) == [*expected[1:-1], name(TODAY + DAY), future.name]


def test_a_clock_that_is_set_back_deletes_nothing_and_backups_go_on(run_schedule):
    past = TODAY - 3000 * DAY
    assert run_schedule(*minutes_from(past), (25, past + DAY)) == [
        *(name(past), name(past + DAY)),
        *WEEK,
    ]
    assert run_schedule((0, TODAY)) == [*WEEK[1:], name(TODAY)]


def test_a_clock_that_keeps_jumping_makes_one_backup_a_day(run_schedule):
    jumps = [(minute / 60, TODAY + 2 * minute * DAY) for minute in range(10)]
    assert run_schedule(*jumps) == [*WEEK[1:], name(TODAY)]


def test_stray_names_are_neither_counted_nor_deleted(folder, run_schedule):
    strays = ["scheduled-keepZ.zip", "scheduled-20319999T000000Z.zip", "scheduled-2031310T000Z.zip"]
    strays += [f"{WEEK[0]}.bak", WEEK[-1].replace("Z.", "Z (copy)Z.")]
    for each in strays:
        (folder / each).write_text("sample")
    (folder / name(TODAY - DAY / 4)).mkdir()
    (folder / name(TODAY - DAY / 3)).symlink_to("gone")
    strays += [name(TODAY - DAY / 4), name(TODAY - DAY / 3)]
    assert run_schedule(*minutes_from(TODAY)) == sorted([*WEEK[1:], name(TODAY), *strays])
