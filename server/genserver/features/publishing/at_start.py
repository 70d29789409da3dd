"""What a starting server publishes unasked: each sound edit, and each new assignment."""

import contextlib
import dataclasses
import json
from pathlib import Path

from sqlmodel import Session, select

from gengrader.assignments.adjustments import Adjustments
from gengrader.assignments.loading import CoursePlan, plan_of
from gengrader.assignments.revisions import Sources, revision_of, sources_in
from gengrader.core.errors import AssignmentError
from gengrader.core.text import Text
from genserver.core.errors import AppError
from genserver.db.database import Database
from genserver.db.models import Override, Revision, SavedSetting, Submission
from genserver.features.catalog import built_in_folders
from genserver.features.publishing import candidates
from genserver.features.publishing.candidates import Candidate
from genserver.features.publishing.course_folder import FolderEntry, compare_exams, compare_folder
from genserver.features.publishing.exam_candidates import from_entry
from genserver.features.publishing.going_live import go_live, store_candidate
from genserver.features.publishing.soundness import Unsound, unsteady_keys
from genserver.features.revisions.outlines import as_columns
from genserver.features.revisions.published import save_order
from genserver.features.revisions.queries import outline_from_results
from genserver.features.revisions.sources import is_built_in, unpack

_KNOWN = "known_built_ins"

UnsoundEdits = dict[tuple[str, str], Text]  # By assignment and digest.


def publish_at_start(database: Database, plan: CoursePlan) -> UnsoundEdits:
    entries = [it for it in compare_folder(database, plan).values() if not it.is_exam]
    # With no good revision to stay on, whatever loads and has steady keys is better than nothing.
    first = [it for it in entries if it.folder and (it.live is None or it.live.fault)]
    found = _first_candidates(database, first)
    unsound: UnsoundEdits = {}
    for entry in entries:
        is_edit = entry.state in ("new", "edited") and entry not in first
        if is_edit or (entry.state == "removed" and not _has_grades(database, entry.id)):
            try:
                found.append(candidates.from_folder(entry))
            except Unsound as error:
                unsound[entry.id, entry.digest] = error.faults
    with database.writing() as session:
        new_built_ins = _note_built_ins(session)
        for candidate in found:
            revision = candidate.revision
            revision.origin = "start"
            with contextlib.suppress(AppError):  # Another server has started, and was first.
                live = store_candidate(session, candidate)
                # So that an upgrade changes no one's total.
                is_unasked = live is None and revision.assignment in new_built_ins
                go_live(session, None, revision, hidden=True if is_unasked else None)
        save_order(session, plan)
    return unsound | _follow_sources(database)


def _follow_sources(database: Database) -> UnsoundEdits:
    """Once the sources are live, so that a corrected key reaches their exams in the same start."""
    unsound: UnsoundEdits = {}
    for entry in compare_exams(database).values():
        try:
            if entry.state == "edited":
                candidate = from_entry(database, entry)
                candidate.revision.origin = "start"
                with database.writing() as session:
                    store_candidate(session, candidate)
                    go_live(session, None, candidate.revision)
        except Unsound as error:
            unsound[entry.id, entry.digest] = error.faults
        except AppError:  # Another server was first, or this machine cannot load a source.
            continue
    return unsound


def _first_candidates(database: Database, entries: list[FolderEntry]) -> list[Candidate]:
    loaded: dict[str, Candidate] = {}
    faults: dict[str, Text] = {}
    sources: dict[str, Sources] = {entry.id: {} for entry in entries}
    for entry in entries:
        try:
            sources[entry.id] = sources_in(entry.folder or Path())
            loaded[entry.id] = candidates.unchecked(entry, sources[entry.id], "start")
        except AssignmentError as error:
            faults[entry.id] = Text(str(error))
        except Unsound as error:
            faults[entry.id] = error.faults
    own = [id for id, each in loaded.items() if not is_built_in(id, each.revision.digest)]
    folders = {unpack(id, sources[id]): id for id in own}
    faults |= {folders[folder]: fault for folder, fault in unsteady_keys(list(folders)).items()}
    return [
        _broken(database, entry, sources[entry.id], faults[entry.id])
        if entry.id in faults
        else loaded[entry.id]
        for entry in entries
        if not (entry.id in faults and entry.state == "live")
    ]


def _broken(database: Database, entry: FolderEntry, sources: Sources, fault: Text) -> Candidate:
    """It stays listed, with the questions of its latest result, so that its grades stay whole."""
    with database.reading() as session:
        outline = outline_from_results(session, entry.id)
    revision = Revision(
        assignment=entry.id,
        based_on=(entry.live and entry.live.number) or 0,
        origin="start",
        fault=dataclasses.asdict(fault),
        digest=revision_of(sources),
        **as_columns(outline, Adjustments()),
    )
    return Candidate(revision, sources)


def _has_grades(database: Database, assignment: str) -> bool:
    work = select(Submission.id).filter_by(assignment=assignment, is_practice=False)
    by_hand = select(Override.person_id).filter_by(assignment=assignment)
    with database.reading() as session:
        return any(session.exec(each.limit(1)).first() for each in (work, by_hand))


def _note_built_ins(session: Session) -> set[str]:
    """Gives those that this course has not met. A new course has met them all."""
    ids, saved = set(plan_of(built_in_folders()).folders), session.get(SavedSetting, _KNOWN)
    known = set(json.loads(saved.value)) if saved else ids
    session.merge(SavedSetting(key=_KNOWN, value=json.dumps(sorted(ids | known))))
    return ids - known
