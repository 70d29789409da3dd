"""A form changes only what its user changed, and never overwrites what they have not seen.

A page shows each field as text, and sends that text back beside what was typed. The change compares
it with the field's present text, in its own transaction. Such a form has `autocomplete="off"`,
or the Back button would put old values beside the newer text.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from gengrader.core.text import Text, join, quoted
from genserver.core.errors import AppError


class Edit(NamedTuple):
    seen: str
    typed: str


class Field(NamedTuple):
    label: Text
    text: (
        str  # As its form sends it. A ticked box is `on`, and several values are joined by commas.
    )
    shown: Text | None = None  # For a message, where the text will not do.


Edits = Mapping[str, Edit]
Fields = Mapping[str, Field]
NO_EDITS: Edits = MappingProxyType(
    {}
)  # A route or a command names what it changes, and saw nothing.

_CHANGED = Text(
    "Nothing was saved, because it would replace something that this form did not show you. It is "
    "now: {news}.",
    "이 양식에 보이지 않던 내용을 덮어쓰게 되어 저장하지 않았습니다. 현재 값: {news}",
)
_EMPTY = Text("empty", "비어 있음")


class StaleEdit(AppError):
    """Sending the form again, with `current` as what was seen, replaces it knowingly."""

    def __init__(self, message: Text, current: Mapping[str, str]) -> None:
        super().__init__(409, "conflict", message)
        self.current = dict(current)


def checkbox_field(label: Text, is_on: bool) -> Field:
    return (
        Field(label, "on", Text("yes", "예")) if is_on else Field(label, "", Text("no", "아니요"))
    )


def require_current(edits: Edits, fields: Fields) -> None:
    """Two who made the same change do not clash."""
    newer = {name: it for name, it in fields.items() if it.text not in edits.get(name, [it.text])}
    if newer:
        news = join(map(_told, newer.values()), "; ")
        current = {name: it.text for name, it in newer.items()}
        raise StaleEdit(_CHANGED.format(news=news), current)


def _told(field: Field) -> Text:
    value = field.shown or (Text(quoted(field.text, 200)) if field.text else _EMPTY)
    return join([field.label, value], ": ")
