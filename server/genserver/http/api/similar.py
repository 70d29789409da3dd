from fastapi import APIRouter

from genserver.features.reports.similar.views import SimilarPair, list_similar
from genserver.http.api.auth import Staff
from genserver.http.context import ServerDep

router = APIRouter()


@router.get("/assignments/{id}/similar", response_model_exclude_none=True)
async def get_similar(id: str, server: ServerDep, caller: Staff) -> list[SimilarPair]:
    """Staff: pairs of students whose code or paragraphs are alike, strongest first."""
    return await list_similar(server, id)
