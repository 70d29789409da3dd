"""A regrade: its progress, its preview, and the decision."""

from fastapi import APIRouter, Response

from gengrader.core.text import Text
from genserver.features.catalog import require_assignment
from genserver.features.regrades import regrades
from genserver.http.pages.auth import Instructor
from genserver.http.pages.formats import url
from genserver.http.pages.forms import Posted
from genserver.http.pages.rendering import redirect, render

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
def start(id: str, ctx: Instructor) -> Response:
    return redirect(ctx.request, url("regrades", regrades.start(ctx.database, ctx.catalog, id)))


@router.get("/regrades/{id}")
def preview(id: int, ctx: Instructor) -> Response:
    regrade = regrades.preview(ctx.database, ctx.catalog, id)
    require_assignment(ctx.catalog, regrade.assignment)
    return render(
        ctx.request, "regrade.html", regrade=regrade, listing=ctx.catalog[regrade.assignment]
    )


@router.post("/regrades/{id}")
def decide(id: int, ctx: Instructor, form: Posted) -> Response:
    if "apply" in form:
        regrade = regrades.apply(ctx.database, ctx.catalog, ctx.person, id)
        notice = _APPLIED.format(count=len(regrade.changes))
    else:
        regrade, notice = regrades.preview(ctx.database, ctx.catalog, id), _DISCARDED
        regrades.discard(ctx.database, id)
    return redirect(ctx.request, url("policy", regrade.assignment), notice)
