"""Reading `answers.yaml` as `key: text`, line by line.

A YAML parser would lose the whole file to one `b:2` or stray tab, and turn `no` into a boolean.
"""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gengrader.core.decoding import decode
from gengrader.core.text import Text, quoted

MAX_BYTES = 64_000
MAX_NOTES = 5

_ENTRY = re.compile(
    r"""(?:\d+[.)])?[-*{\s]*["'`“‘]?([^\W\d][\w²^\- ]{0,80})["'`”’]?\s*[:=：＝](.*)"""
)
_NEXT_ENTRY_IN_BRACES = re.compile(r"""(?<=,)(?= ?["']?[^\W\d]\w{0,80}["']? ?:)""")
_DECORATION = re.compile(r"[-=_.{}\s]*|```\w*")
_BLANKS = ("", "?", "??", "???", "...", "-", "_", "___", "~", "null", "none", "todo", '""', "''")

_TOO_LARGE = Text(
    "answers.yaml is larger than the limit of {kb} kB. Keep only the `key: answer` lines.",
    "answers.yaml이 크기 제한({kb} kB)을 넘습니다. `키: 답` 줄만 남기세요.",
).format(kb=MAX_BYTES // 1000)
_NOT_PLAIN_TEXT = Text(
    "answers.yaml was saved as a formatted document. Save it again as plain text.",
    "answers.yaml이 서식 있는 문서로 저장되었습니다. 일반 텍스트로 다시 저장하세요.",
)
_UNKNOWN_KEY = Text(
    "answers.yaml, line {line}: no question is called `{key}`.{suggestion}",
    "answers.yaml {line}번째 줄: `{key}` 문항은 없습니다.{suggestion}",
)
_SUGGESTION = Text(" Did you mean `{id}`?", " `{id}`의 오타인지 확인하세요.")
_NOT_AN_ENTRY = Text(
    "answers.yaml, line {line}: `{text}` was ignored, because it is not `key: answer`.",
    "answers.yaml {line}번째 줄: `키: 답` 형식이 아니어서 무시했습니다: `{text}`",
)


@dataclass
class Entry:
    line: int
    text: str


@dataclass
class Sheet:
    entries: dict[str, list[Entry]] = field(default_factory=dict)
    notes: list[Text] = field(default_factory=list)
    fault: Text | None = None
    was_sent: bool = True

    def filled(self, id: str) -> list[Entry]:
        return [entry for entry in self.entries.get(id, []) if entry.text.lower() not in _BLANKS]


def read_sheet(data: bytes | None, ids: Sequence[str]) -> Sheet:
    if data is None:
        return Sheet(was_sent=False)
    if len(data) > MAX_BYTES:
        return Sheet(fault=_TOO_LARGE)
    if is_formatted_document(data):
        return Sheet(fault=_NOT_PLAIN_TEXT)
    known = {_spelling(id): id for id in ids}
    sheet = Sheet()
    open_entry: Entry | None = None
    for number, line in _lines(decode(data)):
        key, text = _split(line, known)
        if key is None and open_entry:
            # YAML lets a value, or a list of them, start on the line below its key.
            item = _trimmed(text.removeprefix("- "))
            open_entry.text = f"{open_entry.text}, {item}" if open_entry.text else item
            open_entry = open_entry if text.startswith("- ") else None
        elif key is not None and _spelling(key) in known:
            entry = Entry(number, _trimmed(text))
            sheet.entries.setdefault(known[_spelling(key)], []).append(entry)
            open_entry = None if entry.text else entry
        else:
            open_entry = None
            if len(sheet.notes) < MAX_NOTES:
                sheet.notes.append(_note(number, key, text, ids))
    return sheet


def is_formatted_document(data: bytes) -> bool:
    """Rich text, or a file of Word, Excel or Hangul, under a plain file's name."""
    return data.startswith((b"{\\rtf", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    visible = "".join(char for char in text if unicodedata.category(char) != "Cf")
    for number, raw in enumerate(visible.split("\n"), start=1):
        line = " ".join(raw.partition("#")[0].split())
        # A dictionary printed by Python holds every answer on one line.
        parts = _NEXT_ENTRY_IN_BRACES.split(line) if line.startswith("{") else [line]
        yield from ((number, part) for part in parts if not _DECORATION.fullmatch(part))


def _split(line: str, known: dict[str, str]) -> tuple[str | None, str]:
    if match := _ENTRY.fullmatch(line):
        return match[1].strip(), match[2]
    first_word, _, rest = line.replace(";", " ", 1).partition(" ")
    return (first_word, rest) if _spelling(first_word) in known else (None, line)


def _spelling(key: str) -> str:
    return re.sub(r"[_\-^\s]", "", unicodedata.normalize("NFKC", key).casefold())


def _trimmed(text: str) -> str:
    return text.strip().rstrip(",;} ")


def _note(line: int, key: str | None, text: str, ids: Sequence[str]) -> Text:
    if key is None:
        return _NOT_AN_ENTRY.format(line=line, text=quoted(text, 60))
    close = difflib.get_close_matches(key.lower(), ids, n=1)
    suggestion = _SUGGESTION.format(id=close[0]) if close else ""
    return _UNKNOWN_KEY.format(line=line, key=quoted(key), suggestion=suggestion)
