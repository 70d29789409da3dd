"""The web application, with the queue running beside it."""

import asyncio
import contextlib
import gc
import importlib.metadata
from collections.abc import AsyncIterator, Callable

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from sqlalchemy.exc import OperationalError

from genserver.app.housekeeping import keep_mailing, keep_purging
from genserver.app.shutdown import stop
from genserver.features.context import Server
from genserver.features.privacy.erasure import keep_finishing_erasures
from genserver.features.regrades.runner import keep_regrading
from genserver.features.submissions.failed_uploads import log_failed_uploads
from genserver.http.api import (
    assignments,
    grades,
    insight,
    invitations,
    marking,
    metrics,
    operations,
    people,
    policy,
    public,
    submissions,
    tokens,
)
from genserver.http.api.schemas import ErrorReply
from genserver.http.middleware.body_limit import BodyLimit
from genserver.http.middleware.concurrency_limits import ConcurrencyLimit
from genserver.http.middleware.request_log import RequestLog
from genserver.http.pages import lti_launch
from genserver.http.pages.routes import router as pages
from genserver.http.server.error_handlers import add_error_handlers
from genserver.integrations.lti.watching import keep_lms_informed
from genserver.ops.backup_schedule import keep_backing_up
from genserver.ops.health import keep_watch


async def _course_chores(server: Server) -> None:
    places = server.queue.slow_places
    regrading = keep_regrading(server.database, server.pool, server.catalog, places)
    await asyncio.gather(
        regrading,
        keep_backing_up(server),
        keep_lms_informed(server.database, server.catalog),
        keep_purging(server.database),
        keep_finishing_erasures(server.database),
    )


def create_app(server: Server, on_ready: Callable[[], None]) -> FastAPI:
    @contextlib.asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        await server.pool.start()
        chores = (
            server.queue.run(),
            keep_watch(server),
            server.queue.once_for_all(
                "mail", lambda: keep_mailing(server.database, server.settings)
            ),
            server.queue.once_for_all("chores", lambda: _course_chores(server)),
        )
        spared = asyncio.all_tasks()
        tasks = [asyncio.create_task(each) for each in chores]
        gc.freeze()  # What start-up made stays for good, so collections need not walk it.
        on_ready()
        yield
        # Whatever is being graded stays queued, and is graded after the restart.
        await stop(tasks, spared)
        with contextlib.suppress(OperationalError):
            log_failed_uploads(server.database, server.condition.failed_uploads)
        server.pool.stop()

    # FastAPI's own documentation pages load scripts from another host.
    version = importlib.metadata.version("gencourse")
    app = FastAPI(
        title="gencourse", version=version, lifespan=lifespan, docs_url=None, redoc_url=None
    )
    app.state.server = server
    for api in (
        submissions,
        assignments,
        grades,
        tokens,
        invitations,
        people,
        policy,
        marking,
        insight,
        operations,
    ):
        app.include_router(
            api.router, prefix="/api/v1", responses={"default": {"model": ErrorReply}}
        )
    app.include_router(public.router)
    app.include_router(metrics.router)
    app.include_router(pages, include_in_schema=False)
    app.include_router(lti_launch.router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("genserver.http.pages", "static")]))
    app.add_middleware(BodyLimit)
    app.add_middleware(ConcurrencyLimit)
    app.add_middleware(RequestLog)
    add_error_handlers(app)
    return app
