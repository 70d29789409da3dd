"""What the queue reads and writes. Recording an outcome twice is harmless."""

from typing import Any

from pydantic_core import to_jsonable_python
from sqlmodel import Session, bindparam, col, insert, select, update

from gengrader.core import result as graded
from gengrader.core.instance import StoredInstance
from genserver.core.clock import now
from genserver.db.database import Database, rows
from genserver.db.models import Blob, Instance, Result, Submission, SubmittedFile
from genserver.features.grades.stored import refresh_grade
from genserver.workers import jobs

_IF_QUEUED = select(Submission).where(
    Submission.id == bindparam("id"), Submission.status == "queued"
)
_JOB_COLUMNS: list[Any] = [
    Submission.status,
    Submission.person_id,
    Submission.assignment,
    Submission.seed,
]
_JOB_COLUMNS += [Submission.is_practice, Instance.parameters, Instance.arrays]
_JOB = (
    select(*_JOB_COLUMNS)
    .join(Instance, col(Instance.id) == Submission.instance_id)
    .where(Submission.id == bindparam("id"))
)
_WHOSE_IF_QUEUED = select(Submission.assignment, Submission.person_id).where(
    Submission.id == bindparam("id"), Submission.status == "queued"
)
_ADD_RESULT = insert(Result).returning(col(Result.id))
_SETTLE = update(Submission).filter_by(id=bindparam("which"))
_FILES = (
    select(SubmittedFile.path, Blob.content)
    .join(Blob)
    .where(SubmittedFile.submission_id == bindparam("id"))
)


def load_job(
    database: Database, submission_id: int, *, even_if_graded: bool = False
) -> tuple[int, jobs.GradeJob] | None:
    """The submitter's id and the job, if the submission is still queued. Its owner may be erased."""
    with database.reading() as session:
        row = session.connection().execute(_JOB, {"id": submission_id}).first()
        if row is None or not (row.status == "queued" or even_if_graded):
            return None
        files = files_of(session, submission_id)
    instance = StoredInstance(row.parameters, row.arrays, row.is_practice)
    return row.person_id, jobs.GradeJob(row.assignment, instance, files, row.seed)


def files_of(session: Session, submission_id: int) -> dict[str, bytes]:
    return dict(sorted(rows(session, _FILES, {"id": submission_id})))


def record_result(database: Database, submission_id: int, result: graded.Result) -> None:
    with database.writing() as session:
        connection = session.connection()
        if whose := connection.execute(_WHOSE_IF_QUEUED, {"id": submission_id}).first():
            id = connection.scalar(_ADD_RESULT, as_row(session, submission_id, result))
            connection.execute(
                _SETTLE, {"which": submission_id, "status": result.status, "result_id": id}
            )
            refresh_grade(session, *whose)


def as_row(session: Session, submission_id: int, result: graded.Result) -> dict[str, Any]:
    """The values of a `Result`."""
    to_mark = {
        check.id: (
            session.get_one(SubmittedFile, (submission_id, check.file)).sha256,
            check.max_points,
        )
        for check in result.checks
        if check.file
    }
    derived = {"status": result.status, "score": result.score, "to_mark": to_mark}
    plain: dict[str, Any] = to_jsonable_python(result)
    for check in plain["checks"]:
        if not check["choices"]:
            del check["choices"]  # Or a regrade would find every older result changed.
    return plain | derived | {"submission_id": submission_id, "graded_at": now()}


def record_fault(database: Database, submission_id: int, reruns: int) -> bool:
    """Whether to run it again. If not, it becomes an `error`, which gives its attempt back."""
    with database.writing() as session:
        submission = session.exec(_IF_QUEUED, params={"id": submission_id}).first()
        if submission is None:
            return False
        submission.faults += 1
        if submission.faults > reruns:
            submission.status = "error"
            refresh_grade(session, submission.assignment, submission.person_id)
        return submission.status == "queued"
