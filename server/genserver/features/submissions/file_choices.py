"""Asking a student which file is meant, and taking their answer.

Work is stored and graded first, as far as it is clear, so that the question cannot make it late.
The answer then completes that same submission.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Row
from sqlmodel import Session, select

from gengrader.core.files import CHOSEN, MAX_HOURS_TO_CHOOSE, Files
from gengrader.core.text import Text, quoted
from gengrader.matching.deliverables import Deliverables
from gengrader.matching.parts import match_files
from gengrader.matching.selection import chosen_in, with_chosen
from genserver.core.errors import invalid
from genserver.db.models import Blob, Result, SubmittedFile
from genserver.features.submissions.paths import normalize_path
from genserver.features.submissions.zips import unpack_zips

_NOT_SENT = Text(
    "You chose `{name}`, which is not one of the files that were sent. They are: {paths}.",
    "고른 파일이 보낸 파일 중에 없습니다: `{name}`. 보낸 파일: {paths}",
)


class FileChoice(NamedTuple):
    chosen: bytes
    is_new: bool


def prepare_files(
    deliverables: Deliverables, sent: Files, use: Sequence[str] = (), secret: str = ""
) -> dict[str, bytes]:
    """The files to store: zips unpacked, with the record of choices if anything rests on it."""
    files = unpack_zips(deliverables, sent, secret)
    chosen = [it for it in chosen_in(files) if it in files or it.partition("=")[2] in files]
    files.pop(CHOSEN, None)
    recorded = with_chosen(
        files, [*chosen, *(_spelt_out(deliverables, files, each) for each in use)]
    )
    matches = match_files(deliverables, recorded)
    if any(match.is_in_doubt for match in matches.values()):
        return recorded
    if not chosen_in(recorded):
        return files
    unasked = match_files(deliverables, with_chosen(files, []))
    return recorded if any(matches[it].path != unasked[it].path for it in matches) else files


def _spelt_out(deliverables: Deliverables, files: Files, choice: str) -> str:
    """A file may be named without its folders, or with more of them, as long as only one fits."""
    part, has_part, name = normalize_path(choice).partition("=")
    if not (has_part and part in deliverables.parts):
        part, has_part, name = "", "", normalize_path(choice)
    given = f"/{name.lower()}"
    paths = [p for p in files if f"/{p.lower()}".endswith(given)]
    paths = (
        [name] if name in files else paths or [p for p in files if given.endswith(f"/{p.lower()}")]
    )
    if len(paths) != 1:
        listed = quoted(", ".join(paths or files), 600)
        raise invalid(_NOT_SENT.format(name=quoted(name, 80), paths=listed))
    return part + has_part + paths[0]


def find_choice(
    session: Session, previous: Row[Any], hashes: Mapping[str, str], files: Files, at: datetime
) -> FileChoice | None:
    """What these files add to the previous submission's choices. None if they are other work.

    Sending them again without the files that were not meant is an answer too, also if the one that
    was meant has been renamed.
    """
    theirs = select(SubmittedFile.path, SubmittedFile.sha256).filter_by(submission_id=previous.id)
    before = {path: sha for path, sha in session.exec(theirs) if path != CHOSEN}
    now = {path: sha for path, sha in hashes.items() if path != CHOSEN}
    record = session.get_one(Blob, previous.chosen).content
    old = set(chosen_in({CHOSEN: record}))
    result = session.get(Result, previous.result_id) if previous.result_id else None
    questions = {tuple(check.get("choices", ())) for check in (result.checks if result else [])}
    # Only an open question may be answered, or one attempt would grade file after file.
    open_choices = {choice for choices in questions for choice in choices}
    asked_about = {before[path]: path for path in open_choices & before.keys()}
    now = {p if before.get(p) == sha else asked_about.get(sha, p): sha for p, sha in now.items()}
    if not now.items() <= before.items():
        return None
    # Where a file could be for several questions, its name alone settles nothing.
    unsettling = {choice.partition("=")[2] for choice in open_choices} - open_choices
    new, left_out = set(chosen_in(files)) - old - unsettling, before.keys() - now.keys()
    for choices in questions:
        if len(left := set(choices) - left_out) == 1 < len(choices):
            new |= left
    if not new and not left_out:
        return FileChoice(record, is_new=False)
    is_in_time = at - previous.received_at <= timedelta(hours=MAX_HOURS_TO_CHOOSE)
    is_one_each = all(len(new.intersection(choices)) <= 1 for choices in questions)
    if new and is_in_time and is_one_each and new | left_out <= open_choices:
        return FileChoice(with_chosen({}, [*old, *new])[CHOSEN], is_new=True)
    return None
