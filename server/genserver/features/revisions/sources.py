"""A revision's files: in the database, and in a folder from which a process can load them."""

import contextlib
import functools
import tempfile
import threading
from pathlib import Path

from sqlalchemy import exists
from sqlmodel import Session, col, delete, select

from gengrader.assignments.loading import plan_of
from gengrader.assignments.revisions import (
    Sources,
    hashes_of,
    revision_of,
    sources_in,
    write_sources,
)
from gengrader.core.errors import AssignmentError
from genserver.db.database import rows
from genserver.db.models import Revision, SourceBlob, SourceFile
from genserver.features.catalog import built_in_folders
from genserver.features.revisions.outlines import adjustments_of
from genserver.workers.versions import Version

_unpacking = threading.Lock()


def store_sources(session: Session, sources: Sources) -> None:
    digest, hashes = revision_of(sources), hashes_of(sources)
    if stored_hashes(session, digest):
        return
    contents = {sha: sources[path] for path, sha in hashes.items()}
    known = select(SourceBlob.sha256).where(col(SourceBlob.sha256).in_(contents))
    new = contents.keys() - set(session.exec(known))
    session.add_all(SourceBlob(sha256=sha, content=contents[sha]) for sha in new)
    session.flush()
    session.add_all(SourceFile(digest=digest, path=path, sha256=it) for path, it in hashes.items())


def forget_unused_sources(session: Session) -> None:
    session.flush()
    session.exec(delete(SourceFile).where(col(SourceFile.digest).not_in(select(Revision.digest))))
    is_used = exists().where(col(SourceFile.sha256) == SourceBlob.sha256)
    session.exec(delete(SourceBlob).where(~is_used))


def stored_hashes(session: Session, digest: str) -> dict[str, str]:
    return dict(
        session.exec(select(SourceFile.path, SourceFile.sha256).filter_by(digest=digest)).all()
    )


def stored_sources(session: Session, digest: str) -> dict[str, bytes]:
    its = select(SourceFile.path, SourceBlob.content).join(SourceBlob)
    return dict(list(rows(session, its.where(SourceFile.digest == digest))))


def stored_file(session: Session, digest: str, path: str) -> bytes:
    its = select(SourceBlob.content).join(SourceFile)
    return session.exec(its.where(SourceFile.digest == digest, SourceFile.path == path)).one()


def version_of(session: Session, revision: Revision) -> Version:
    folder = _folder_for(revision.assignment, revision.digest)
    if not folder.exists():
        unpack(revision.assignment, stored_sources(session, revision.digest))
    return Version(folder, adjustments_of(revision))


def unpack(assignment: str, sources: Sources) -> Path:
    """Into a folder of this process's own, so that no later edit reaches what it serves."""
    folder = _folder_for(assignment, revision_of(sources))
    with _unpacking:
        if not folder.exists():
            write_sources(sources, unfinished := folder.with_name(".unfinished"))
            unfinished.mkdir(parents=True, exist_ok=True)
            unfinished.rename(folder)
    return folder


def is_built_in(assignment: str, digest: str) -> bool:
    return (assignment, digest) in _built_in()


def _folder_for(assignment: str, digest: str) -> Path:
    # An installed folder is as steady as our own code, and is already compiled.
    return (
        _built_in().get((assignment, digest)) or Path(_scratch().name, digest, assignment).resolve()
    )


@functools.cache
def _built_in() -> dict[tuple[str, str], Path]:
    found = {}
    with contextlib.suppress(AssignmentError):  # Whoever reads the course's plan is told.
        for id, folder in plan_of(built_in_folders()).folders.items():
            found[id, revision_of(sources_in(folder))] = folder
    return found


@functools.cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="revisions-", ignore_cleanup_errors=True)
