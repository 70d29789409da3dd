from anyio.to_thread import run_sync
from fastapi import APIRouter, Response

from genserver.features.grades.status import AssignmentStatus, status_of
from genserver.features.instances.handouts import handout
from genserver.features.instances.instances import graded_instance, new_practice_instance
from genserver.features.policy.access import require_opened
from genserver.http.api.auth import Caller
from genserver.http.api.schemas import ZIP_REPLY
from genserver.http.context import Language, TheServer
from genserver.http.downloads import zipped

router = APIRouter()


@router.get("/assignments")
def list_assignments(
    server: TheServer, caller: Caller, language: Language
) -> list[AssignmentStatus]:
    """Each assignment, with the caller's deadlines, attempts and grade."""
    return status_of(server.database, server.catalog, caller, caller, language)


@router.get("/assignments/{id}/handout", response_class=Response, responses=ZIP_REPLY)
async def get_handout(id: str, server: TheServer, caller: Caller, language: Language) -> Response:
    """The caller's own handout, in the language of `Accept-Language` or `?lang=`."""
    listing = await run_sync(require_opened, server.database, server.catalog, caller, id)
    instance = await graded_instance(server.database, server.pool, caller, id)
    return zipped(await handout(server.pool, listing, instance, language), id)


@router.post("/assignments/{id}/practice", response_class=Response, responses=ZIP_REPLY)
async def start_practice(
    id: str, server: TheServer, caller: Caller, language: Language
) -> Response:
    """The handout of a fresh instance. Work sent with its `instance` label changes no grade."""
    listing = await run_sync(require_opened, server.database, server.catalog, caller, id)
    instance = await new_practice_instance(server.database, server.pool, caller, id)
    return zipped(await handout(server.pool, listing, instance, language), f"{id}-practice")
