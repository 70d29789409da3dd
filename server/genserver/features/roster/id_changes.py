"""Which rows of a roster are students whom the course has under another id. It is pure."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from gengrader.core.text import Text, quoted
from genserver.core.errors import invalid
from genserver.core.search import fold_text
from genserver.db.models import Person
from genserver.spreadsheets.fields import canonical_number
from genserver.spreadsheets.records import format_list
from genserver.spreadsheets.roster import Roster, Row

_ZEROS = Text(
    "These ids have lost their leading zeros, and are read as the students they were: {ids}.",
    "앞자리 0이 사라진 ID를 기존 학생의 ID로 읽었습니다: {ids}.",
)
_ZEROS_OR_NOT = Text(
    "Row {line}: `{id}` may be `{login}` ({name}) without its leading zeros, but the name differs. "
    "If it is, correct the id in the file. If not, add them first under People. Nothing was "
    "imported.",
    "{line}번째 줄: `{id}`은(는) `{login}`({name})에서 앞자리 0이 빠진 것 같지만 이름이 다릅니다. 같은 "
    "학생이면 파일의 ID를 고치고, 아니면 구성원 메뉴에서 먼저 추가하세요. 아무것도 가져오지 않았습니다.",
)
_ALIKE = Text(
    "These may each be one student under two ids, since the name or the address is the same: "
    "{pairs}. If so, correct the id on the first one's page, or with `genserver person rename`.",
    "이름이나 이메일이 같아 한 학생이 두 ID로 등록되는 것일 수 있습니다: {pairs}. 그렇다면 앞쪽 학생의 "
    "페이지나 `genserver person rename`으로 ID를 고치세요.",
)


@dataclass(frozen=True)
class IdChange:
    """Both are by the id in the file."""

    without_zeros: dict[str, Person]
    to_rename: dict[str, Person]
    notes: list[Text]


def detect_id_changes(roster: Roster, people: Mapping[str, Person]) -> IdChange:
    absent = [it for login, it in people.items() if not it.is_staff and login not in roster.lines]
    strangers = [row for row in roster.rows if row["id"] not in people] if absent else []
    without_zeros: dict[str, Person] = {}
    to_rename: dict[str, Person] = {}
    by_number = _grouped((canonical_number(each.login), each) for each in absent)
    for row, person in _pairs(strangers, lambda row: by_number.get(canonical_number(row["id"]))):
        has_lost_zeros = len(row["id"]) < len(person.login)
        if not contradicts(row, person):
            (without_zeros if has_lost_zeros else to_rename)[row["id"]] = person
        elif has_lost_zeros:
            told = {"id": row["id"], "login": person.login, "name": quoted(person.name)}
            raise invalid(_ZEROS_OR_NOT.format(line=roster.lines[row["id"]], **told))

    def unsettled(rows: list[Row]) -> tuple[list[Row], list[Person]]:
        settled = without_zeros | to_rename
        taken = {person.login for person in settled.values()}
        free = [each for each in absent if each.login not in taken]
        return [row for row in rows if row["id"] not in settled], free

    to_rename |= {row["id"]: person for row, person in _same_details(*unsettled(strangers))}
    notes = []
    if pairs := [f"{id} → {person.login}" for id, person in without_zeros.items()]:
        notes.append(_ZEROS.format(ids=format_list(pairs)))
    if pairs := _alike(*unsettled(roster.rows), people):
        notes.append(_ALIKE.format(pairs=format_list(pairs)))
    return IdChange(without_zeros, to_rename, notes)


def _same_details(rows: list[Row], absent: list[Person]) -> list[tuple[Row, Person]]:
    """The same address, and the same name where both have one."""
    mailed = [each for each in absent if each.email]
    by_address = _grouped((each.email.lower(), each) for each in mailed)
    by_both = _grouped(((each.email.lower(), _letters(each.name)), each) for each in mailed)

    def candidates(row: Row) -> list[Person] | None:
        address, name = _details(row)
        if not name:
            return by_address.get(address)
        return by_both.get((address, name)) or by_both.get((address, ""))

    return _pairs(rows, candidates)


def _alike(rows: list[Row], absent: list[Person], people: Mapping[str, Person]) -> list[str]:
    """Too little for a proposal. A student whom the course has already must be alike in both."""
    enrolled = [each for each in absent if each.is_active]
    by_address = {each.email.lower(): each for each in enrolled if each.email}
    by_name = {_letters(each.name): each for each in enrolled if _letters(each.name)}
    found = []
    for row in rows if enrolled else ():
        address, name = _details(row)
        mailed, named = by_address.get(address), by_name.get(name)
        if (person := mailed or named) and (row["id"] not in people or mailed is named):
            found.append(f"{person.login} → {row['id']}")
    return found


def _pairs(
    rows: list[Row], candidates: Callable[[Row], list[Person] | None]
) -> list[tuple[Row, Person]]:
    """Only where neither could be anyone else."""
    pairs = [(row, found[0]) for row in rows if len(found := candidates(row) or []) == 1]
    claims = Counter(person.login for _, person in pairs)
    return [(row, person) for row, person in pairs if claims[person.login] == 1]


def _grouped(pairs: Iterable[tuple[object, Person]]) -> dict[object, list[Person]]:
    groups = defaultdict(list)
    for key, person in pairs:
        if key:
            groups[key].append(person)
    return groups


def contradicts(row: Row, person: Person) -> bool:
    address, name = _details(row)
    is_confirmed = address and address == person.email.lower()
    return bool(name and _letters(person.name) not in ("", name) and not is_confirmed)


def _details(row: Row) -> tuple[str, str]:
    return row.get("email", "").lower(), _letters(row.get("name", ""))


def _letters(name: str) -> str:
    """The same whichever part comes first, and however it is spaced or accented."""
    return "".join(sorted(filter(str.isalnum, fold_text(name))))
