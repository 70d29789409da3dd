"""One student's work on one assignment, as staff see it, and what an instructor can do about it."""

import json

from anyio.to_thread import run_sync
from fastapi import APIRouter, Response

from gengrader.core.text import Text
from genserver.core.errors import invalid
from genserver.features.catalog import require_assignment
from genserver.features.grades.overrides import (
    OverrideChange,
    override,
    override_fields,
    override_of,
)
from genserver.features.grades.status import status_of
from genserver.features.instances.instances import as_stored, issued_instance
from genserver.features.people import accounts
from genserver.features.policy_changes.extensions import extension_fields, extensions_of
from genserver.features.submissions import result_views
from genserver.http.pages.auth import Instructor, Staff
from genserver.http.pages.formats import url
from genserver.http.pages.forms import Posted
from genserver.http.pages.rendering import go_to, page
from genserver.http.pages.results import files_to_read
from genserver.workers.page_jobs import WriteKey

_SAVED = Text("The grade is updated.", "성적을 바꿨습니다.")
_NO_POINTS = Text("Type the points.", "점수를 입력하세요.")
_POINTS_UNUSED = Text(
    "Nothing was saved, because you typed points and did not choose “Set the grade”. Choose it, "
    "or empty the points.",
    "점수를 입력했지만 ‘점수 지정’을 고르지 않아 저장하지 않았습니다. ‘점수 지정’을 고르거나 점수를 "
    "지우세요.",
)

router = APIRouter()


@router.get("/work/{id}")
async def work(id: str, student: str, visit: Staff, submission: int = 0) -> Response:
    database, catalog, viewer = visit.database, visit.catalog, visit.person
    require_assignment(catalog, id)
    listing, owner = catalog[id], await run_sync(accounts.get, database, student)
    statuses = await run_sync(status_of, database, {id: listing}, viewer, owner, visit.language)
    history = await run_sync(
        result_views.history, database, catalog, viewer, owner, id, visit.language
    )
    results = [each for each in history if not each.practice]
    wanted = submission or (statuses and statuses[0].counted_submission)
    shown = next((each for each in results if each.id == wanted), results[-1] if results else None)
    earlier = next((each for each in reversed(results) if shown and each.id < shown.id), None)
    instance, key = await run_sync(issued_instance, database, owner, id), {}
    if instance and not listing.fault:
        key = await visit.server.pool.run(WriteKey(id, as_stored(instance)))
    extensions = await run_sync(extensions_of, database, id)
    extension = next((each for each in extensions if each.student == owner.login), None)
    by_hand = await run_sync(override_of, database, id, owner)
    return page(
        visit.request,
        "work.html",
        listing=listing,
        student=owner,
        standing=statuses[0] if statuses else None,
        results=results,
        practices=len(history) - len(results),
        result=shown,
        earlier=earlier,
        files=await files_to_read(visit, shown, earlier) if shown else [],
        instance=instance,
        parameters=json.loads(instance.parameters) if instance else {},
        key=key,
        extension=extension_fields(extension, visit.zone),
        override=by_hand,
        override_fields=override_fields(by_hand),
    )


@router.post("/work/{id}/override")
def save_override(id: str, visit: Instructor, form: Posted) -> Response:
    sets_score, is_typed = form["kind"] == "score", "score" in form.edits() and form["score"]
    if sets_score and not form["score"]:
        raise invalid(_NO_POINTS)
    if is_typed and not sets_score:
        raise invalid(_POINTS_UNUSED)
    score = form["score"] if sets_score else None
    change = form.change(OverrideChange, score=score, excused=form["kind"] == "excuse")
    seen = form.relying_on("override")
    login = visit.student_in(form)
    override(visit.database, visit.catalog, visit.person, id, login, change, seen)
    return go_to(visit.request, url("work", id, student=login), _SAVED)
