"""Which column of a roster holds which field: as staff assign them, else by their headings."""

from collections.abc import Mapping, Sequence

from gengrader.core.text import Text, quoted
from genserver.core.errors import AppError, invalid
from genserver.core.validation import normalize_text
from genserver.spreadsheets.column_kinds import heading_key
from genserver.spreadsheets.header_detection import column_labels
from genserver.spreadsheets.names import name_candidates
from genserver.spreadsheets.people_sheet import PeopleSheet
from genserver.spreadsheets.records import Record, format_list

_HEADINGS_SHOWN = 30
_NO_ID_COLUMN = Text(
    "No header with an id or e-mail column was found. Assign the column that holds the ids "
    "to `id`, by its heading or number. The columns seem to be: {headings}.",
    "학번이나 이메일 열이 있는 머리글을 찾지 못했습니다. 학번이 든 열을 열 이름이나 번호로 "
    "`id`에 지정하세요. 파일의 열: {headings}.",
)
_NO_SUCH_COLUMN = Text(
    "There is no column `{wanted}` for `{field}`. The columns are: {headings}.",
    "`{field}`에 지정한 `{wanted}` 열이 없습니다. 파일의 열: {headings}.",
)
_TWO_COLUMNS = Text(
    "two columns could be `{field}`: {first} (`{one}`) and {second} (`{other}`). Assign one.",
    "`{field}`에 해당하는 열이 두 개입니다: {first}번(`{one}`), {second}번(`{other}`). "
    "하나를 지정하세요.",
)


def assigned_columns(sheet: PeopleSheet, wanted: Mapping[str, str]) -> dict[str, int | None]:
    return {
        field: _find_column(sheet, field, text) if text else None for field, text in wanted.items()
    }


def _find_column(sheet: PeopleSheet, field: str, wanted: str) -> int:
    headings = sheet.headings
    if wanted.isdecimal():
        found = [at for at in range(len(headings)) if str(at + 1) == wanted.lstrip("0")]
    else:
        key = heading_key(wanted) or wanted
        found = [at for at, heading in enumerate(headings) if heading == normalize_text(wanted)]
        found = found or [at for at, heading in enumerate(headings) if heading_key(heading) == key]
    if not found:
        shown = format_list(column_labels(headings), _HEADINGS_SHOWN)
        raise invalid(_NO_SUCH_COLUMN.format(wanted=quoted(wanted), field=field, headings=shown))
    return _require_one(sheet, field, found)


def resolve_columns(
    sheet: PeopleSheet, people: Sequence[Record], assigned: Mapping[str, int | None]
) -> dict[str, int]:
    columns = {field: column for field, column in assigned.items() if column is not None}
    taken = {column for field, column in columns.items() if field != "id"}
    candidates = name_candidates(sheet, assigned)
    candidates |= {field: sheet.columns(field) for field in ("email", "section")}
    for field, found in candidates.items():
        if field not in assigned and (free := [column for column in found if column not in taken]):
            columns[field] = _require_one(sheet, field, free)
    if "id" not in columns:
        numbers = [] if "id" in assigned else [at for at in sheet.columns("id") if at not in taken]
        columns["id"] = _id_column(sheet, people, numbers, columns.get("email"))
    return columns


def _id_column(
    sheet: PeopleSheet, people: Sequence[Record], numbers: list[int], email: int | None
) -> int:
    logins, emails = sheet.columns("login"), [] if email is None else [email]
    choices = [numbers, emails, logins] if numbers else [logins, emails]
    # Another column stands in only if no one has an id: a class must not mix two kinds.
    for choice in choices:
        if used := [at for at in choice if any(sheet.id_in(person, at) for person in people)]:
            return _require_one(sheet, "id", used)
    if empty := numbers + logins + emails:
        return empty[0]
    raise no_id_column_error(column_labels(sheet.headings))


def no_id_column_error(labels: Sequence[str]) -> AppError:
    return invalid(_NO_ID_COLUMN.format(headings=format_list(labels, _HEADINGS_SHOWN)))


def _require_one(sheet: PeopleSheet, field: str, columns: list[int]) -> int:
    if len(columns) > 1:
        first, second = columns[:2]
        one, other = quoted(sheet.headings[first]), quoted(sheet.headings[second])
        fault = _TWO_COLUMNS.format(
            field=field, first=first + 1, one=one, second=second + 1, other=other
        )
        raise sheet.table.fault(sheet.header.line, fault)
    return columns[0]
