from anyio.to_thread import run_sync
from fastapi import APIRouter, Response

from genserver.features.grades.status import AssignmentStatus, list_statuses
from genserver.features.instances.handouts import build_handout
from genserver.features.instances.instances import draw_practice_instance, get_or_draw_instance
from genserver.features.policy.visibility import require_opened
from genserver.http.api.auth import Caller
from genserver.http.api.schemas import ZIP_REPLY
from genserver.http.context import Language, ServerDep
from genserver.http.downloads import zip_response

router = APIRouter()


@router.get("/assignments")
def list_assignments(
    server: ServerDep, caller: Caller, language: Language
) -> list[AssignmentStatus]:
    """Each assignment, with the caller's deadlines, attempts and grade."""
    return list_statuses(server.database, server.catalog, caller, caller, language)


@router.get("/assignments/{id}/handout", response_class=Response, responses=ZIP_REPLY)
async def get_handout(id: str, server: ServerDep, caller: Caller, language: Language) -> Response:
    """The caller's own handout, in the language of `Accept-Language` or `?lang=`."""
    listing = await run_sync(require_opened, server.database, server.catalog, caller, id)
    instance = await get_or_draw_instance(server.database, server.pool, caller, id)
    return zip_response(await build_handout(server.pool, listing, instance, language), id)


@router.post("/assignments/{id}/practice", response_class=Response, responses=ZIP_REPLY)
async def start_practice(
    id: str, server: ServerDep, caller: Caller, language: Language
) -> Response:
    """The handout of a fresh instance. Work sent with its `instance` label changes no grade."""
    listing = await run_sync(require_opened, server.database, server.catalog, caller, id)
    instance = await draw_practice_instance(server.database, server.pool, caller, id)
    return zip_response(
        await build_handout(server.pool, listing, instance, language), f"{id}-practice"
    )
