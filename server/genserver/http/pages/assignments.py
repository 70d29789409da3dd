"""A student's assignments: the list, a statement, its history, and practice."""

from anyio.to_thread import run_sync
from fastapi import APIRouter, Response
from markupsafe import Markup

from genserver.features.grades.status import status_of
from genserver.features.instances.instances import (
    as_stored,
    new_practice_instance,
    practice_instances,
)
from genserver.features.policy.access import require_opened
from genserver.features.submissions import result_views
from genserver.http.pages.assignment_context import opened
from genserver.http.pages.auth import SignedIn, Viewer
from genserver.http.pages.formats import url, with_stacking_tables
from genserver.http.pages.rendering import go_to, page
from genserver.ops.client_download import client_url
from genserver.workers.page_jobs import WriteStatement

router = APIRouter()


@router.get("/assignments")
def assignments(visit: Viewer) -> Response:
    statuses = status_of(visit.database, visit.catalog, visit.person, visit.person, visit.language)
    install = {"address": visit.address, "client_url": client_url(visit.address)}
    return page(visit.request, "assignments.html", 200, statuses=statuses, **install)


@router.get("/assignments/{id}")
async def statement(id: str, visit: Viewer, practice: str = "") -> Response:
    mine, html = await opened(visit, id, practice), ""
    if mine.instance:
        job = WriteStatement(id, as_stored(mine.instance), visit.language)
        html = await visit.server.pool.run(job)
        for name in mine.listing.pictures:
            source = url("instances", mine.instance.label, "pictures", name)
            html = html.replace(f'src="{url(name)[1:]}"', f'src="{source}"')
    install = {"address": visit.address, "client_url": client_url(visit.address)}
    # Rendered from the author's Markdown, in which markup stays text.
    return mine.page("statement.html", statement=Markup(with_stacking_tables(html)), **install)


@router.get("/assignments/{id}/history")
async def history(id: str, visit: Viewer, practice: str = "") -> Response:
    mine, person = await opened(visit, id, practice), visit.person
    results = await run_sync(
        result_views.history, visit.database, visit.catalog, person, person, id, visit.language
    )
    practices = await run_sync(practice_instances, visit.database, person, id)
    return mine.page("history.html", results=results, practices=practices)


@router.post("/assignments/{id}/practice")
async def start_practice(id: str, visit: SignedIn) -> Response:
    await run_sync(require_opened, visit.database, visit.catalog, visit.person, id)
    instance = await new_practice_instance(visit.database, visit.server.pool, visit.person, id)
    return go_to(visit.request, url("assignments", id, practice=instance.label))
