"""Running uploaded files, or the code in the answer form."""

import contextlib
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from anyio.to_thread import run_sync

from gengrader.core.result import FailedCase
from gengrader.core.text import Text
from gengrader.running.result import RunResult
from gengrader.running.run import Target
from genserver.core.clock import now
from genserver.core.errors import AppError, invalid
from genserver.core.forms import Form
from genserver.db.models import Instance, Person, Result
from genserver.features.answer_form.actions import code_in_form, save_draft
from genserver.features.catalog import AssignmentListing
from genserver.features.context import Server
from genserver.features.instances.instances import as_stored, get_by_label, get_or_draw_instance
from genserver.features.policy.terms import load_effective_policy
from genserver.features.policy.visibility import require_opened
from genserver.features.runs.outputs import Handed, hand_in_outputs
from genserver.features.runs.rate import check_rate
from genserver.features.submissions.file_choices import prepare_files
from genserver.features.submissions.result_views import is_withheld, visible_submission
from genserver.features.submissions.submit import run_unpacking
from genserver.workers.runs.job import RunJob

_NO_SCRIPT = Text("This assignment has no code to run.", "이 과제에는 실행할 코드가 없습니다.")
_NO_SUCH_TARGET = Text(
    "`target` must be `script`, `examples`, or the `run_target` of a check in one of your results "
    "for this assignment.",
    "`target`은 `script`나 `examples`, 또는 이 과제의 본인 채점 결과에 있는 `run_target` 값이어야 합니다.",
)


class RunRequest(NamedTuple):
    person: Person
    assignment: str
    label: str  # Without one, the graded instance.
    target: str
    language: str
    until: Callable[[], Awaitable[object]]  # Returns once no one waits for the result.


class FormRun(NamedTuple):
    result: RunResult
    handed: Handed
    is_practice: bool


async def run_files(
    server: Server, asked: RunRequest, files: dict[str, bytes], use: Sequence[str]
) -> RunResult:
    listing, instance = await _open(server, asked)
    if use or not listing.deliverables.is_plain(files):
        files = await run_unpacking(asked.person, prepare_files, listing.deliverables, files, use)
    return await _run(server, asked, listing, instance, files)


async def run_form(server: Server, asked: RunRequest, form: Form, *, saves_draft: bool) -> FormRun:
    """What the script writes for a question joins the draft."""
    if saves_draft:
        await save_draft(server, asked.person, asked.assignment, form, asked.language, now())
    listing, instance = await _open(server, asked)
    files = await code_in_form(server, asked.person, listing, instance, form)
    result = await _run(server, asked, listing, instance, files)
    handed = await hand_in_outputs(server.database, listing, instance, form, result, files)
    return FormRun(result, handed, instance.is_practice)


async def _open(server: Server, asked: RunRequest) -> tuple[AssignmentListing, Instance]:
    database, person, id = server.database, asked.person, asked.assignment
    check_rate(person.id)

    def look_up() -> tuple[AssignmentListing, Instance | None]:
        listing = require_opened(database, server.catalog, person, id)
        return listing, get_by_label(database, person, id, asked.label) if asked.label else None

    listing, instance = await run_sync(look_up)
    if not listing.has_script:
        raise invalid(_NO_SCRIPT)
    instance = instance or await get_or_draw_instance(server, person, id)
    return listing.for_instance(instance), instance


async def _run(
    server: Server,
    asked: RunRequest,
    listing: AssignmentListing,
    instance: Instance,
    files: dict[str, bytes],
) -> RunResult:
    target: Target
    if asked.target in ("", "script", "examples"):
        target = "examples" if asked.target == "examples" else "script"
    else:
        target = await run_sync(_failed_case, server, asked)
    job = RunJob(listing.version, as_stored(instance), files, target, asked.language)
    return await server.runner.run(asked.person.id, job, asked.until)


def _failed_case(server: Server, asked: RunRequest) -> FailedCase:
    """The target is `SUBMISSION:QUESTION`. The case is the one that its feedback showed."""
    number, _, question = asked.target.partition(":")
    if number.isdecimal() and len(number) < 10:
        with server.database.reading() as session, contextlib.suppress(AppError):
            submission = visible_submission(session, asked.person, int(number))
            effective = load_effective_policy(session, submission.assignment, submission.person_id)
            is_shown = asked.person.is_staff or not is_withheld(effective, submission)
            if is_shown and submission.assignment == asked.assignment and submission.result_id:
                for check in session.get_one(Result, submission.result_id).checks:
                    if check["id"] == question and check.get("case"):
                        return FailedCase(**check["case"])
    raise invalid(_NO_SUCH_TARGET)
