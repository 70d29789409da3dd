"""Putting a draft into a submission's files when its owner cannot be asked what they meant."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from gengrader.core.files import SOLUTION
from gengrader.core.text import Text
from gengrader.matching.parts import holds_work, match_files
from genserver.core.errors import AppError
from genserver.core.forms import Form
from genserver.features.answer_form.drafts import ChosenFile, Drafts, fingerprint
from genserver.features.answer_form.fields import Filled, fields_with, filled_from, text_fields
from genserver.features.answer_form.files import Files, files_from
from genserver.features.catalog import AssignmentListing

_LEFT_OUT = Text(
    "`{name}` was not handed in, since it clashes with their other work. It is still in their draft.",
    "`{name}` 내용은 다른 답안과 충돌해 제출하지 않았습니다. 임시 저장에는 남아 있습니다.",
)
_HALF_TYPED = Text(
    "The code in the editor has a syntax error. For the part that has it, their earlier code counts, "
    "if there is any. The whole is still in their draft.",
    "편집기의 코드에 문법 오류가 있습니다. 오류가 있는 부분은 이전 코드가 있으면 그것을 반영합니다. 전체 "
    "코드는 임시 저장에 남아 있습니다.",
)
EDITOR = f"typed:{SOLUTION}"


class _Typed(NamedTuple):
    name: str
    text: str


_Piece = _Typed | ChosenFile


class Assembled(NamedTuple):
    files: Files | None  # None if the draft adds nothing.
    used: list[str]  # As `Drafts.saved_at` names them.
    faults: list[Text]


def with_draft(
    listing: AssignmentListing,
    earlier: Files,
    drafted: Drafts,
    submitted_at: datetime | None,
    starters: Sequence[str],
) -> Assembled:
    """The later of two answers counts. So a draft from before the last submission, which may have
    come from elsewhere, only fills what that one left blank."""
    filled = filled_from(listing, earlier, starters[0] if starters else "")
    pieces: dict[str, _Piece] = {each.id: each for each in drafted.files}
    for name in text_fields(listing):
        if (text := drafted.texts.get(f"typed:{name}")) is not None:
            pieces[f"typed:{name}"] = _Typed(name, text)
    keys = [
        key
        for key in sorted(pieces, key=drafted.saved_at.__getitem__)
        if not submitted_at
        or drafted.saved_at[key] > submitted_at
        or _fills_gap(listing, earlier, filled, pieces[key])
    ]
    files, used, faults = earlier, list[str](), list[Text]()
    lines = {f"typed:{id}" for id in fields_with(listing, "line")}
    # A line clashes with nothing, so those in a row are one step.
    for _, group in itertools.groupby(keys, lambda key: key in lines or key):
        step = list(group)
        its = [pieces[key] for key in step]
        try:
            newer = _apply(listing, files, its, starters)
        except AppError:
            newer = None
        if newer is None or _loses_code(listing, files, newer):
            faults += [_LEFT_OUT.format(name=it.name.replace("`", "'")) for it in its]
        else:
            files, used = newer, [*used, *step]
    return Assembled(None if files == earlier else files, used, faults)


def with_mended_code(
    listing: AssignmentListing,
    earlier: Files,
    drafted: Drafts,
    submitted_at: datetime | None,
    starters: Sequence[str],
    code: str,
) -> Assembled:
    """In place of the editor's, which stays in the draft. It never replaces a whole file of code."""
    texts = {name: text for name, text in drafted.texts.items() if name != EDITOR}
    done = with_draft(listing, earlier, replace(drafted, texts=texts), submitted_at, starters)
    filled = filled_from(listing, files := done.files or earlier, "")
    is_in_editor = filled.texts[SOLUTION] == filled_from(listing, earlier, "").texts[SOLUTION]
    if not _has_code(listing, files) or (is_in_editor and SOLUTION not in filled.kept):
        mended = replace(drafted, texts=texts | {EDITOR: code})
        done = with_draft(listing, earlier, mended, submitted_at, starters)
    used = [key for key in done.used if key != EDITOR]
    return Assembled(done.files, used, [*done.faults, _HALF_TYPED])


def _fills_gap(listing: AssignmentListing, earlier: Files, filled: Filled, piece: _Piece) -> bool:
    name = piece.name if isinstance(piece, _Typed) else piece.field.removeprefix("file:")
    if name in (SOLUTION, "solution"):
        return bool(listing.functions) and not _has_code(listing, earlier)
    return name in listing.fields and not (filled.texts.get(name) or name in filled.kept)


def _apply(
    listing: AssignmentListing, earlier: Files, pieces: Sequence[_Piece], starters: Sequence[str]
) -> Files:
    """As if the form had been opened, these entered, and Submit pressed."""
    filled = filled_from(listing, earlier, starters[0] if starters else "")
    typed = {it.name: it.text for it in pieces if isinstance(it, _Typed)}
    fields = [(f"typed:{name}", text) for name, text in (filled.texts | typed).items()]
    fields += [(f"was:{name}", fingerprint(text)) for name, text in filled.texts.items()]
    if typed.get(SOLUTION, "").strip() and SOLUTION in filled.kept and listing.functions:
        fields.append(("remove", filled.kept[SOLUTION]))  # The notebook.
    chosen = [it for it in pieces if isinstance(it, ChosenFile)]
    return files_from(listing, Form(fields, []), earlier, chosen, starters)


def _loses_code(listing: AssignmentListing, before: Files, after: Files) -> bool:
    """The editor may have served as a calculator, beside a solution that came as a file."""
    return bool(listing.functions) and _has_code(listing, before) and not _has_code(listing, after)


def _has_code(listing: AssignmentListing, files: Files) -> bool:
    deliverables = listing.deliverables
    return holds_work(deliverables, SOLUTION, match_files(deliverables, files)[SOLUTION], files)
