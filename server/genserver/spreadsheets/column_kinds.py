"""What a column's heading means."""

import re
from collections.abc import Sequence

from genserver.core.validation import MAX_FIELD_LENGTH, normalize_text

_WORDS = {
    "id": "id studentid studentnumber studentno studentidnumber idnumber sisuserid sisid sid "
    "orgdefinedid matriculationnumber 학번 id번호 학생id 학생번호",
    "login": "username userid login loginid sisloginid netid "
    "아이디 사용자id 사용자아이디 사용자명 사용자이름",
    "name": "fullname studentname 성명 학생명 학생성명 학생이름 한글성명 성명한글",
    "any_name": "name 이름",  # The given name if there is a family name, else the whole.
    "student": "student",
    "family_name": "lastname surname familyname 성",
    "given_name": "firstname givenname givennames forename",
    "email": "email emailaddress mail studentemail 이메일 이메일주소 메일 메일주소 전자우편 e메일",
    "section": "section sections sectionmembership 분반",
    "available": "availability 사용가능성 사용가능여부",
    "suspended": "suspended",
}
_KIND_OF = {word: kind for kind, words in _WORDS.items() for word in words.split()}
# Where a file has no plain heading of a kind, the first of these that it has stands in. Whose
# column it is must be clear: `Advisor Email` is not the student's.
_INSTITUTIONAL = (
    "(student)?(campus|university|school|college|institution(al)?|official|학교|교내|학생)"
)
_EMAIL = "(e?mail(address|addr|id)?|이?메일(주소)?)"
_FALLBACK_PATTERNS = {
    "id": [
        f"{_INSTITUTIONAL}(id|idnumber|number)",
        "emplid|bannerid|studentnum|studentnbr|matric(no|number)",
    ],
    "email": [
        f"{_INSTITUTIONAL}{_EMAIL}",
        f"(preferred|primary|contact)?{_EMAIL}1?",
        f"(personal|home|개인){_EMAIL}",
    ],
    "section": [
        "(class|course|lecture|enrolled)?(section|sect|sec)(number|nbr|num|no|code|name|id)?",
        "(수강|강좌|강의)?분반(번호|명|코드)?",
    ],
    "family_name": ["(student|legal)(lastname|surname|familyname)"],
    "given_name": ["(student|legal|preferred)(firstname|givenname)"],
    "student": ["(student)?(legal|official|display|preferred|full)name"],
}
_ANY_FALLBACK = re.compile("|".join(each for some in _FALLBACK_PATTERNS.values() for each in some))


def heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", normalize_text(heading[:MAX_FIELD_LENGTH]).casefold())


def classify_headings(headings: Sequence[str]) -> list[str | None]:
    kinds = [_classify(heading) for heading in headings]
    unknown = ((at, heading_key(heading)) for at, heading in enumerate(headings) if not kinds[at])
    keys = {at: key for at, key in unknown if _ANY_FALLBACK.fullmatch(key)}
    for kind, patterns in _FALLBACK_PATTERNS.items():
        likely = (at for each in patterns for at, key in keys.items() if re.fullmatch(each, key))
        if kind not in kinds and (column := next(likely, None)) is not None:
            kinds[column] = kind
    if is_canvas(headings):
        # `ID` is Canvas's own number, and after `Section` come columns that a teacher named.
        kinds = [
            None if kind == "id" and heading_key(heading) != "sisuserid" else kind
            for heading, kind in zip(headings, kinds, strict=True)
        ]
    return kinds


def _classify(heading: str) -> str | None:
    # In two languages, as in `학번(Student ID)`, both halves must be known: `Name (101)` is a grade.
    halves = [
        _KIND_OF.get(heading_key(half)) for half in re.split(r"[(/\n]", heading.strip(), maxsplit=1)
    ]
    return _KIND_OF.get(heading_key(heading)) or (halves[0] if all(halves) else None)


def is_canvas(headings: Sequence[str]) -> bool:
    keys = {heading_key(heading) for heading in headings}
    return "id" in keys and not keys.isdisjoint(("sisuserid", "sisloginid"))


def is_brightspace(headings: Sequence[str]) -> bool:
    return any(
        heading_key(heading) in ("orgdefinedid", "endoflineindicator") for heading in headings
    )


def is_email(text: str) -> bool:
    return re.fullmatch(r"[^@\s]+@[^@\s]+", text) is not None
