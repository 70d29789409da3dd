"""A stored exam's layout, and how its sources have moved on since."""

from collections.abc import Mapping

from sqlmodel import Session

from gengrader.assignments.exam_plan import EXAM_FILE, Layout, PartLayout, read_layout
from genserver.db.models import Revision
from genserver.features.revisions.outlines import Outline, outline_of
from genserver.features.revisions.queries import live_revisions
from genserver.features.revisions.sources import stored_file


def is_live_exam(live: Revision | None) -> bool:
    return live is not None and not live.is_withdrawn and outline_of(live).is_exam


def exams_with(session: Session, source: str) -> list[str]:
    live = live_revisions(session)
    return [id for id, it in live.items() if is_live_exam(it) and source in outline_of(it).parts]


def layout_of(session: Session, exam: Revision) -> Layout:
    return read_layout(stored_file(session, exam.digest, EXAM_FILE))


def changed_sources(
    session: Session, exam: Revision, live: Mapping[str, Revision]
) -> list[tuple[Revision, list[str]]]:
    """Each live source with other files than the exam's copy, and the exam's questions it lacks."""
    changed = {
        id: source
        for id, part in outline_of(exam).parts.items()
        if (source := live.get(id)) and source.digest != part.digest
        if not (source.is_withdrawn or source.fault)
    }
    parts = layout_of(session, exam).parts if changed else []
    return [
        (source, _lost(part, outline_of(source)))
        for part in parts
        if (source := changed.get(part.source))
    ]


def _lost(part: PartLayout, source: Outline) -> list[str]:
    def has_moved(id: str) -> bool:
        """A quiz's places are numbered, so an edit can put another question in one."""
        was, now = set(part.questions[id].drawn_from), set(source.questions[id].drawn_from)
        is_gone = bool(was & source.bank.keys() or now & {*part.bank, *part.others})
        return bool(was) != bool(now) or (was.isdisjoint(now) and is_gone)

    return [id for id in part.questions if id not in source.questions or has_moved(id)]
