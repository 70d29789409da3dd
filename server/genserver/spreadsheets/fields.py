"""What may be an id, an address or a section, whether a file holds it or someone types it."""

import re
from collections.abc import Iterable

from gengrader.core.text import Text, quoted
from genserver.spreadsheets.column_kinds import is_email

_MANGLED_ID = Text(
    "a spreadsheet has turned the id into the number `{id}`. Format the column as text.",
    "스프레드시트가 ID를 숫자(`{id}`)로 바꿨습니다. 열 서식을 텍스트로 지정하세요.",
)
_NOT_A_STUDENT = Text(
    "`{id}` looks like a note or a total, not an id. Delete the line.",
    "ID가 아니라 메모나 합계로 보입니다: `{id}`. 이 줄을 지우세요.",
)


def id_fault(id: str) -> Text | None:
    if re.fullmatch(r"\d([.,]\d+)?[eE]\+\d+|\d+[.,]0+|\d{1,3}([,. ]\d{3})+", id):
        return _MANGLED_ID.format(id=id)
    if re.search(r"\s|^#|^\W*$|^(total|합계|총계)$", id, re.IGNORECASE):
        return _NOT_A_STUDENT.format(id=quoted(id))
    return None


def normalize_id(text: str) -> str:
    """Systems differ in how they capitalize an address."""
    return text.lower() if is_email(text) else text


def is_valid_email(text: str) -> bool:
    """One bare address, to which mail can be sent."""
    return is_email(text) and not re.search(r"[,;:<>()]|\.\.|[.@]$|@\.", text)


def canonical_number(text: str) -> str | None:
    """What a spreadsheet leaves of `02`, or None if it is no whole number."""
    number = re.fullmatch(r"([0-9]+)(?:[.,]0+)?", text)
    return (number[1].lstrip("0") or "0") if number else None


def normalize_sections(written: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """How the course spells each written section: `2` and `02` are one."""
    wanted, stored = set(written), set(known)
    numbers = [each for each in stored if canonical_number(each)]
    widths = {len(each) for each in numbers}
    is_padded = len(widths) == 1 and any(each.startswith("0") for each in numbers)
    spelling = {}
    # The course's own spelling wins over the file's, and a longer over a shorter.
    for each in sorted(wanted | stored, key=lambda it: (it in stored, it.isdecimal(), len(it), it)):
        if number := canonical_number(each):
            spelling[number] = each.zfill(max(widths)) if is_padded else each
    return {each: spelling.get(canonical_number(each) or "", each) for each in wanted}
