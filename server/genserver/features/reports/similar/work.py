"""What there is to compare: the code and the paragraphs of students' graded submissions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from sqlmodel import col, select

from gengrader.core.filenames import as_meant, ending_of, is_called
from gengrader.matching.deliverables import CODE_ENDINGS
from genserver.db.database import Database, rows
from genserver.db.models import Blob, Person, Result, Submission, SubmittedFile
from genserver.features.catalog import AssignmentListing
from genserver.workers.similarity.jobs import Answer

_MAX_CODE_FILES = 20


class Stored(NamedTuple):
    question: str | None  # None for code.
    files: tuple[tuple[str, str], ...]  # Each path, with its SHA-256.


class Work(NamedTuple):
    person_id: int
    submission: int
    received_at: datetime
    stored: Stored


def list_work(database: Database, listing: AssignmentListing) -> list[Work]:
    """Oldest first. What a student sent again unchanged is there once."""
    wanted = (
        Submission.assignment == listing.id,
        Submission.status == "graded",
        ~col(Submission.is_practice),
        Person.role == "student",
    )
    sent = select(SubmittedFile.submission_id, SubmittedFile.path, SubmittedFile.sha256)
    graded = (
        select(Submission.person_id, Submission.id, Submission.received_at, Result.checks)
        .join(Person)
        .join(Result, col(Result.id) == Submission.result_id)
        .order_by(col(Submission.received_at), col(Submission.id))
    )
    paragraphs = {id for id, it in listing.marked.items() if it.preview == "text"}
    files: defaultdict[int, dict[str, str]] = defaultdict(dict)
    found: dict[tuple[int, Stored], Work] = {}
    with database.reading() as session:
        for id, path, sha256 in rows(session, sent.join(Submission).join(Person).where(*wanted)):
            files[id][path] = sha256
        for person_id, id, received_at, checks in rows(session, graded.where(*wanted)):
            own = files[id]
            paths = {it["id"]: [it.get("file")] for it in checks if it["id"] in paragraphs}
            for question, its in (paths | {None: _code_among(list(own), listing)}).items():
                stored = Stored(question, tuple((path, own[path]) for path in its if path in own))
                if stored.files:
                    found.setdefault((person_id, stored), Work(person_id, id, received_at, stored))
    return list(found.values())


def _code_among(paths: list[str], listing: AssignmentListing) -> list[str]:
    """A shipped module is among them, since a student may have written in it."""

    def is_code(path: str) -> bool:
        is_renamed = is_called(path, "solution") and ending_of(path) in ("", ".txt", ".json")
        is_script = ending_of(path) in CODE_ENDINGS or ending_of(as_meant(path)) in CODE_ENDINGS
        return is_script or (is_renamed and bool(listing.functions))

    may_be_work = replace(listing.deliverables, given=[]).may_be_work
    code = [path for path in paths if is_code(path) and may_be_work(path)]
    code.sort(key=lambda it: (not is_called(it, "solution"), listing.deliverables.is_given(it), it))
    return code[:_MAX_CODE_FILES]


def load_answers(database: Database, wanted: Sequence[Stored], room: int) -> list[Answer]:
    """From the first on, until they hold `room` bytes. An erased student's files are empty."""
    answers = []
    with database.reading() as session:
        for question, files in wanted:
            query = select(Blob.sha256, Blob.content).where(
                col(Blob.sha256).in_([sha256 for _, sha256 in files])
            )
            contents = dict(session.exec(query).all())
            answers.append(Answer({p: contents.get(it, b"") for p, it in files}, question is None))
            if (room := room - sum(map(len, contents.values()))) <= 0:
                break
    return answers
