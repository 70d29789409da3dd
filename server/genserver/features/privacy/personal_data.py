"""Where the things that are stored about one person lie, for exporting and erasing them."""

from typing import Any

from sqlmodel import SQLModel, col, exists, select

from genserver.db import models
from genserver.db.models import (
    AuditEntry,
    Identity,
    Instance,
    Mark,
    Notice,
    NoticeReader,
    Person,
    Submission,
)


def rows_about(person: Person) -> dict[type[SQLModel], Any]:
    """In an order in which they can be deleted. A test holds that no table is forgotten."""
    submissions = select(Submission.id).where(Submission.person_id == person.id)
    owned = (models.Token, models.StoredGrade, models.Override, models.Extension, Mark, AuditEntry)
    instances = select(Instance.id).where(Instance.person_id == person.id)
    identities = select(Identity.id).where(Identity.person_id == person.id)
    is_its_reader = col(NoticeReader.notice_id) == Notice.id
    is_to_them_alone = (
        col(Notice.is_for_chosen)
        & exists().where(is_its_reader, col(NoticeReader.person_id) == person.id)
        & ~exists().where(is_its_reader, col(NoticeReader.person_id) != person.id)
    )
    return {
        Notice: is_to_them_alone,
        NoticeReader: NoticeReader.person_id == person.id,
        models.Delivery: col(models.Delivery.identity_id).in_(identities),
        models.LmsMember: col(models.LmsMember.identity_id).in_(identities),
        Identity: Identity.person_id == person.id,
        models.ProposedKey: col(models.ProposedKey.instance_id).in_(instances),
        models.QueuedEmail: models.QueuedEmail.person_id == person.id,
        models.Appeal: models.Appeal.person_id == person.id,
        models.HandLetter: models.HandLetter.person_id == person.id,
        models.FinalGrade: models.FinalGrade.person_id == person.id,
        models.Accommodation: models.Accommodation.person_id == person.id,
        models.ImportedScore: models.ImportedScore.person_id == person.id,
        models.LineComment: models.LineComment.person_id == person.id,
        models.Sitting: models.Sitting.person_id == person.id,
        models.Draft: models.Draft.person_id == person.id,
        models.Examination: col(models.Examination.submission_id).in_(submissions),
        models.Result: col(models.Result.submission_id).in_(submissions),
        models.SubmittedFile: col(models.SubmittedFile.submission_id).in_(submissions),
        **{table: table.person_id == person.id for table in (*owned, Submission, Instance)},
        models.SignInAttempt: models.SignInAttempt.login == person.login,
        Person: Person.id == person.id,
    }
