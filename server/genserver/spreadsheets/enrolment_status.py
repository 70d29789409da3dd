"""Whether a roster's row is of someone who takes the course. Registrars also list those who left."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from genserver.spreadsheets.column_kinds import heading_key
from genserver.spreadsheets.people_sheet import PeopleSheet
from genserver.spreadsheets.records import Record

# Headings, as `heading_key` gives them.
_STATUS = re.compile(
    r"(enroll?(ment)?|enrl|reg(istration)?|student|class|course|roster)?status(note|code)?"
    r"|(enroll?ment|registration)state"
    r"|(수강|수강신청|신청|등록|학적|재학)?(상태|변동)(구분)?|학적|학적구분|수강구분|수강여부"
)
_REMARKS = re.compile(r"remarks?|notes?|comments?|비고")
_HAS_LEFT = re.compile(r"(is)?(withdrawn|dropped)|(수강)?(취소|철회|포기)(여부)?")
_IS_IN = re.compile(r"(is)?(enrolled|registered|active)|수강여부")

# Cells.
_YES, _NO = (
    {"y", "yes", "true", "1", "o", "예", "네"},
    {"n", "no", "false", "0", "아니요", "아니오"},
)
_LEFT = (
    r"withdr[ae]wn?|withdrawal|drop(ped)?|cancell?ed|unenroll?ed|deregistered|deleted|inactive"
    r"|suspended|not(enrolled|registered|current)|(수강)?(신청)?(취소|철회|포기)|미수강|휴학|자퇴|제적"
)
_WAITING = r"wait(list(ed)?|ing(list)?)|(수강)?대기(자|중)?"
_CODES = {"w", "wd", "ww", "wc", "d", "dd", "dw", "dc", "wl"}
_TAKING = re.compile(
    r"(web)?(enrolled|registered|active|current|added|audit).*|e|re|rw"
    r"|(수강|재수강|청강|신청|수강신청|등록|재학|복학|정상|확정|승인)(중|생|완료)?"
)
# As in `not dropped` and `drop pending`.
_NOT_YET = re.compile(r"^not(?!enrolled|registered|current)|pending|request|denied|예정|반려|안함")
# As in `dropped by request`, where it has happened whatever follows.
_DONE = re.compile(r"withdrawn|withdrew|dropped|cancell?ed")
# As in `drop reversed` and `enrolled (add/drop)`.
_BACK = re.compile(r"revers|reinstat|reenrol|readmit|rescind|adddrop|복학")


class Status(NamedTuple):
    has_left: bool
    words: str = ""  # Why; or, for someone who stays, a status that was not understood.


def status_columns(sheet: PeopleSheet, assigned: Mapping[str, int | None]) -> list[int]:
    if "status" in assigned:
        return [] if assigned["status"] is None else [assigned["status"]]
    kinds = (_STATUS, _HAS_LEFT, _IS_IN, _REMARKS)
    free = [at for at in range(len(sheet.headings)) if at not in assigned.values()]
    keys = {at: _title(sheet.headings[at]) for at in free}
    # `Status (101)` is a grade in Canvas.
    plain = [at for at in free if not re.search(r"\d", sheet.headings[at])]
    found = dict.fromkeys(at for kind in kinds for at in plain if kind.fullmatch(keys[at]))
    return [
        at
        for at in found
        if not _REMARKS.fullmatch(keys[at])
        or any(read_status(sheet, record, [at]).has_left for record in sheet.records)
    ]


def read_status(sheet: PeopleSheet, record: Record, columns: list[int]) -> Status:
    found = [_parse_status(sheet.headings[at], text) for at in columns if (text := record.text(at))]
    # A letter may mean anything, such as D for domestic, so it does not outvote a word.
    if any(_TAKING.fullmatch(heading_key(record.text(at))) for at in columns):
        found = [each for each in found if heading_key(each.words) not in _CODES]
    return max(found, key=lambda each: (each.has_left, bool(each.words)), default=Status(False))


def _title(heading: str) -> str:
    """The first half of one in two languages."""
    return heading_key(re.split(r"[(/]", heading)[0])


def _parse_status(heading: str, text: str) -> Status:
    title, key = _title(heading), heading_key(text)
    if _HAS_LEFT.fullmatch(title) and re.fullmatch(r"\d{4,}", key):  # The day on which they did.
        return Status(True, f"{heading}: {text}")
    if key in _YES | _NO and (_HAS_LEFT.fullmatch(title) or _IS_IN.fullmatch(title)):
        has_left = (key in _YES) == bool(_HAS_LEFT.fullmatch(title))
        return Status(has_left, f"{heading}: {text}" if has_left else "")
    if _REMARKS.fullmatch(title):  # Free text may mention anything, so it must say only this.
        has_left = bool(re.fullmatch(rf"({_LEFT})\d*", key))
        return Status(has_left, text if has_left else "")
    if _BACK.search(key) and not key.startswith(("withdrawn", "dropped")):
        return Status(False, "" if _TAKING.fullmatch(key) else text)
    if _NOT_YET.search(key) and not _DONE.match(key):
        return Status(False, text)
    if re.search(_LEFT, key) or re.fullmatch(_WAITING, key) or key in _CODES:
        return Status(True, text)
    return Status(False, "" if not key or _TAKING.fullmatch(key) else text)
