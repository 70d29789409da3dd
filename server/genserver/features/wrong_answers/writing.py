"""Writing, changing and removing the hint of a group."""

from sqlmodel import Session

from gengrader.core.text import Text, quoted
from genserver.core.edit_conflicts import NO_EDITS, Edits, Field, Fields, require_current
from genserver.core.errors import conflict, invalid, not_found
from genserver.core.validation import Change, Line, Remark, RowId
from genserver.db.database import Database
from genserver.db.models import GroupHint
from genserver.features import audit
from genserver.features.catalog import Catalog, require_working
from genserver.features.hints.matching import own_hints, trait_of
from genserver.features.revisions.outlines import outline_of
from genserver.features.revisions.queries import live_number, live_revision
from genserver.features.wrong_answers.groups import HintView, groups_of, hint_view

GIVES_AWAY = Text(
    "Students see only your words. Name the idea, not the relation: “you have twice the key” gives "
    "them the key.",
    "학생에게는 여기에 쓴 내용만 보입니다. 정답과의 관계가 아니라 놓친 개념을 알려 주세요. "
    "“정답의 2배입니다”라고 쓰면 정답이 드러납니다.",
)
_NO_GROUP = Text(
    "The answer to `{question}` in submission {submission} is in no group. Look at the groups again.",
    "{submission}번 제출물의 `{question}` 답은 어느 묶음에도 속하지 않습니다. 묶음을 다시 확인하세요.",
)
_HAS_ONE = Text(
    "That group already has hint {id}. Change that one.",
    "이 묶음에는 이미 {id}번 힌트가 있습니다. 그 힌트를 고치세요.",
)
_REVISED = Text(
    "The assignment has changed meanwhile. Look at the groups again.",
    "그사이 과제가 바뀌었습니다. 묶음을 다시 확인하세요.",
)
_NO_SUCH_HINT = Text(
    "There is no such hint. It may have been removed.",
    "그런 힌트는 없습니다. 삭제되었을 수 있습니다.",
)
_EMPTY = Text(
    "A hint needs some words. To have none, remove it.",
    "힌트 내용을 입력하세요. 힌트를 없애려면 삭제하세요.",
)
_LABELS = {"text": Text("Hint", "힌트"), "text_ko": Text("Korean version", "한국어 힌트")}


class NewHint(Change):
    """For the group that holds this submission's answer to this question."""

    question: Line
    submission: RowId
    text: Remark
    text_ko: Remark = ""
    revision: RowId = 0  # If given, it must still be the live one.


class HintChange(Change):
    text: Remark = ""
    text_ko: Remark = ""
    resume: bool = False  # It was paused, and is right for the assignment as it is now.
    revision: RowId = 0


def hint_fields(hint: GroupHint | HintView | None) -> Fields:
    return {name: Field(label, getattr(hint, name, "")) for name, label in _LABELS.items()}


def add_hint(
    database: Database,
    catalog: Catalog,
    actor: audit.Actor,
    assignment: str,
    new: NewHint,
    edits: Edits = NO_EDITS,
) -> HintView:
    """With `edits`, it replaces a hint that the group has got meanwhile, once its user has seen that."""
    require_working(catalog, assignment)
    with database.reading() as session:  # Grouping takes too long for a write.
        _require_revision(session, assignment, new.revision)
        live = live_revision(session, assignment)
        groups = groups_of(session, live, new.question) if live else []
    holding = (it for it in groups if any(a.submission_id == new.submission for a in it.answers))
    if not (live and (group := next(holding, None))):
        question = quoted(new.question, 60)
        raise not_found(_NO_GROUP.format(question=question, submission=new.submission))
    hit = {label for it in groups for answer in it.answers for label in answer.traits.hits}
    with database.writing() as session:
        _require_revision(session, assignment, live.number or 0)
        own = (it for it in own_hints(session, assignment) if it.question == new.question)
        hint = next((it for it in own if group.trait.is_like(trait_of(it))), None)
        if hint and not edits:
            raise conflict(_HAS_ONE.format(id=hint.id))
        require_current(edits, hint_fields(hint))
        before = _logged(hint) if hint else {}
        hint = hint or GroupHint(
            assignment=assignment,
            question=new.question,
            label=group.trait.label,
            point=list(group.trait.point),
            rivals=sorted(hit & {it.trait.label for it in groups if it is not group}),
        )
        hint.text, hint.text_ko, hint.basis = new.text, new.text_ko, outline_of(live).grading
        return _save(session, actor, hint, before)


def change_hint(
    database: Database, actor: audit.Actor, id: int, change: HintChange, edits: Edits = NO_EDITS
) -> HintView:
    with database.writing() as session:
        hint = _require(session, id)
        require_current(edits, hint_fields(hint))
        before = _logged(hint) | {"paused": _is_paused(session, hint)}
        hint.sqlmodel_update({name: it for name, it in change.given().items() if name in _LABELS})
        if change.resume and (live := live_revision(session, hint.assignment)):
            _require_revision(session, hint.assignment, change.revision)
            hint.basis = outline_of(live).grading
        return _save(session, actor, hint, before)


def remove_hint(
    database: Database, actor: audit.Actor, id: int, seen: Edits = NO_EDITS
) -> HintView:
    with database.writing() as session:
        hint = _require(session, id)
        require_current(seen, hint_fields(hint))
        about = {"assignment": hint.assignment, "reason": _about(hint)}
        audit.record(session, actor, "hint_removed", before=_logged(hint), **about)  # type: ignore[arg-type]
        session.delete(hint)
        return hint_view(hint, paused=True)


def _save(
    session: Session, actor: audit.Actor, hint: GroupHint, before: dict[str, object]
) -> HintView:
    if not hint.text:
        raise invalid(_EMPTY)
    session.add(hint)
    session.flush()
    paused = _is_paused(session, hint)
    after = _logged(hint) | ({"paused": paused} if "paused" in before else {})
    if after != before:
        audit.record(
            session,
            actor,
            "hint",
            assignment=hint.assignment,
            before=before,
            after=after,
            reason=_about(hint),
        )
    return hint_view(hint, paused=paused)


def _require(session: Session, id: int) -> GroupHint:
    if 0 < id < 2**31 and (hint := session.get(GroupHint, id)):
        return hint
    raise not_found(_NO_SUCH_HINT)


def _require_revision(session: Session, assignment: str, seen: int) -> None:
    if seen and seen != live_number(session, assignment):
        raise conflict(_REVISED)


def _is_paused(session: Session, hint: GroupHint) -> bool:
    live = live_revision(session, hint.assignment)
    return live is None or outline_of(live).grading != hint.basis


def _logged(hint: GroupHint) -> dict[str, object]:
    return {"text": hint.text, "text_ko": hint.text_ko or None}


def _about(hint: GroupHint) -> str:
    return f"{hint.question} (#{hint.id})"
