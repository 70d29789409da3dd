"""Starting the sample class, in a process of its own so that the server stays small."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator

from sqlmodel import col, select

from gengrader.core.text import Text
from genserver.core.errors import invalid
from genserver.db.database import Database
from genserver.db.models import Person

SAMPLE_PREFIX = "sample-"

_REAL_COURSE = Text(
    "This data folder holds a real course. Give --demo another one with --data.",
    "실제 강의가 들어 있는 데이터 폴더입니다. --demo에는 --data로 다른 폴더를 지정하세요.",
)


def refuse_real_course(database: Database) -> None:
    with database.reading() as session:
        people = session.exec(select(col(Person.login))).all()
    if people and not any(login.startswith(SAMPLE_PREFIX) for login in people):
        raise invalid(_REAL_COURSE)


@contextlib.contextmanager
def sample_class(address: str) -> Iterator[None]:
    command = [sys.executable, "-P", "-m", "genserver.ops.demo.sample_class", address]
    with subprocess.Popen(command, start_new_session=True) as process:
        try:
            yield
        finally:
            process.kill()
