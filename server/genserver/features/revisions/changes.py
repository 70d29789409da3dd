"""What differs between two revisions, in words."""

from collections.abc import Iterable
from dataclasses import replace

from sqlmodel import Session, func, select

from gengrader.assignments.assignment import drawn_ids
from gengrader.core.text import Text
from genserver.core.points import as_points
from genserver.db.models import Instance, Submission
from genserver.features.revisions.outlines import Outline, outline_of
from genserver.features.revisions.queries import revision_at

_ADDED = Text("New: {ids}.", "새 문항: {ids}")
_REMOVED = Text("No longer asked: {ids}.", "빠진 문항: {ids}")
_REWORDED = Text("Reworded: {ids}.", "내용이 바뀐 문항: {ids}")
_POINTS = Text("New points: {ids}.", "배점 변경: {ids}")
_VOIDED = Text(
    "Voided, so everyone gets the points: {ids}.", "무효 처리(모두에게 점수 부여): {ids}"
)
_COUNTS_AGAIN = Text("No longer voided: {ids}.", "무효 처리 취소: {ids}")
_NOTE = Text("Note from the instructor: {note}", "담당 교수자의 안내: {note}")
_NO_NOTE = Text("The instructor's note is gone.", "담당 교수자의 안내가 삭제되었습니다.")
_HANDOUT = Text(
    "The statement or its files have changed.", "문제 설명이나 함께 주는 파일이 바뀌었습니다."
)
_NOT_FOR_YOU = Text(
    "Your numbers are from before these questions were added, so you are not asked them: {ids}. "
    "They earn the same share of their points as the rest of your work.",
    "다음 문항은 본인의 숫자가 정해진 뒤에 추가되어 풀지 않아도 됩니다: {ids}. 나머지 문항의 득점 "
    "비율만큼 점수를 줍니다.",
)


def differences(before: Outline, after: Outline, held: Outline | None = None) -> list[Text]:
    """With `held`, for someone who stays on that revision, and so keeps its words."""
    old, new = before.asked, after.asked
    both = [id for id in new if id in old]
    added = [id for id in new if id not in old]
    lines = [
        _listed(_ADDED, (id for id in added if not held or id in held.asked)),
        _listed(_NOT_FOR_YOU, (id for id in added if held and id not in held.asked)),
        _listed(_REMOVED, (id for id in old if id not in new)),
        _listed(_REWORDED, reworded(before, held or after)),
        _listed(
            _POINTS,
            (
                f"{id} {as_points(old[id].points)} → {as_points(new[id].points)}"
                for id in both
                if old[id].points != new[id].points
            ),
        ),
        _listed(_VOIDED, (id for id in both if new[id].is_voided > old[id].is_voided)),
        _listed(_COUNTS_AGAIN, (id for id in both if new[id].is_voided < old[id].is_voided)),
        _HANDOUT if before.handout != (held or after).handout else None,
    ]
    if before.note != after.note:
        lines.append(_NO_NOTE if after.note == Text() else _NOTE.format(note=after.note))
    return [line for line in lines if line]


def reworded(before: Outline, after: Outline) -> list[str]:
    old = before.asked
    return [id for id, new in after.asked.items() if id in old and old[id].wording != new.wording]


def _reworded_in_bank(before: Outline, after: Outline) -> list[str]:
    return [name for name, prompt in before.bank.items() if after.bank.get(name) != prompt]


def asked_otherwise(before: Outline, after: Outline) -> list[str]:
    """The questions whose new key may answer something else than a student was asked."""
    # A statement can change what any question means. A quiz's is one file with its keys.
    if after.is_exam:
        return [
            *_with_new_statement(before, after),
            *reworded(before, after),
            *_reworded_in_bank(before, after),
        ]
    if before.handout != after.handout and not after.bank:
        return [id for id in after.asked if id in before.asked]
    return [*reworded(before, after), *_reworded_in_bank(before, after)]


def _with_new_statement(before: Outline, after: Outline) -> list[str]:
    """Of an exam, whose parts each have a statement of their own."""
    old = {source: part.handout for source, part in before.parts.items()}
    changed = {source for source, part in after.parts.items() if old.get(source) != part.handout}
    return [
        id
        for id, it in after.asked.items()
        if id in before.asked and it.source and it.source.source in changed and not it.drawn_from
    ]


def differences_for_staff(before: Outline, after: Outline) -> list[Text]:
    """A name in a quiz's bank would tell a student of a question that they did not draw."""
    old, new = before.voided_in_bank, after.voided_in_bank
    lines = [
        _listed(_ADDED, (name for name in after.bank if name not in before.bank)),
        _listed(_REMOVED, (name for name in before.bank if name not in after.bank)),
        _listed(_REWORDED, (it for it in _reworded_in_bank(before, after) if it in after.bank)),
        _listed(_VOIDED, (name for name in new if name not in old)),
        _listed(_COUNTS_AGAIN, (name for name in old if name not in new)),
    ]
    return [*differences(before, after), *(line for line in lines if line)]


def changes_for(session: Session, instance: Instance, live: int, since: int | None) -> list[Text]:
    """Without `since`: those that its owner had not been shown when they last submitted."""
    if since is None and instance.drawn_revision < live:
        shown = select(func.max(Submission.shown_revision)).filter_by(instance_id=instance.id)
        since = session.exec(shown).one()
    since = max(since or 0, instance.drawn_revision)
    if since >= live:
        return []

    def outline(number: int) -> Outline:
        whole = outline_of(revision_at(session, instance.assignment, number))
        return whole.for_student(drawn_ids(instance.parameters)) if whole.pools else whole

    before, held = (
        outline(since),
        outline(instance.held_revision) if instance.held_revision else None,
    )
    if held and since > (instance.held_revision or 0):  # They had its words already.
        before = _with_words_of(held, before)
    return differences(before, outline(live), held)


def _with_words_of(held: Outline, outline: Outline) -> Outline:
    questions = {
        id: replace(question, wording=held.questions.get(id, question).wording)
        for id, question in outline.questions.items()
    }
    return replace(outline, questions=questions, handout=held.handout)


def _listed(line: Text, ids: Iterable[str]) -> Text | None:
    listed = ", ".join(ids)
    return line.format(ids=listed) if listed else None
