"""Whether work can be stored and graded. It is tried on a timer, so asking costs nothing."""

import asyncio
import logging
from typing import Literal, NoReturn

from anyio.to_thread import run_sync

from genserver.core.clock import now
from genserver.db.data_folder import is_full
from genserver.db.saved_settings import save_setting
from genserver.features.context import Server
from genserver.features.submissions.failed_uploads import log_failed_uploads

_WATCH_SECONDS = 3

log = logging.getLogger(__name__)


def health_of(server: Server) -> Literal["ok", "cannot_store", "cannot_grade"]:
    if server.health.storage_fault:
        return "cannot_store"
    return "ok" if server.scheduler.can_grade else "cannot_grade"


async def storage_check_loop(server: Server) -> NoReturn:
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        fault = await run_sync(_try_writing, server)
        if fault and not server.health.storage_fault:
            log.error("nothing can be stored", extra={"error": fault})
        elif server.health.storage_fault and not fault:
            log.warning("storing works again")
        server.health.storage_fault = fault


def _try_writing(server: Server) -> str | None:
    database = server.database
    try:
        # A write this small can still fit in the journal when no submission would.
        if is_full(database.folder):
            return "the disk is full"
        save_setting(database, "heartbeat", now().isoformat())
        log_failed_uploads(database, server.health.failed_uploads)
    except Exception as error:
        return str(getattr(error, "orig", error))
    return None
