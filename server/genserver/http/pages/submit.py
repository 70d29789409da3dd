"""The form that hands work in, as `gencli submit` does, and keeps its draft meanwhile."""

import contextlib
import functools

from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from sqlalchemy.exc import OperationalError

from gengrader.submitted import CHOSEN, SOLUTION
from gengrader.text import LANGUAGES, Text
from genserver.core.clock import now
from genserver.core.errors import AppError
from genserver.core.limits import MAX_FILES, MAX_UPLOAD_BYTES
from genserver.db.models import Instance
from genserver.features.catalog import CatalogEntry
from genserver.features.grades.status import prospects_of
from genserver.features.instances.instances import labelled_instance
from genserver.features.policy.access import require_opened
from genserver.features.submissions import drafts, result_views
from genserver.features.submissions.submit import result_within, sorting, submit_work
from genserver.features.submissions.summaries import last_work, latest_for
from genserver.features.submissions.zips import unzipped
from genserver.http.arrival import arrival_of
from genserver.http.pages.answer_files import files_from
from genserver.http.pages.answer_form import (
    Filled,
    chosen_in,
    filled_from,
    is_for_any_part,
    rebased,
    text_fields,
    typed_in,
    with_drafted,
)
from genserver.http.pages.assignment_context import opened
from genserver.http.pages.auth import PageRequest, SignedIn, Viewer, is_only_viewing
from genserver.http.pages.formats import url
from genserver.http.pages.forms import Posted
from genserver.http.pages.rendering import go_to
from genserver.workers.page_jobs import WriteStarter

# Most verdicts come within the first wait. For the rest, the page asks again.
_FIRST_WAIT_SECONDS = 1.5
_LATER_WAIT_SECONDS = 20
# A whole class types at once, and its drafts must not crowd out submissions.
_SAVING = CapacityLimiter(2)

_starters: dict[tuple[str, str], dict[str, str]] = {}

_SAME_AGAIN = Text(
    "Nothing has changed since your last submission, so no attempt was used.",
    "직전 제출과 달라진 것이 없어 제출 횟수를 차감하지 않았습니다.",
)
_NO_LONGER_ASKED = Text(
    "Nothing was changed: you have since chosen a file, or submitted again. This is the latest result.",
    "그사이 파일을 골랐거나 다시 제출해서 아무것도 바꾸지 않았습니다. 최근 결과를 확인하세요.",
)
_TOO_LARGE = Text(
    "With the files that you sent before, this is over {files} files or {mb} MB. Remove some.",
    "전에 낸 파일과 합치면 파일 {files}개 또는 {mb} MB를 넘습니다. 일부를 빼세요.",
).format(files=MAX_FILES, mb=MAX_UPLOAD_BYTES // 1_000_000)

router = APIRouter()


@router.get("/assignments/{id}/answer")
async def answer_form(id: str, visit: Viewer, practice: str = "", wait: bool = False) -> Response:
    mine, server, person = await opened(visit, id, practice), visit.server, visit.person
    listing, instance, database = mine.listing, mine.instance, visit.database
    if instance is None:
        return mine.page("answer.html")
    result = None
    if latest := await run_sync(latest_for, database, instance):
        seconds = _LATER_WAIT_SECONDS if wait else 0
        result = await result_within(seconds, server, person, latest, visit.language)
        mine = await opened(visit, id, practice) if wait else mine  # The grade may have changed.
    earlier, filled, _ = await _last_submitted(visit, listing, instance)
    # Staff read what was submitted, and not what is still being written.
    is_viewed = is_only_viewing(visit)
    drafted = drafts.Drafts() if is_viewed else await run_sync(drafts.drafts_of, database, instance)
    has_terms = not (practice or person.is_staff)
    return mine.page(
        "answer.html",
        result=result,
        earlier=earlier,
        filled=filled,
        drafts=drafted,
        fingerprint=drafts.fingerprint,
        prospects=await run_sync(prospects_of, database, listing, person) if has_terms else [],
        now=now(),
    )


@router.post("/assignments/{id}/draft")
async def save_draft(id: str, visit: SignedIn, form: Posted) -> Response:
    """For the page's script. It answers with the text of each field that is newer elsewhere."""
    database, person = visit.database, visit.person
    listing = await run_sync(require_opened, database, visit.catalog, person, id)
    instance = await run_sync(labelled_instance, database, person, id, form["instance"])
    earlier, filled, starters = await _last_submitted(visit, listing, instance)
    submitted = {f"typed:{name}": [text] for name, text in filled.texts.items()}
    if filled.texts[SOLUTION] in starters:
        submitted[f"typed:{SOLUTION}"] += starters
    chosen, newer = chosen_in(listing, form), {}
    if chosen and earlier and str(earlier) != form["earlier"]:
        # Submit may have been pressed while the file was on its way here.
        sent = await run_sync(result_views.submitted_files, database, person, earlier)
        chosen = [each for each in chosen if each.content not in sent.values()]
    for each in filter(is_for_any_part, chosen):  # A faulty zip is better known now than at Submit.
        await sorting(person, unzipped, listing.wanted, {each.name: each.content})
    if chosen or "unchoose" in form:
        removed = form.all("unchoose")
        await run_sync(drafts.save_files, database, instance, chosen, removed, limiter=_SAVING)
    if typed := typed_in(form, text_fields(listing)):
        newer = await run_sync(
            drafts.save_texts, database, instance, typed, submitted, limiter=_SAVING
        )
    return JSONResponse({"newer": newer, "earlier": str(earlier or "")})


@router.post("/assignments/{id}/answer")
async def submit(id: str, visit: SignedIn, form: Posted) -> Response:
    database, person, label, earlier = visit.database, visit.person, form["instance"], {}
    listing = await run_sync(require_opened, database, visit.catalog, person, id)
    instance = await run_sync(labelled_instance, database, person, id, label) if label else None
    base, current = int(form["earlier"][:12]) if form["earlier"].isdecimal() else None, form
    if instance:
        latest, filled, _ = await _last_submitted(visit, listing, instance)
        if latest and latest != base:
            base, current = latest, rebased(listing, form, filled)
    if base:
        earlier = await run_sync(result_views.submitted_files, database, person, base)
    saved = []
    if instance and "chosen" in form:
        saved = (await run_sync(drafts.drafts_of, database, instance)).files
    chosen = await run_sync(with_drafted, chosen_in(listing, form), form, saved)
    starters = (await _starters_of(visit, listing)).values()
    put_together = functools.partial(files_from, listing, current, earlier, chosen, starters)
    needs_sorting = any(map(is_for_any_part, chosen))
    files = await (sorting(person, put_together) if needs_sorting else run_sync(put_together))
    if len(files.keys() - {CHOSEN}) > MAX_FILES or sum(map(len, files.values())) > MAX_UPLOAD_BYTES:
        raise AppError(413, "too_large", _TOO_LARGE)
    arrived = arrival_of(visit.request)
    submission, is_new = await submit_work(visit.server, person, id, files, label, arrived)
    if instance:
        typed = typed_in(form, text_fields(listing))
        with contextlib.suppress(OperationalError):  # The submission is stored, and must say so.
            await run_sync(
                drafts.forget_submitted, database, instance, typed, chosen, limiter=_SAVING
            )
    return await _to_result(visit, submission, label, None if is_new else _SAME_AGAIN)


@router.post("/assignments/{id}/choice")
async def choose(id: str, visit: SignedIn, form: Posted) -> Response:
    """The answer to the latest result's question of which file is meant."""
    server, database, person, label = visit.server, visit.database, visit.person, form["instance"]
    await run_sync(require_opened, database, visit.catalog, person, id)
    instance = await run_sync(labelled_instance, database, person, id, label)
    latest = await run_sync(latest_for, database, instance) or 0
    checks = []
    if latest and str(latest) == form["asked"]:
        checks = (await result_within(0, server, person, latest, visit.language)).checks
    if not any(form["use"] in check.choices for check in checks):
        here = url("assignments", id, "answer", practice=instance.is_practice and label)
        return go_to(visit.request, here, _NO_LONGER_ASKED)
    files = await run_sync(result_views.submitted_files, database, person, latest)
    arrived = arrival_of(visit.request)
    submission, _ = await submit_work(server, person, id, files, label, arrived, [form["use"]])
    return await _to_result(visit, submission, label)


async def _to_result(
    visit: PageRequest, id: int, label: str, notice: Text | None = None
) -> Response:
    result = await result_within(
        _FIRST_WAIT_SECONDS, visit.server, visit.person, id, visit.language
    )
    here = url("assignments", result.assignment, "answer", practice=result.practice and label)
    return go_to(visit.request, here, notice)


async def _last_submitted(
    visit: PageRequest, listing: CatalogEntry, instance: Instance
) -> tuple[int | None, Filled, list[str]]:
    """The submission that the form starts from, its fields, and the starter in each language."""
    starters = await _starters_of(visit, listing)
    id, files = await run_sync(
        last_work, visit.database, instance, listing.wanted, starters.values()
    )
    filled = await run_sync(filled_from, listing, files, starters.get(visit.language, ""))
    return id, filled, list(starters.values())


async def _starters_of(visit: PageRequest, listing: CatalogEntry) -> dict[str, str]:
    """By language."""
    key = (listing.id, listing.revision)
    if listing.has_script and key not in _starters:
        jobs = {language: WriteStarter(listing.id, language) for language in LANGUAGES}
        _starters[key] = {name: await visit.server.pool.run(job) for name, job in jobs.items()}
    return _starters.get(key, {})
