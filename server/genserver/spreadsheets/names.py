"""A person's whole name, from the columns that a file has."""

import re
from collections.abc import Mapping

from genserver.spreadsheets.people_sheet import PeopleSheet, strip_text_formula
from genserver.spreadsheets.records import Record

NAME_FIELDS = ("name", "family_name", "given_name")
_HANGUL = re.compile("[가-힣]+")
_SUFFIX = re.compile(r"[JS]r\.?|II|III|IV")


def name_candidates(sheet: PeopleSheet, assigned: Mapping[str, int | None]) -> dict[str, list[int]]:
    """The columns that could fill each field of the name, beside those that staff assigned."""
    if "name" in assigned and (
        assigned["name"] is not None or len(assigned.keys() & NAME_FIELDS) < 2
    ):
        return {}
    family, given = sheet.columns("family_name"), sheet.columns("given_name")
    whole, either = sheet.columns("name"), sheet.columns("any_name")
    by_parts = any(assigned.get(field) is not None for field in ("family_name", "given_name"))
    if not by_parts:
        if sheet.from_canvas and sheet.columns("student"):
            return {"name": sheet.columns("student")}
        if whole or (either and bool(family) == bool(given)):
            return {"name": whole or either}
        if not family and not given:
            return {"name": sheet.columns("student")}
    has_family = family or assigned.get("family_name") is not None
    return {"family_name": family, "given_name": given or (either if has_family else [])}


def full_name(sheet: PeopleSheet, record: Record, columns: Mapping[str, int]) -> str:
    whole, family, given = (
        strip_text_formula(record.text(columns.get(field))) for field in NAME_FIELDS
    )
    if whole and sheet.from_canvas and sheet.kinds[columns["name"]] == "student":
        return _from_sortable(whole)
    return whole or _join_name(family, given)


def _from_sortable(name: str) -> str:
    """Canvas writes `Family, Given`, with a suffix after either."""
    parts = [part.strip() for part in name.split(",")]
    if len(parts) == 1:
        return name
    given = parts.pop(-2 if len(parts) > 2 and _SUFFIX.fullmatch(parts[-1]) else -1)
    return _join_name(", ".join(parts), given)


def _join_name(family: str, given: str) -> str:
    return family + given if _HANGUL.fullmatch(family + given) else f"{given} {family}".strip()
