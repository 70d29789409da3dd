"""Which of the files that a run wrote join the draft, and so the next submission.

As in a folder, a file stays until a later run writes it again. What the student chose or typed
always comes first.
"""

from collections.abc import Sequence
from typing import NamedTuple

from anyio.to_thread import run_sync

from gengrader.core.filenames import likeness, name_of
from gengrader.core.files import ANSWERS
from gengrader.core.text import Text, quoted
from gengrader.matching.parts import holds_work, match_files
from gengrader.matching.selection import Match
from gengrader.running.result import RunResult
from genserver.core.clock import now
from genserver.core.errors import AppError
from genserver.core.forms import Form
from genserver.db.database import Database
from genserver.db.models import Instance, Person
from genserver.features.answer_form import drafts
from genserver.features.answer_form.actions import SAVING
from genserver.features.answer_form.fields import is_for_any_part
from genserver.features.catalog import AssignmentListing
from genserver.features.grades.attempts import require_can_submit
from genserver.features.grades.queries import load_grade_inputs
from genserver.features.submissions.zips import unpack_zips

_CUT_SHORT = Text(
    "The run did not reach its end, so a file that it wrote may be unfinished. To hand in this run's "
    "files, make the script run to its end.",
    "실행이 끝까지 가지 못해, 이번에 만든 파일은 쓰다 만 것일 수 있습니다. 이번 파일을 내려면 스크립트가 "
    "끝까지 실행되도록 고치세요.",
)
_EARLIER_STAYS = Text(
    "For `{id}`, Submit sends the earlier file, not this run's.",
    "`{id}` 문항에는 이번 파일이 아니라 이전 파일이 제출됩니다.",
)
_NONE_YET = Text(
    "`{id}` has no file to submit yet.", "`{id}` 문항에는 아직 제출할 파일이 없습니다."
)
_EMPTY = Text(
    "`{name}` is empty, so it is not handed in.",
    "`{name}` 파일은 비어 있어 제출에 포함하지 않습니다.",
)
_NO_MORE = Text(
    "You can no longer submit this assignment, so these files stay in your draft.",
    "이 과제는 더 제출할 수 없어, 이 파일은 임시 저장만 됩니다.",
)
_BY_HAND = Text(
    "`{name}` is not handed in, since you chose or typed another answer for `{id}`. To use it, "
    "remove that answer and run again.",
    "`{id}` 문항에 직접 고르거나 쓴 답이 있어 `{name}` 파일은 제출에 포함하지 않습니다. 이 파일을 내려면 "
    "그 답을 빼고 다시 실행하세요.",
)
_SHEET = Text(
    "`{name}` is not handed in. Type the answers into the fields on this page.",
    "`{name}` 파일은 제출에 포함하지 않습니다. 답은 이 화면의 입력란에 쓰세요.",
)
_UNASKED = Text(
    "Not handed in, since no question asks for it by that name: {names}.",
    "이 이름의 파일을 요구하는 문항이 없어 제출에 포함하지 않습니다: {names}",
)


class Handed(NamedTuple):
    taken: Sequence[str] = ()  # The paths that are in the draft now.
    notes: Sequence[Text] = ()  # Why the others are not.
    can_submit: bool = True


async def hand_in_outputs(
    database: Database,
    listing: AssignmentListing,
    instance: Instance,
    form: Form,
    run: RunResult,
    before: dict[str, bytes],
) -> Handed:
    """`before` is what the run was given, with the files that Submit would have sent."""
    if not run.files:
        return Handed()
    files = {each.name: each.content for each in run.files}
    named = await run_sync(_paths_by_question, listing, files)
    paths = _holding_work(listing, named, files)
    can_submit = await run_sync(_can_submit, database, instance)
    if run.status != "finished":  # Even a file that was closed may be half written.
        same = [path for path in paths.values() if before.get(path) == files[path]]
        notes = [
            (_EARLIER_STAYS if before.keys() & names else _NONE_YET).format(id=id)
            for id, names in listing.deliverables.outputs.items()
            if id in named and named[id] not in same and can_submit
        ]
        return Handed(same, [_CUT_SHORT, *notes] if files.keys() - same else [], can_submit)
    uploaded = await run_sync(_uploaded_parts, database, listing, instance, limiter=SAVING)
    outputs = [
        drafts.ChosenFile(f"file:{id}", path, files[path])
        for id, path in paths.items()
        if not (id in uploaded or form.files(f"file:{id}") or form[f"typed:{id}"].strip())
    ]
    try:
        if outputs:
            outputs = await run_sync(
                drafts.save_outputs, database, instance, outputs, limiter=SAVING
            )
    except AppError as error:  # The draft is full, or the exam over. The run is still worth seeing.
        return Handed(notes=[error.message])
    taken = [each.name for each in outputs]
    notes = [_NO_MORE] if taken and not can_submit else []
    notes += [_BY_HAND.format(name=_shown(p), id=id) for id, p in paths.items() if p not in taken]
    notes += [_EMPTY.format(name=_shown(path)) for id, path in named.items() if id not in paths]
    others = sorted(files.keys() - named.values())
    sheets = [path for path in others if name_of(path) == ANSWERS and listing.deliverables.typed]
    notes += [_SHEET.format(name=_shown(path)) for path in sheets]
    if unasked := [f"`{_shown(path)}`" for path in others if path not in sheets]:
        notes.append(_UNASKED.format(names=", ".join(unasked)))
    return Handed(taken, notes, can_submit)


def _shown(path: str) -> str:
    """Between backticks, which one in the name would close."""
    return quoted(path, 60).replace("`", "'")


def _can_submit(database: Database, instance: Instance) -> bool:
    with database.reading() as session:
        if instance.is_practice or session.get_one(Person, instance.person_id).is_staff:
            return True
        inputs = load_grade_inputs(session, instance.assignment, instance.person_id)
    try:
        require_can_submit(inputs, now())
    except AppError:
        return False
    return True


def _paths_by_question(listing: AssignmentListing, files: dict[str, bytes]) -> dict[str, str]:
    """By name alone: a scratch plot must not displace the figure that was submitted."""
    matches = match_files(listing.deliverables, files)
    return {
        id: path
        for id, names in listing.deliverables.outputs.items()
        if (path := next(filter(files.__contains__, names), matches[id].path))
        and (path in names or likeness(path, id))
    }


def _holding_work(
    listing: AssignmentListing, paths: dict[str, str], files: dict[str, bytes]
) -> dict[str, str]:
    return {
        id: p for id, p in paths.items() if holds_work(listing.deliverables, id, Match(p), files)
    }


def _uploaded_parts(database: Database, listing: AssignmentListing, instance: Instance) -> set[str]:
    """The questions that the draft's zips and other uploads hold a file for."""
    deliverables, chosen = listing.deliverables, drafts.load_drafts(database, instance).files
    sent = {each.name: each.content for each in chosen if is_for_any_part(each)}
    files = unpack_zips(deliverables, sent) if sent else {}
    return set(_holding_work(listing, _paths_by_question(listing, files), files))
