"""A submitted form as plain data, with what its page showed beside what was typed."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from pydantic import AwareDatetime

from gengrader.core.text import Text
from genserver.core.edit_conflicts import Edit
from genserver.core.errors import invalid
from genserver.core.validation import Change, SomeChange, parse_change

_WAS = "was:"

_NO_FILE = Text("Choose a file first.", "먼저 파일을 선택하세요.")


class Upload(NamedTuple):
    field: str
    name: str
    content: bytes


class _Seen(Change):
    seen_at: AwareDatetime | None = None


@dataclass(frozen=True)
class Form:
    fields: list[tuple[str, str]]
    uploads: list[Upload]

    def __contains__(self, name: str) -> bool:
        return bool(self.all(name))

    def __getitem__(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def all(self, name: str) -> list[str]:
        return [value for field, value in self.fields if field == name]

    def files(self, name: str) -> list[Upload]:
        """A browser sends a nameless part where no file was chosen."""
        return [each for each in self.uploads if each.field == name and each.name]

    def file(self, name: str) -> Upload:
        if not self.files(name):
            raise invalid(_NO_FILE)
        return self.files(name)[0]

    def who(self, id_field: str = "id") -> int | str:
        """The person whom the page showed, whoever has their id by now."""
        record = self["record"]
        return int(record) if record.isdecimal() and len(record) < 10 else self[id_field]

    def edits(self) -> dict[str, Edit]:
        """The fields that differ from what `parts.was` says they showed."""
        shown = {name[len(_WAS) :]: was for name, was in self.fields if name.startswith(_WAS)}
        typed = {name: ",".join(self.all(name)) for name in shown}
        seen = shown | self.overwriting()
        return {name: Edit(seen[name], typed[name]) for name in shown if typed[name] != shown[name]}

    def edited(self, kind: type[Change]) -> dict[str, str]:
        """What was typed for a change: each field that is not as it was shown."""
        edits = self.edits()
        is_new = [name for name in kind.model_fields if name in self and _WAS + name not in self]
        return {name: self[name] for name in kind.model_fields if name in edits or name in is_new}

    def relying_on(self, *names: str) -> dict[str, Edit]:
        """What the page showed of things that the change rests on, whether edited or not."""
        seen = {name: self[_WAS + name] for name in names if _WAS + name in self}
        return {
            name: Edit(it, it) for name, it in (seen | self.overwriting()).items() if name in seen
        }

    def overwriting(self) -> dict[str, str]:
        """What its user has since been shown of a newer change, and has chosen to replace."""
        return dict(parse_qsl(self["overwrite"], keep_blank_values=True))

    def seen_at(self) -> datetime | None:
        """When the page was shown, or when its user was told of what has changed since."""
        return self.change(_Seen, **self.overwriting()).seen_at

    def change(self, kind: type[SomeChange], **worked_out: Any) -> SomeChange:
        """From the fields of the same names. One that was left empty is not given."""
        typed = {name: self[name] for name in kind.model_fields if self[name].strip()}
        return parse_change(kind, typed | worked_out)
