"""What staff type, checked in one way for routes, pages and commands."""

import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from gengrader.core.text import Text, quoted
from genserver.core.errors import AppError, invalid

MAX_FIELD_LENGTH = 200
MAX_REMARK_LENGTH = 4000

_AT_FIELD = Text("`{field}`: {why}", "`{field}`: {why}")
_NOT_A_PAIR = Text(
    "`{typed}` lacks a `=`. Write it like id=Student number.",
    "`{typed}`에 `=`가 없습니다. id=학번처럼 쓰세요.",
)
_A_NUMBER = Text("write a number.", "숫자를 입력하세요.")
_A_WHOLE_NUMBER = Text("write a whole number.", "정수를 입력하세요.")
# By pydantic's names for them.
_FAULTS = {
    "missing": Text("this is needed.", "꼭 입력해야 합니다."),
    "extra_forbidden": Text("there is no such field.", "그런 항목은 없습니다."),
    "float_parsing": _A_NUMBER,
    "finite_number": _A_NUMBER,
    "int_parsing": _A_WHOLE_NUMBER,
    "int_from_float": _A_WHOLE_NUMBER,
    "greater_than": Text("it must be more than {gt:g}.", "{gt:g}보다 커야 합니다."),
    "greater_than_equal": Text("the least allowed is {ge:g}.", "{ge:g} 이상이어야 합니다."),
    "less_than_equal": Text("the most allowed is {le:,.12g}.", "{le:,.12g} 이하여야 합니다."),
    "too_long": Text("the limit is {max_length} items.", "{max_length}개를 넘을 수 없습니다."),
    "string_too_long": Text(
        "the limit is {max_length} characters.", "{max_length}자를 넘을 수 없습니다."
    ),
}


def normalize_text(field: str) -> str:
    """One line, without invisible characters, and with Hangul composed as it is typed."""
    spaced = " ".join(unicodedata.normalize("NFC", field).split())
    return "".join(char for char in spaced if char.isprintable()).strip()


def _tidy_lines(text: str) -> str:
    """Spaces stay, since staff suggest code."""
    lines = []
    for line in unicodedata.normalize("NFC", text).splitlines():
        spaced = (" " if char.isspace() else char for char in line.expandtabs(4))
        lines.append("".join(filter(str.isprintable, spaced)).rstrip())
    return textwrap.dedent("\n".join(lines)).strip("\n")


Line = Annotated[str, Field(max_length=MAX_FIELD_LENGTH), AfterValidator(normalize_text)]
Remark = Annotated[str, Field(max_length=MAX_REMARK_LENGTH), AfterValidator(_tidy_lines)]
SignedPoints = Annotated[float, Field(ge=-100_000, le=100_000)]
RowId = Annotated[int, Field(ge=0, le=2**31 - 1)]


class Change(BaseModel):
    """A misspelt field is refused, not ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    def given(self) -> dict[str, Any]:
        """What is left out stays as it is."""
        return self.model_dump(exclude_unset=True)


SomeChange = TypeVar("SomeChange", bound=Change)


def parse_change(kind: type[SomeChange], given: Mapping[str, Any]) -> SomeChange:
    """None, or no values, stands for a field that was not given."""
    try:
        return kind(**{name: value for name, value in given.items() if value not in (None, ())})
    except ValidationError as error:
        raise as_validation_error(error.errors()) from None


def as_validation_error(errors: Sequence[Any]) -> AppError:
    """From pydantic's list of errors."""
    error = errors[0]
    known = _FAULTS.get(error["type"])
    why = known.format(**error.get("ctx", {})) if known else quoted(error["msg"])
    names = [part for part in error["loc"] if isinstance(part, str)]
    return invalid(_AT_FIELD.format(field=quoted(names[-1] if names else "", 60), why=why))


def parse_pairs(typed: Sequence[str] | None) -> dict[str, str]:
    """Each as `name=value`."""
    pairs = [each.partition("=") for each in typed or ()]
    for name, equals, _ in pairs:
        if not equals:
            raise invalid(_NOT_A_PAIR.format(typed=quoted(name, 60)))
    return {name.strip().lower(): value.strip() for name, _, value in pairs}
