"""Starting a new assignment that already works."""

import re
from pathlib import Path

from gengrader.assignments.loading import ENTRY_FILE, id_of
from gengrader.core.text import Text, quoted
from genserver.core.errors import invalid

_BAD_NAME = Text(
    "`{name}` cannot be an assignment's id. Use letters, digits and hyphens, as in `k-fold`.",
    "과제 ID로 쓸 수 없는 이름입니다: `{name}`. `k-fold`처럼 영문자, 숫자, 하이픈을 쓰세요.",
)
_EXISTS = Text(
    "{folder} exists already. Choose another name.",
    "{folder} 폴더가 이미 있습니다. 다른 이름을 쓰세요.",
)


def start_assignment(course: Path, name: str) -> Path:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_ -]{0,59}", name):
        raise invalid(_BAD_NAME.format(name=quoted(name, 80)))
    id = id_of(Path(name.strip()))
    for folder in course.glob("*"):
        if id_of(folder) == id:
            raise invalid(_EXISTS.format(folder=folder))
    template = Path(__file__).with_name(f"{ENTRY_FILE}.txt").read_text("utf-8")
    file = course / id / ENTRY_FILE
    file.parent.mkdir(parents=True)
    file.write_text(template.replace("TITLE", id.replace("-", " ").capitalize()), "utf-8")
    return file
