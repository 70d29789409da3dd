"""What a student does with the answer form: open it, save its draft, submit it, choose a file."""

import contextlib
import functools
from dataclasses import dataclass
from datetime import datetime, timedelta

from anyio import CapacityLimiter
from anyio.to_thread import run_sync
from sqlalchemy.exc import OperationalError

from gengrader.core.files import CHOSEN, SOLUTION
from gengrader.core.text import LANGUAGES, Text
from genserver.core.errors import AppError
from genserver.core.forms import Form
from genserver.core.limits import MAX_FILES, MAX_UPLOAD_BYTES
from genserver.db.models import Instance, Person
from genserver.features.answer_form import drafts
from genserver.features.answer_form.asked import as_asked
from genserver.features.answer_form.fields import (
    Filled,
    chosen_in,
    filled_from,
    is_for_any_part,
    rebased,
    text_fields,
    typed_in,
    with_drafted,
)
from genserver.features.answer_form.files import code_from, files_from, practice_upload
from genserver.features.answer_form.overtaken import current_drafts
from genserver.features.answer_form.picks import with_picks
from genserver.features.catalog import AssignmentListing
from genserver.features.context import Server
from genserver.features.grades.status import get_prospects
from genserver.features.instances.instances import get_by_label
from genserver.features.policy.visibility import require_opened
from genserver.features.submissions.result_views import get_result, submitted_files
from genserver.features.submissions.submit import run_unpacking, submit_work
from genserver.features.submissions.summaries import last_work, latest_submission_id
from genserver.features.submissions.zips import unpack_zips
from genserver.workers.page_jobs import StarterJob
from genserver.workers.versions import Version

# A whole class types at once, and its drafts must not crowd out submissions.
SAVING = CapacityLimiter(2)

_starters: dict[Version, dict[str, str]] = {}

_TOO_LATE_TO_ASK = timedelta(minutes=10)  # Before a deadline. A question must not make work late.

_FROM_PRACTICE = Text(
    "`{name}` comes from a practice handout, whose numbers are not your graded ones. It is not "
    "submitted yet, and no attempt was used. Remove it, unless its answers are for your graded numbers.",
    "`{name}` 파일은 연습 문제에서 만든 것이어서 채점용 과제와 숫자가 다릅니다. 아직 제출하지 않았고 제출 "
    "횟수도 차감하지 않았습니다. 채점용 숫자로 구한 답이 아니라면 이 파일을 빼세요.",
)
_TOO_LARGE = Text(
    "With the files that you sent before, this is over {files} files or {mb} MB. Remove some.",
    "전에 낸 파일과 합치면 파일 {files}개 또는 {mb} MB를 넘습니다. 일부를 빼세요.",
).format(files=MAX_FILES, mb=MAX_UPLOAD_BYTES // 1_000_000)


class FromPractice(AppError):
    def __init__(self, name: str, chosen: list[str]) -> None:
        super().__init__(409, "practice_work", _FROM_PRACTICE.format(name=name.replace("`", "'")))
        self.chosen = chosen  # The ids that the form's files now have in the draft.


@dataclass(frozen=True)
class StartingPoint:
    """What the form shows where there is no draft."""

    submission_id: int | None
    filled: Filled
    starters: list[str]  # The starter code, in each language.
    listing: AssignmentListing  # With the questions as this instance asks them.
    html: dict[str, str]  # Of prompts and options, by their Markdown.


async def starting_point(
    server: Server, listing: AssignmentListing, instance: Instance, language: str
) -> StartingPoint:
    starters = await _starters_of(server, listing)
    listing, html = await as_asked(server, listing, instance)
    id, files = await run_sync(
        last_work, server.database, instance, listing.deliverables, starters.values()
    )
    filled = await run_sync(filled_from, listing, files, starters.get(language, ""))
    return StartingPoint(id, filled, list(starters.values()), listing, html)


def visible_drafts(
    server: Server, viewer: Person, listing: AssignmentListing, instance: Instance
) -> drafts.Drafts:
    """Staff read a draft too, to help its owner. The form tells students so."""
    if not (viewer.id == instance.person_id or viewer.is_staff):
        return drafts.Drafts()
    return current_drafts(server.database, listing.deliverables, instance)


async def save_draft(
    server: Server, person: Person, assignment: str, form: Form, language: str, arrived: datetime
) -> tuple[dict[str, str], int | None]:
    """Returns the text of each field that is newer elsewhere, and the latest submission's id."""
    database = server.database
    listing = await run_sync(require_opened, database, server.catalog, person, assignment)
    instance = await run_sync(get_by_label, database, person, assignment, form["instance"])
    listing = listing.for_instance(instance)
    start = await starting_point(server, listing, instance, language)
    submitted = {f"typed:{name}": [text] for name, text in start.filled.texts.items()}
    if start.filled.texts[SOLUTION] in start.starters:
        submitted[f"typed:{SOLUTION}"] += start.starters
    chosen, newer = chosen_in(listing, form), {}
    if chosen and start.submission_id and str(start.submission_id) != form["earlier"]:
        # Submit may have been pressed while the file was on its way here.
        sent = await run_sync(submitted_files, database, person, start.submission_id)
        chosen = [each for each in chosen if each.content not in sent.values()]
    for each in filter(is_for_any_part, chosen):  # A faulty zip is better known now than at Submit.
        await run_unpacking(person, unpack_zips, listing.deliverables, {each.name: each.content})
    if chosen or "unchoose" in form:
        removed = form.all("unchoose")
        await run_sync(
            drafts.save_files, database, instance, chosen, removed, arrived, limiter=SAVING
        )
    if listing.has_script and f"typed:{SOLUTION}" in form:
        server.runner.warm()  # Whoever edits code will soon run it.
    if typed := typed_in(form, text_fields(listing)):
        newer = await run_sync(
            drafts.save_texts, database, instance, typed, submitted, arrived, limiter=SAVING
        )
    return newer, start.submission_id


async def submit_form(
    server: Server, person: Person, assignment: str, form: Form, language: str, arrived: datetime
) -> tuple[int, bool]:
    """Returns what `submit_work` does. The draft is cleared once the work is stored."""
    database, label = server.database, form["instance"]
    listing = await run_sync(require_opened, database, server.catalog, person, assignment)
    instance = await run_sync(get_by_label, database, person, assignment, label) if label else None
    listing = listing.for_instance(instance)
    saved, form = [], with_picks(listing, form)
    base, current = _earlier_id(form), form
    if instance:
        start = await starting_point(server, listing, instance, language)
        listing = start.listing
        if start.submission_id and start.submission_id != base:
            base, current = start.submission_id, rebased(listing, form, start.filled)
        if "chosen" in form or listing.deliverables.outputs:
            saved = (await run_sync(current_drafts, database, listing.deliverables, instance)).files
    earlier = await run_sync(submitted_files, database, person, base) if base else {}
    chosen = await run_sync(with_drafted, chosen_in(listing, form), form, saved)
    files = await _files_to_submit(server, person, listing, current, earlier, chosen)
    if chosen and instance and not (instance.is_practice or form["for_grade"]):
        await _ask_about_practice(server, person, listing, instance, chosen, arrived)
    stored = await submit_work(server, person, assignment, files, label, arrived)
    if instance:
        typed = typed_in(form, text_fields(listing))
        with contextlib.suppress(OperationalError):  # The submission is stored, and must say so.
            await run_sync(
                drafts.clear_submitted, database, instance, typed, chosen, limiter=SAVING
            )
    return stored


async def code_in_form(
    server: Server, person: Person, listing: AssignmentListing, instance: Instance, form: Form
) -> dict[str, bytes]:
    """As this tab shows it, whatever has been submitted elsewhere since."""
    database, base, chosen = server.database, _earlier_id(form), chosen_in(listing, form)
    earlier = await run_sync(submitted_files, database, person, base) if base else {}
    if (shown := form.all("chosen")) or listing.deliverables.outputs:
        saved = (await run_sync(current_drafts, database, listing.deliverables, instance)).files
        chosen = [*(each for each in saved if each.id in shown or each.is_from_run), *chosen]
    starters = (await _starters_of(server, listing)).values()
    return await run_unpacking(person, code_from, listing, form, earlier, chosen, starters)


async def choose_file(
    server: Server, person: Person, instance: Instance, asked: str, choice: str, arrived: datetime
) -> int | None:
    """Answers the question, in the result of submission `asked`, of which file is meant.

    Returns the submission's id, or None if that is no longer an open question.
    """
    database = server.database
    latest = await run_sync(latest_submission_id, database, instance)
    if not latest or str(latest) != asked:
        return None
    result = await run_sync(get_result, database, server.catalog, person, latest, "en")
    if not any(choice in check.choices for check in result.checks):
        return None
    files = await run_sync(submitted_files, database, person, latest)
    id, _ = await submit_work(
        server, person, instance.assignment, files, instance.label, arrived, [choice]
    )
    return id


async def _ask_about_practice(
    server: Server,
    person: Person,
    listing: AssignmentListing,
    instance: Instance,
    chosen: list[drafts.ChosenFile],
    arrived: datetime,
) -> None:
    """Only a question, since graded answers may have been written in a practice folder."""
    if not any(is_for_any_part(each) or each.field == "solution" for each in chosen):
        return
    # A later file takes the place of an earlier one, as in the draft.
    places = {(it.field, it.name * (it.field in drafts.SEVERAL_FILES)): it for it in chosen}
    kept = list(places.values())
    if not (name := await run_unpacking(person, practice_upload, listing.deliverables, kept)):
        return
    prospects = await run_sync(get_prospects, server.database, listing, person)
    if any(each.until and each.until - arrived < _TOO_LATE_TO_ASK for each in prospects):
        return
    # Without the script, the page that asks cannot send the files again.
    with contextlib.suppress(AppError):  # The draft is full.
        await run_sync(drafts.save_files, server.database, instance, kept, [], limiter=SAVING)
    raise FromPractice(name, [each.id for each in kept])


async def _files_to_submit(
    server: Server,
    person: Person,
    listing: AssignmentListing,
    form: Form,
    earlier: dict[str, bytes],
    chosen: list[drafts.ChosenFile],
) -> dict[str, bytes]:
    starters = (await _starters_of(server, listing)).values()
    put_together = functools.partial(files_from, listing, form, earlier, chosen, starters)
    needs_unpacking = any(map(is_for_any_part, chosen))
    files = await (
        run_unpacking(person, put_together) if needs_unpacking else run_sync(put_together)
    )
    if len(files.keys() - {CHOSEN}) > MAX_FILES or sum(map(len, files.values())) > MAX_UPLOAD_BYTES:
        raise AppError(413, "too_large", _TOO_LARGE)
    return files


def _earlier_id(form: Form) -> int | None:
    return int(form["earlier"][:12]) if form["earlier"].isdecimal() else None


async def _starters_of(server: Server, listing: AssignmentListing) -> dict[str, str]:
    """By language."""
    key = listing.version
    if listing.has_script and key not in _starters:
        jobs = {language: StarterJob(listing.version, language) for language in LANGUAGES}
        _starters[key] = {name: await server.pool.run(job) for name, job in jobs.items()}
    return _starters.get(key, {})
