"""A regrade: its progress, its preview, and the decision."""

from fastapi import APIRouter, Response

from gengrader.core.text import Text
from genserver.features.catalog import require_assignment
from genserver.features.regrades import regrades
from genserver.http.pages.auth import Instructor
from genserver.http.pages.formats import url
from genserver.http.pages.forms import Posted
from genserver.http.pages.rendering import go_to, page

_APPLIED = Text(
    "The regrade is applied. Grades that changed: {count}.",
    "재채점을 적용했습니다. 성적이 바뀐 학생은 {count}명입니다.",
)
_DISCARDED = Text(
    "The regrade is discarded. No grade has changed.",
    "재채점을 취소했습니다. 바뀐 성적은 없습니다.",
)

router = APIRouter()


@router.post("/policy/{id}/regrade")
def start(id: str, visit: Instructor) -> Response:
    return go_to(visit.request, url("regrades", regrades.start(visit.database, visit.catalog, id)))


@router.get("/regrades/{id}")
def preview(id: int, visit: Instructor) -> Response:
    regrade = regrades.preview(visit.database, visit.catalog, id)
    require_assignment(visit.catalog, regrade.assignment)
    return page(
        visit.request, "regrade.html", regrade=regrade, listing=visit.catalog[regrade.assignment]
    )


@router.post("/regrades/{id}")
def decide(id: int, visit: Instructor, form: Posted) -> Response:
    if "apply" in form:
        regrade = regrades.apply(visit.database, visit.catalog, visit.person, id)
        notice = _APPLIED.format(count=len(regrade.changes))
    else:
        regrade, notice = regrades.preview(visit.database, visit.catalog, id), _DISCARDED
        regrades.discard(visit.database, id)
    return go_to(visit.request, url("policy", regrade.assignment), notice)
