"""The paths that a submission's files may have."""

import re
import unicodedata
from collections.abc import Iterable

from gengrader.core.text import Text, quoted
from genserver.core.errors import invalid
from genserver.core.limits import MAX_PATH_LENGTH

_BAD_PATH = Text(
    "`{path}` is not a plain path inside the handout's folder. Rename the file.",
    "과제 폴더 안의 올바른 경로가 아닙니다: `{path}`. 파일 이름을 바꾸세요.",
)
_LONG_PATH = Text(
    "The path `{path}` is over the limit of {limit} characters. Rename the file.",
    "경로가 {limit}자 제한을 넘습니다: `{path}`. 파일 이름을 바꾸세요.",
)
_SENT_TWICE = Text("`{path}` was sent twice.", "같은 파일을 두 번 보냈습니다: `{path}`")


def normalize_path(sent_as: str) -> str:
    """A Mac takes Hangul apart into its letters, and names screenshots with an unusual space."""
    path = unicodedata.normalize("NFC", sent_as).replace("\\", "/").removeprefix("./")
    return re.sub(r"[\u00a0\u202f\u3000]", " ", path)


def by_path(uploads: Iterable[tuple[str, bytes]]) -> dict[str, bytes]:
    """Paths are only ever keys in the database, but one day someone unzips them."""
    files: dict[str, bytes] = {}
    for sent_as, content in uploads:
        path = normalize_path(sent_as)
        is_plain = not {"", ".", ".."} & set(path.split("/")) and ":" not in path
        if len(path) > MAX_PATH_LENGTH:
            raise invalid(_LONG_PATH.format(path=quoted(path, 80), limit=MAX_PATH_LENGTH))
        if not (is_plain and path.isprintable()):
            raise invalid(_BAD_PATH.format(path=quoted(path, 80)))
        if path in files:
            raise invalid(_SENT_TWICE.format(path=path))
        files[path] = content
    return files
