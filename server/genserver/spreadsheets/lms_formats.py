"""How each LMS lays out its gradebook export, and what its import wants."""

import re
from dataclasses import dataclass

from gengrader.core.text import Text
from genserver.core.errors import invalid
from genserver.spreadsheets.column_kinds import heading_key
from genserver.spreadsheets.people_sheet import NAME_KINDS, PeopleSheet


@dataclass(frozen=True)
class LmsFormat:
    name: str
    # A grade column's heading: its `title`, and where the LMS says so its `maximum` and `kind`.
    grade_heading: re.Pattern[str]
    not_points: re.Pattern[str]  # Kinds that hold something else, or that the LMS computes.
    how_to_import: Text
    new_column: Text  # What to do about an added column.
    how_to_show_links: Text | None
    separators: str = ","  # The export's own is kept if it is one of these, else the first is used.
    encoding: str = "utf-8-sig"
    new_grades: str = "{title}"
    new_text: str = "{title}"
    no_grade: str = ""
    excused: str | None = None


CANVAS = LmsFormat(
    "Canvas",
    re.compile(r"(?P<title>.*) \(\d+\)"),
    re.compile(r"\D"),  # Tried on the Points Possible cell, which is `(read only)` in any language.
    Text(
        "In Canvas, choose Grades, then Import, and review the changes before you save them.",
        "Canvas의 성적(Grades)에서 가져오기(Import)를 선택하고, 변경 내용을 확인한 뒤 저장하세요.",
    ),
    Text(
        "When Canvas asks, choose a new assignment worth {maximum} points.",
        "Canvas가 물으면 {maximum}점 만점의 새 과제로 지정하세요.",
    ),
    None,
    separators=",;",
    encoding="utf-8",  # With a byte-order mark, a first heading of `LastName` is not recognised.
    excused="EX",
)
MOODLE = LmsFormat(
    "Moodle",
    re.compile(r"(?P<title>.*) \((?P<kind>[^()]+)\)"),
    re.compile(r"(?i)(?!Real$|실)"),
    Text(
        "In Moodle, choose Grades, Import, CSV file (UTF-8, comma). Map from `{key}` to the same "
        "user field, and map each grade column to its grade item.",
        "Moodle의 성적 > 가져오기 > CSV 파일(UTF-8, 쉼표)에서 `{key}` 열을 같은 사용자 항목에, "
        "각 성적 열을 해당 성적 항목에 연결하세요.",
    ),
    Text(
        "Map it to a grade item whose maximum is {maximum}. Create that first: one that the "
        "import creates is out of 100.",
        "{maximum}점 만점의 성적 항목을 먼저 만들어 연결하세요. "
        "가져오기가 새로 만드는 항목은 100점 만점입니다.",
    ),
    Text(
        "In Moodle, add a grade item for the links. Then choose Grades, Import, CSV file (UTF-8, "
        "comma), map from `{key}` to the same user field, and map `{heading}` to the feedback "
        "for that item.",
        "Moodle에 링크용 성적 항목을 만드세요. 그다음 성적 > 가져오기 > CSV 파일(UTF-8, 쉼표)에서 "
        "`{key}` 열을 같은 사용자 항목에, `{heading}` 열을 그 성적 항목의 피드백에 연결하세요.",
    ),
    no_grade="-",
)
BLACKBOARD = LmsFormat(
    "Blackboard",
    re.compile(
        r"(?P<title>.*?)(?: \[(?P<kind>[^][:]*:[^][\d]*(?P<maximum>\d(?:[\d., ]*\d)?)?[^][]*)\])? ?\|\d+"
    ),
    re.compile(r"(?i).*(up to|Percentage|Letter|Complete|최대|백분율|문자|완료)"),
    Text(
        "In Blackboard's Grade Center, choose Work Offline, then Upload.",
        "Blackboard 성적 관리 센터에서 오프라인 작업(Work Offline) > 업로드를 선택하세요.",
    ),
    Text(
        "Blackboard makes it a text column worth nothing: afterwards, edit it to Score with "
        "{maximum} points possible.",
        "Blackboard는 이 열을 0점짜리 텍스트 열로 만듭니다. "
        "업로드한 뒤 {maximum}점 만점의 점수(Score) 열로 바꾸세요.",
    ),
    Text(
        "In Blackboard's Grade Center, choose Work Offline, then Upload, and show the column "
        "`{heading}` to students. Check with one student that the whole link arrives.",
        "Blackboard 성적 관리 센터에서 오프라인 작업(Work Offline) > 업로드를 선택하고, "
        "`{heading}` 열을 학생에게 공개하세요. 링크가 잘리지 않았는지 한 명으로 확인하세요.",
    ),
    separators=",\t",
)
BRIGHTSPACE = LmsFormat(
    "Brightspace",
    re.compile(
        r"(?i)(?P<title>.*?) (?P<kind>(?:(?:Points|Weighted|Text) Grade|(?:Grade|Scheme) Symbol)"
        r"(?: <(?:.*?Max ?Points:(?P<maximum>[\d.,]+))?.*>)?)"
    ),
    re.compile(r"(?i)(?!Points Grade($| <Numeric))"),
    Text(
        "In Brightspace, choose Grades, Enter Grades, then Import.",
        "Brightspace에서 성적(Grades) > 성적 입력(Enter Grades) > 가져오기(Import)를 선택하세요.",
    ),
    Text(
        "Let the import create a numeric grade item, with {maximum} as its maximum.",
        "가져올 때 새 성적 항목을 만들고, 숫자(Numeric) 유형에 {maximum}점 만점으로 지정하세요.",
    ),
    Text(
        "In Brightspace, choose Grades, Enter Grades, then Import. Let it create `{heading}` as "
        "a text item, and leave that visible to students.",
        "Brightspace에서 성적(Grades) > 성적 입력(Enter Grades) > 가져오기(Import)를 선택하세요. "
        "`{heading}` 항목을 텍스트 유형으로 만들고 학생에게 공개하세요.",
    ),
    new_grades="{title} Points Grade",
    new_text="{title} Text Grade",
)

_CANVAS_IDENTITY = "id sisuserid sisloginid integrationid rootaccount section".split()
END_OF_LINE = "End-of-Line Indicator"
_MOODLE_TIMESTAMP = re.compile(
    r"(?i)Last downloaded from this course|이 강좌에서.*(다운로드|내려받).*"
)
NOT_AN_EXPORT = Text(
    "This is not a gradebook export of Canvas, Moodle, Blackboard or Brightspace. "
    "Export the grades from the LMS, and use that file unchanged.",
    "Canvas, Moodle, Blackboard, Brightspace에서 내보낸 성적부 파일이 아닙니다. "
    "LMS에서 성적을 내보낸 뒤 그 파일을 그대로 사용하세요.",
)


def detect_format(sheet: PeopleSheet) -> LmsFormat:
    keys = {heading_key(heading) for heading in sheet.headings}
    has_login = bool(sheet.columns("login"))
    if sheet.from_canvas and "section" in keys and keys & {"student", "lastname"}:
        return CANVAS
    if sheet.from_brightspace and sheet.columns("id", "login"):
        return BRIGHTSPACE
    if has_login and any(re.search(r"\|\d+$", heading) for heading in sheet.headings):
        return BLACKBOARD
    if sheet.columns("id", "login", "email") and (
        keys & {"idnumber", "id번호"}
        or timestamp_columns(sheet)
        or any(re.search(r" \((Real|실제 점수)\)$", heading) for heading in sheet.headings)
    ):
        return MOODLE
    if has_login and (sheet.columns("available") or {"lastname", "studentid"} <= keys):
        return BLACKBOARD
    raise invalid(NOT_AN_EXPORT)


def identity_columns(system: LmsFormat, sheet: PeopleSheet) -> list[int]:
    if system is CANVAS:  # Its import finds these by their position.
        keys = [heading_key(heading) for heading in sheet.headings]
        # A teacher's own column may be called `Last name`.
        names = ["student"] if "student" in keys else ["lastname", "firstname"]
        return [keys.index(key) for key in names + _CANVAS_IDENTITY if key in keys]
    if system is BRIGHTSPACE:  # Its import wants no names or addresses.
        return sheet.columns("id")[:1] + sheet.columns("login")[:1]
    return sheet.columns("id", "login", "email", *NAME_KINDS)


def timestamp_columns(sheet: PeopleSheet) -> list[int]:
    """Moodle's time of export, by which its import refuses to overwrite a newer grade."""
    return [at for at, heading in enumerate(sheet.headings) if _MOODLE_TIMESTAMP.fullmatch(heading)]
