"""The notice that is offered with a change. It says only what every student may know."""

from sqlmodel import Session

from gengrader.core.text import Text, join
from genserver.core.clock import now
from genserver.core.validation import MAX_REMARK_LENGTH
from genserver.db.models import Revision
from genserver.features.policy.queries import policy_of
from genserver.features.revisions.changes import differences
from genserver.features.revisions.outlines import outline_of

_NEW = Text("There is a new assignment: {title}.", "새 과제가 나왔습니다: {title}")
_CHANGED = Text("“{title}” has changed.", "‘{title}’ 과제가 바뀌었습니다.")
_NEW_EXAM = Text("There is a new exam: {title}.", "새 시험이 있습니다: {title}")
_EXAM_CHANGED = Text("The exam “{title}” has changed.", "‘{title}’ 시험이 바뀌었습니다.")
_REGRADED = Text("“{title}” has been graded again.", "‘{title}’ 과제를 다시 채점했습니다.")
_WITHDRAWN = Text(
    "“{title}” is withdrawn, and no longer counts.",
    "‘{title}’ 과제를 내렸습니다. 성적에 반영되지 않습니다.",
)
_GRADES = Text(
    "Your grade for it may have changed. Please look at it again.",
    "이 과제의 성적이 달라졌을 수 있으니 다시 확인하세요.",
)


def offered_notice(
    session: Session, live: Revision | None, revision: Revision, *, moves_grades: bool
) -> Text:
    """Empty for withdrawing what students could not open."""
    title = outline_of(revision).title
    if revision.is_withdrawn:
        return _WITHDRAWN.format(title=title) if is_open(session, revision.assignment) else Text()
    if outline_of(revision).is_exam and not revision.number:
        # Students who have not started read it too, so it names no question.
        lines = [(_EXAM_CHANGED if live else _NEW_EXAM).format(title=title)]
    elif revision.number:
        lines = [_REGRADED.format(title=title)]
    elif live and not live.is_withdrawn and outline_of(live).questions:
        lines = [_CHANGED.format(title=title), *differences(outline_of(live), outline_of(revision))]
    else:
        lines = [_NEW.format(title=title)]
    words = join([*lines, _GRADES if moves_grades else None], "\n")
    return Text(words.en[:MAX_REMARK_LENGTH], words.ko[:MAX_REMARK_LENGTH])


def is_open(session: Session, assignment: str) -> bool:
    policy = policy_of(session, assignment)
    return not policy.hidden and not (policy.opens and now() < policy.opens)
