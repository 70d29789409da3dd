"""Scheduled backups. The files are the schedule's memory, so a restart neither skips nor adds one."""

import asyncio
import contextlib
import logging
import math
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import NoReturn

from anyio.to_thread import run_sync

from gengrader.core.text import as_text
from genserver.core.clock import now
from genserver.core.errors import AppError
from genserver.core.settings import Settings
from genserver.db.backup_file import save_backup
from genserver.db.data_folder import BACKUPS
from genserver.db.temp_folders import remove_abandoned_temp_folders
from genserver.features.context import Server

_NAME = "scheduled-%Y%m%dT%H%M%SZ.zip"
_LOOK_EVERY_SECONDS = 60
_RETRY_SECONDS = 600

log = logging.getLogger(__name__)


def backup_folder(settings: Settings) -> Path:
    return settings.backup_folder or settings.data / BACKUPS


def scheduled_backups(settings: Settings, until: datetime) -> dict[Path, datetime]:
    """Oldest first, with the time in each one's name, which copying does not change.

    One that is dated after `until` was made under another clock. Its age is unknown, so it is left
    out, like any file that we did not name: it is neither counted nor deleted.
    """
    found = {}
    for file in sorted(backup_folder(settings).glob("scheduled-*")):
        with contextlib.suppress(ValueError):
            at = datetime.strptime(file.name, _NAME).replace(tzinfo=UTC)
            if at <= until and file.name == at.strftime(_NAME) and file.is_file():
                found[file] = at
    return found


def last_backup_time(settings: Settings) -> float:
    """As `time.time()`; 0 if there is none."""
    with contextlib.suppress(OSError, ValueError):
        return max(scheduled_backups(settings, now()).values()).timestamp()
    return 0


async def backup_loop(server: Server) -> NoReturn:
    period = server.settings.backup_hours * 3600
    # By a clock that cannot be set, so that one that keeps jumping does not use up the history.
    made_at = -math.inf
    while True:
        await asyncio.sleep(min(period or _LOOK_EVERY_SECONDS, _LOOK_EVERY_SECONDS))
        try:
            await run_sync(remove_abandoned_temp_folders, server.settings.data)
            may_be_due = period and time.monotonic() - made_at >= period
            if may_be_due and await run_sync(_back_up_if_due, server, period):
                made_at = time.monotonic()
            server.health.backup_fault = None
        except Exception as error:
            fault = error.message if isinstance(error, AppError) else as_text(str(error))
            server.health.backup_fault = fault
            log.error("the scheduled backup failed", extra={"error": fault.en})
            await asyncio.sleep(min(period, _RETRY_SECONDS))


def _back_up_if_due(server: Server, period: float) -> bool:
    settings, at = server.settings, now()
    earlier = scheduled_backups(settings, at)
    if earlier and (at - max(earlier.values())).total_seconds() < period:
        return False
    target = backup_folder(settings) / at.strftime(_NAME)
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    save_backup(server.database, target)
    log.info("backed up", extra={"file": str(target)})
    # Only now, so that failing backups never use up the good ones.
    for file in [file for file in reversed(earlier) if file != target][settings.backups_kept - 1 :]:
        file.unlink(missing_ok=True)
    return True
