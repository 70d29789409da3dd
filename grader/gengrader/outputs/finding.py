"""The file that was handed in for a question. `matching` has put it under one of its names."""

from gengrader.answers.reading import Unreadable
from gengrader.questions import Marked, Table
from gengrader.submitted import MAX_OUTPUT_BYTES, Files
from gengrader.text import Text

_TOO_LARGE = Text(
    "{file} is over the limit of {mb} MB. Save a smaller one.",
    "{file} 파일이 크기 제한({mb} MB)을 넘습니다. 더 작게 저장하세요.",
)


def file_for(question: Marked | Table, files: Files) -> str | None:
    return next((name for name in question.names if name in files), None)


def require_small(file: str, data: bytes) -> None:
    if len(data) > MAX_OUTPUT_BYTES:
        raise Unreadable(_TOO_LARGE.format(file=file, mb=MAX_OUTPUT_BYTES // 1_000_000))
