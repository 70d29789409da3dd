"""An export's grade columns, which LMSs call items, and the one that each assignment goes to."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gengrader.core.text import Text, quoted
from genserver.core.errors import invalid
from genserver.core.validation import normalize_text
from genserver.spreadsheets.lms_formats import CANVAS, MOODLE, LmsFormat
from genserver.spreadsheets.people_sheet import PeopleSheet
from genserver.spreadsheets.records import Record, format_list
from genserver.spreadsheets.writer import escape_formula

_MAX_HEADING = 500
# In a new column's heading, an LMS would take these for another column's id, or for a total.
_MISLEADING = re.compile(r"\(\d+\)$|[|<>]|(Current|Final|Override) (Score|Points|Grade)")

_NO_SUCH_ITEM = Text(
    "The export has no grade column `{heading}` for `{assignment}`. It has: {headings}.",
    "`{assignment}`에 지정한 `{heading}` 성적 열이 파일에 없습니다. 파일의 성적 열: {headings}.",
)
_SEVERAL = Text(
    "Several columns could take `{assignment}`: {headings}. Assign one by its whole heading.",
    "`{assignment}`에 해당하는 열이 여러 개입니다: {headings}. 열 이름 전체로 하나를 지정하세요.",
)
_NOT_POINTS = Text(
    "The column `{heading}` does not take points, so `{assignment}` cannot go there. "
    "Have the LMS show it as points and export again, or assign another column.",
    "`{heading}` 열은 점수를 입력하는 열이 아니어서 `{assignment}` 성적을 넣을 수 없습니다. "
    "LMS에서 점수로 표시되게 바꿔 다시 내보내거나 다른 열을 지정하세요.",
)


@dataclass(frozen=True)
class GradeItem:
    column: int | None  # None for one that we add.
    heading: str
    names: Collection[str] = ()
    maximum: str = ""  # As the export writes it.
    takes_points: bool = True


def read_items(system: LmsFormat, sheet: PeopleSheet) -> list[GradeItem]:
    label = next(iter(sheet.columns("student", "family_name")), None)
    maxima = (row for row in sheet.records if row.text(label).casefold() == "points possible")
    points = next(maxima, Record(0, []))
    items = []
    for column, heading in enumerate(sheet.headings):
        parts = len(heading) <= _MAX_HEADING and system.grade_heading.fullmatch(heading)
        if not parts or sheet.kinds[column]:
            continue
        title, found = parts["title"], parts.groupdict("")
        maximum = points.text(column) if system is CANVAS else found.get("maximum", "")
        # Moodle puts the kind of activity first: `Assignment: Essay`.
        names = {heading, title, title.split(": ", 1)[-1] if system is MOODLE else title}
        takes_points = not system.not_points.match(found.get("kind", maximum))
        exact = sheet.header.raw(column)
        items.append(GradeItem(column, exact, set(map(_title_key, names)), maximum, takes_points))
    return items


def items_named(items: Sequence[GradeItem], names: Collection[str]) -> list[GradeItem]:
    wanted = set(map(_title_key, names))
    return [item for item in items if not wanted.isdisjoint(item.names)]


def find_item(
    items: Sequence[GradeItem], assignment: str, titles: Sequence[str], target: str | None
) -> GradeItem | None:
    if target:
        found = [item for item in items if normalize_text(item.heading) == normalize_text(target)]
        found = found or items_named(items, [target])
        if not found:
            shown = format_list([item.heading for item in items if item.takes_points] or ["-"], 30)
            fault = _NO_SUCH_ITEM.format(
                heading=quoted(target), assignment=assignment, headings=shown
            )
            raise invalid(fault)
    else:
        found = items_named(items, [assignment, *filter(None, titles)])
    usable = [item for item in found if item.takes_points]
    if len(usable) > 1:
        shown = format_list([item.heading for item in usable])
        raise invalid(_SEVERAL.format(assignment=assignment, headings=shown))
    if found and not usable:
        raise invalid(_NOT_POINTS.format(heading=quoted(found[0].heading), assignment=assignment))
    return next(iter(usable), None)


def new_item(
    system: LmsFormat, items: Sequence[GradeItem], assignment: str, titles: Sequence[str]
) -> GradeItem:
    """Headed by the assignment's title, or by its id where the title would mislead the LMS."""
    title = normalize_text(titles[0]) if titles else ""
    if not title or _MISLEADING.search(title) or escape_formula(title) != title:
        title = assignment
    if items_named(items, [title]):
        title = assignment
    return GradeItem(None, system.new_grades.format(title=title), {_title_key(title)})


def _title_key(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", normalize_text(name).casefold())


def parse_number(text: str) -> float | None:
    """A maximum as any locale writes it: `10,00`, `1.000,00`, `1,000` or `12.125`."""
    digits = re.sub(r"[\s'’]", "", text)
    if not re.fullmatch(r"\d{1,9}([.,]\d{1,9}){0,3}", digits):
        return None
    *whole, last = re.split("[.,]", digits)
    # No LMS writes exactly three decimals with a zero last.
    if not whole or re.search(r",\d{3}$|\.\d\d0$", digits):
        return float("".join(whole) + last)
    return float(f"{''.join(whole)}.{last}")
