"""The revision of each assignment that the course is at. The server that started last announces it."""

import json
from collections.abc import Mapping

from sqlmodel import Session, select

from gengrader.core.text import Text
from genserver.db.database import Database
from genserver.db.models import SavedSetting

Revisions = Mapping[str, str]  # By assignment.

_KEY = "revisions"
_ANNOUNCED = select(SavedSetting.value).where(SavedSetting.key == _KEY)

_OTHER_REVISION = Text(
    "This process has revision {ours} of {id}, and the course is at {theirs}, so it takes none of "
    "its jobs. Give it the same files as the server that started last, and restart it.",
    "이 프로세스의 {id} 과제는 리비전 {ours}인데 강의는 리비전 {theirs}여서 이 과제를 채점하지 "
    "않습니다. 마지막에 시작한 서버와 같은 파일을 넣고 다시 시작하세요.",
)
_LACKING = Text(
    "This process lacks a working {id}, so it takes none of its jobs. Give it the same files as the "
    "server that started last, and restart it.",
    "이 프로세스에는 정상인 {id} 과제가 없어 이 과제를 채점하지 않습니다. 마지막에 시작한 서버와 "
    "같은 파일을 넣고 다시 시작하세요.",
)


def announce(database: Database, revisions: Revisions) -> None:
    with database.writing() as session:
        session.merge(SavedSetting(key=_KEY, value=json.dumps(revisions)))


def announced(session: Session) -> Revisions:
    revisions: Revisions = json.loads(session.exec(_ANNOUNCED).first() or "{}")
    return revisions


def mismatches(ours: Revisions, course: Revisions) -> list[Text]:
    return [
        _OTHER_REVISION.format(id=id, ours=ours[id], theirs=theirs)
        if id in ours
        else _LACKING.format(id=id)
        for id, theirs in course.items()
        if ours.get(id) != theirs
    ]
