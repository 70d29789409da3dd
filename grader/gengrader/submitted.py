"""The files of a submission."""

from collections.abc import Mapping

from gengrader.text import Text

Files = Mapping[str, bytes]

ANSWERS = "answers.yaml"
SOLUTION = "solution.py"
NOTEBOOK = "solution.ipynb"
# What the student answered when asked which file is meant. The server adds it, and only if needed.
CHOSEN = ".chosen.txt"
MAX_OUTPUT_BYTES = 5_000_000


def not_sent(name: str) -> Text:
    return Text(
        "{name} was not in the submission. Save it under that very path, or upload it on the page.",
        "제출물에 {name} 파일이 없습니다. 이 경로 그대로 저장하거나 답안 작성 화면에서 올리세요.",
    ).format(name=name)


def path_of(files: Files, name: str) -> str | None:
    """The file's path, also in another letter case or with the `.txt` that Notepad adds."""
    if name in files:
        return name
    spellings = (name.lower(), name.lower() + ".txt")
    return next((path for path in files if path.lower() in spellings), None)


def find(files: Files, name: str) -> bytes | None:
    return files[path] if (path := path_of(files, name)) else None
