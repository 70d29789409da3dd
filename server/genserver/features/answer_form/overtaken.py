"""A run's file joins the draft unasked, so it gives way to what is submitted after it."""

from sqlmodel import Session, col, select

from gengrader.matching.deliverables import Deliverables
from gengrader.matching.parts import holds_work, match_files
from genserver.db.database import Database
from genserver.db.models import Instance, Submission
from genserver.features.answer_form import drafts
from genserver.features.submissions.records import files_of

_MAX_LATER = 5  # Submissions that are looked into, from the newest.


def current_drafts(
    database: Database, deliverables: Deliverables, instance: Instance
) -> drafts.Drafts:
    """Drops each file of a run for whose question a later submission brought another."""
    drafted = drafts.load_drafts(database, instance)
    if not (outputs := [each for each in drafted.files if each.is_from_run]):
        return drafted
    theirs = select(Submission.id, Submission.received_at).filter_by(instance_id=instance.id)
    read: dict[int | None, dict[str, int]] = {None: {}}
    overtaken = []
    with database.reading() as session:
        sent = session.exec(theirs.order_by(col(Submission.id).desc())).all()
        for each in outputs:
            ran_at = drafted.saved_at[each.id]
            if later := [id for id, at in sent if at > ran_at][:_MAX_LATER]:
                before = next((id for id, at in sent if at <= ran_at), None)
                for id in {before, *later} - read.keys():
                    read[id] = _outputs_of(session, deliverables, id or 0)
                unchanged = (None, read[before].get(each.field))
                if any(read[id].get(each.field) not in unchanged for id in later):
                    overtaken.append(each)
    if overtaken:
        drafts.discard_files(database, instance, [each.id for each in overtaken])
        drafted.files = [each for each in drafted.files if each not in overtaken]
    return drafted


def _outputs_of(session: Session, deliverables: Deliverables, submission: int) -> dict[str, int]:
    """A hash of the work for each field that has some."""
    files = files_of(session, submission)
    return {
        f"file:{id}": hash(tuple(files[path] for path in match.paths))
        for id, match in match_files(deliverables, files).items()
        if id in deliverables.outputs and holds_work(deliverables, id, match, files)
    }
