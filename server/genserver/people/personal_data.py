"""All that is stored about one person: exporting it, and erasing it."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json
from sqlmodel import Session, SQLModel, col, delete, exists, select, update

from gengrader.instance import data_files, restore
from genserver import audit
from genserver.course.instances import as_stored
from genserver.people import accounts
from genserver.storage import models
from genserver.storage.database import Database
from genserver.storage.models import AuditEntry, Blob, Identity, Instance, Mark, Person, Submission
from genserver.submissions.records import files_of

ERASED = "(erased)"

# Secrets, and what would give away the answers.
_WITHHELD = {"password_hash", "digest", "seed", "parameters", "arrays", "key", "content"}


def rows_about(person: Person) -> dict[type[SQLModel], Any]:
    """In an order in which they can be deleted. A test holds that no table is forgotten."""
    submissions = select(Submission.id).where(Submission.person_id == person.id)
    owned = (models.Token, models.Standing, models.Override, models.Extension, Mark, AuditEntry)
    instances = select(Instance.id).where(Instance.person_id == person.id)
    identities = select(Identity.id).where(Identity.person_id == person.id)
    return {
        models.Delivery: col(models.Delivery.identity_id).in_(identities),
        models.LmsMember: col(models.LmsMember.identity_id).in_(identities),
        Identity: Identity.person_id == person.id,
        models.ProposedKey: col(models.ProposedKey.instance_id).in_(instances),
        models.Draft: models.Draft.person_id == person.id,
        models.Result: col(models.Result.submission_id).in_(submissions),
        models.SubmittedFile: col(models.SubmittedFile.submission_id).in_(submissions),
        **{table: table.person_id == person.id for table in (*owned, Submission, Instance)},
        models.SignInTry: models.SignInTry.login == person.login,
        Person: Person.id == person.id,
    }


def export(database: Database, actor: audit.Actor, login: str) -> bytes:
    """A zip: a JSON file for each table, their instances, and the files that they sent."""
    with database.writing() as session:
        person = accounts.require(session, login)
        audit.record(session, actor, "exported", person=person)
    archive = io.BytesIO()
    with (
        database.reading() as session,
        zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer,
    ):
        for name, content in _files(session, person):
            writer.writestr(name, content)
    return archive.getvalue()


def erase(database: Database, actor: audit.Actor, login: str) -> None:
    """What they did as staff stays, without their id."""
    with database.writing() as session:
        person = accounts.require(session, login)
        accounts.keep_an_instructor(session, person)
        audit.record(session, actor, "erased", before={"role": person.role})
        session.exec(update(AuditEntry).filter_by(actor=person.login).values(actor=ERASED))
        session.exec(update(Mark).filter_by(marker=person.login).values(marker=ERASED))
        for table, is_theirs in rows_about(person).items():
            session.exec(delete(table).where(is_theirs))
        # A file is stored once, and someone else may have sent the same one.
        is_used = exists().where(col(models.SubmittedFile.sha256) == Blob.sha256)
        session.exec(delete(Blob).where(~is_used))
    database.empty_journal()


def _files(session: Session, person: Person) -> Iterator[tuple[str, bytes]]:
    for table, is_theirs in rows_about(person).items():
        rows = []
        for row in session.exec(select(table).where(is_theirs)):
            rows.append({name: value for name, value in row if name not in _WITHHELD})
            if isinstance(row, Submission):
                sent = files_of(session, row.id).items()
                yield from ((f"submissions/{row.id}/{path}", data) for path, data in sent)
            elif isinstance(row, Instance):
                given = data_files(restore(as_stored(row))).items()
                yield from ((f"instances/{row.id}/{name}", data) for name, data in given)
        yield f"{table.__tablename__}.json", to_json(rows, indent=2)
    # What they did to others, without saying to whom.
    theirs = select(AuditEntry.at, AuditEntry.action, AuditEntry.assignment).filter_by(
        actor=person.login
    )
    done = [
        {"at": at, "action": what, "assignment": where} for at, what, where in session.exec(theirs)
    ]
    yield "actions.json", to_json(done, indent=2)
