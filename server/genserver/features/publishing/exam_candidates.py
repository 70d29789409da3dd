"""Making an exam's revision from those of its sources, checked but not yet stored."""

import contextlib
import dataclasses
import re
from collections.abc import Mapping

from sqlmodel import Session

from gengrader.assignments.adjustments import Adjustments
from gengrader.assignments.exam_plan import PARTS, ExamPlan, Layout
from gengrader.assignments.exams.laying_out import (
    PlanError,
    Source,
    exam_files,
    following,
    lay_out,
)
from gengrader.assignments.revisions import Sources
from gengrader.core.errors import AssignmentError
from gengrader.core.text import Text, quoted
from genserver.core.errors import AppError, conflict, invalid
from genserver.db.database import Database
from genserver.db.models import Revision
from genserver.features.catalog import BROKEN, require_assignment
from genserver.features.publishing import candidates
from genserver.features.publishing.candidates import Candidate
from genserver.features.publishing.course_folder import FolderEntry, course_plan
from genserver.features.publishing.soundness import Unsound, probe
from genserver.features.revisions.exams import is_live_exam, layout_of
from genserver.features.revisions.outlines import adjustments_of, outline_of
from genserver.features.revisions.queries import live_revision, live_revisions
from genserver.features.revisions.sources import stored_sources, unpack, version_of
from genserver.workers.versions import Version, load

MAX_ID_LENGTH = 60

_BAD_ID = Text(
    "An exam's id is up to {most} small letters, digits and hyphens, such as `midterm-1`.",
    "시험 ID는 `midterm-1`처럼 소문자, 숫자, 하이픈으로 {most}자까지 쓰세요.",
).format(most=MAX_ID_LENGTH)
_TAKEN = Text(
    "`{id}` is the id of an assignment. Give the exam another.",
    "`{id}`은(는) 이미 과제의 ID입니다. 시험에는 다른 ID를 쓰세요.",
)
_IS_AN_EXAM = Text(
    "`{id}` is an exam. Pick its questions from the assignments that they came from.",
    "`{id}`은(는) 시험입니다. 문항은 원래 과제에서 고르세요.",
)


def plan_of_exam(database: Database, id: str) -> ExamPlan | None:
    """As the instructor gave it. None if it is no exam."""
    with database.reading() as session:
        live = live_revision(session, id)
        return layout_of(session, live).plan if live and is_live_exam(live) else None


def exam_candidate(database: Database, id: str, plan: ExamPlan) -> Candidate:
    """From the sources' live revisions. With the id of an exam, that one's next revision."""
    if len(id) > MAX_ID_LENGTH or not re.fullmatch(r"[^\W_]+(-[^\W_]+)*", id) or id != id.lower():
        raise invalid(_BAD_ID)
    with database.reading() as session:
        published = live_revisions(session)
        if (live := published.get(id)) and not outline_of(live).is_exam:
            raise conflict(_TAKEN.format(id=id))
        earlier = layout_of(session, live) if live else None
        wanted = dict.fromkeys(source for group in plan.groups for source, _ in group.picks)
        chosen = {source: _require_source(published, source) for source in wanted}
        stored = {source: _stored(session, it) for source, it in chosen.items()}
    if live is None and id in _ids_in_folder(database):
        raise conflict(_TAKEN.format(id=id))
    sources = {source: _loaded(*it) for source, it in stored.items()}
    try:
        layout = lay_out(plan, sources, earlier)
    except PlanError as error:
        raise invalid(error.reason) from None
    before = adjustments_of(live) if live and not live.is_withdrawn else Adjustments()
    kept = _kept(
        before, layout, has_same_groups=bool(earlier and earlier.plan.groups == plan.groups)
    )
    adjustments = dataclasses.replace(kept, voided=_voided(layout, chosen, before))
    files = _checked(id, exam_files(layout, sources))
    return candidates.checked(id, (live and live.number) or 0, "exam", files, adjustments)


def from_entry(database: Database, entry: FolderEntry) -> Candidate:
    """What publishing it would make live: its folder's files, or an exam with its newer sources."""
    if not (entry.live and entry.is_exam):
        return candidates.from_folder(entry)
    with database.reading() as session:
        layout, (version, files) = layout_of(session, entry.live), _stored(session, entry.live)
        newer = {it.assignment: _stored(session, it) for it in entry.newer_sources}
    sources = {}
    for part in layout.parts:
        prefix = f"{PARTS}/{part.source}/"
        own = {
            path.removeprefix(prefix): it for path, it in files.items() if path.startswith(prefix)
        }
        kept = Version(version.folder / prefix, Adjustments(note=part.note)), own
        its, own_files = newer.get(part.source, kept)
        # Its points and questions were settled when the exam was made.
        noted = Version(its.folder, Adjustments(note=its.adjustments.note))
        sources[part.source] = _loaded(noted, own_files)
    try:
        layout = following(layout, sources)
    except PlanError as error:
        raise Unsound(version, [error.reason]) from None
    return candidates.unchecked(entry, _checked(entry.id, exam_files(layout, sources)), "sources")


def _require_source(published: Mapping[str, Revision], id: str) -> Revision:
    live = {id: it for id, it in published.items() if not it.is_withdrawn}
    if id in live and outline_of(live[id]).is_exam:
        raise invalid(_IS_AN_EXAM.format(id=quoted(id, 60)))
    require_assignment([id for id, it in live.items() if not outline_of(it).is_exam], id)
    if fault := live[id].fault:
        raise invalid(BROKEN.format(id=id, fault=Text(**fault)))
    return live[id]


def _ids_in_folder(database: Database) -> list[str]:
    with contextlib.suppress(AppError):  # An exam needs only what is published.
        return list(course_plan(database).folders)
    return []


def _stored(session: Session, revision: Revision) -> tuple[Version, Sources]:
    return version_of(session, revision), stored_sources(session, revision.digest)


def _loaded(version: Version, files: Sources) -> Source:
    try:
        return Source(load(version), files)
    except AssignmentError as error:  # This machine may lack a package that it needs.
        raise invalid(BROKEN.format(id=version.id, fault=version.locate(str(error)))) from None


def _kept(before: Adjustments, layout: Layout, *, has_same_groups: bool) -> Adjustments:
    """With other picks, all that is picked is asked, and each pool starts again from its mean."""
    placed = [it for part in layout.parts for it in part.questions.values()]
    ids = {it.id for it in placed if has_same_groups or it.pool is None}
    return Adjustments(
        tuple((id, points) for id, points in before.points if id in ids),
        tuple(id for id in before.left_out if id in ids and has_same_groups),
        note=before.note,
    )


def _voided(
    layout: Layout, sources: Mapping[str, Revision], before: Adjustments
) -> tuple[str, ...]:
    voided = set()
    for part in layout.parts:
        names = [*((own, it.id) for own, it in part.questions.items()), *part.bank.items()]
        theirs = adjustments_of(sources[part.source]).voided
        voided |= {name for own, name in names if own in theirs or name in before.voided}
    return tuple(sorted(voided))


def _checked(id: str, files: Sources) -> Sources:
    """Its keys are as steady as those of its sources, which are live."""
    if faults := probe(version := Version(unpack(id, files))):
        raise Unsound(version, faults)
    return files
