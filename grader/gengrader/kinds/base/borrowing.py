"""What a question of an exam knows of the assignment that it came from."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, unquote

from gengrader.core.instance import Instance
from gengrader.core.mistakes import Mistake
from gengrader.core.tables import Csv
from gengrader.core.text import LANGUAGES, Text, as_text, join

# An exam's instance holds each source's hidden values under `_own:SOURCE:NAME`. It holds the others
# under the names that the student gets, and says which under `_as:SOURCE:NAME`.
_OWN, _AS = "_own:", "_as:"
_LINK = re.compile(r"(?<=\]\()(?:\./)?([^()\s]+)(?=[\s)])")

_IS = Text("`{own}` is `{name}`", "`{own}` 대신 `{name}`")
_HERE = Text("(In this exam, {names}.)", "(이 시험에서 쓰는 이름: {names})")
_SUCH_AS = Text(
    "(Some of its data is renamed: for example, {names}.)",
    "(이 주제의 데이터 일부는 이름이 다릅니다. 예: {names})",
)


@dataclass(frozen=True, eq=False)
class Borrowing:
    """One for each source. Each mapping is by the source's names."""

    source: str
    label: Text | None  # What its questions say that they are about. None if it is the only source.
    ids: Mapping[str, str]
    functions: Collection[str]  # Those of `ids` that the student writes.
    bank: Mapping[str, str]
    files: Mapping[str, str]
    mistakes: Mapping[str, Mistake]

    def id_of(self, own: str) -> str:
        """A question that the exam lacks gets an id that no other can have."""
        return self.ids.get(own, f"{self.source}:{own}")

    def own_id(self, id: str) -> str:
        return next(own for own, it in self.ids.items() if it == id)

    # The source's instance, within the exam's.

    def add_values(self, own: Instance, values: dict[str, Any], names: Mapping[str, str]) -> None:
        """`names` has the exam's name for each value that the student gets."""
        values[f"{_OWN}{self.source}"] = True
        for name, value in vars(own).items():
            if name in names:
                values |= {names[name]: value, f"{_AS}{self.source}:{name}": names[name]}
            else:
                values[f"{_OWN}{self.source}:{name}"] = value

    def is_in(self, instance: Instance) -> bool:
        return f"{_OWN}{self.source}" in vars(instance)

    def data_names(self, instance: Instance) -> dict[str, str]:
        return dict(_under(f"{_AS}{self.source}:", instance))

    def view(self, instance: Instance) -> Instance:
        """As the source drew it."""
        given = {own: vars(instance)[name] for own, name in self.data_names(instance).items()}
        return Instance(dict(_under(f"{_OWN}{self.source}:", instance)) | given)

    # The source's words, for a student of the exam.

    def labelled(self, prompt: Text | str) -> Text | str:
        return _joined(Text("[{it}]").format(it=self.label), prompt) if self.label else prompt

    def renamed_data(self, instance: Instance) -> dict[str, str]:
        """With its files."""
        names = self.data_names(instance)
        tables = [own for own, name in names.items() if isinstance(vars(instance)[name], Csv)]
        names |= {f"{own}.csv": f"{names[own]}.csv" for own in tables} | dict(self.files)
        return {own: name for own, name in names.items() if own != name}

    @property
    def renamed_ids(self) -> dict[str, str]:
        return {own: id for own, id in self.ids.items() if own != id}

    def noted(self, prompt: Text | str, instance: Instance, asked: Collection[str]) -> Text:
        """It says which of its names are others here. They are not replaced, since `n` may as
        well be a variable of a formula as the student's number."""
        words, data = as_text(prompt), self.renamed_data(instance)
        renamed = {own: id for own, id in self.renamed_ids.items() if id in asked} | data
        named = {own: it for own, it in renamed.items() if f"`{own}`" in words.en + words.ko}
        words = Text(*(self.relinked(words.pick(each), instance) for each in LANGUAGES))
        if named:
            return _joined(words, _HERE.format(names=in_words(named)))
        example = dict(list(data.items())[:1])
        return _joined(words, _SUCH_AS.format(names=in_words(example))) if data else words

    def relinked(self, markdown: str, instance: Instance) -> str:
        files = self.renamed_data(instance)
        return _LINK.sub(
            lambda link: quote(files[name]) if (name := unquote(link[1])) in files else link[0],
            markdown,
        )


def in_words(renamed: Mapping[str, str]) -> Text:
    return join([_IS.format(own=own, name=name) for own, name in renamed.items()], ", ")


def _under(prefix: str, instance: Instance) -> Iterator[tuple[str, Any]]:
    for name, value in vars(instance).items():
        if name.startswith(prefix):
            yield name.removeprefix(prefix), value


def _joined(first: Text | str, second: Text | str) -> Text:
    """Words on the line of a fence or a table would spoil it."""
    whole = join([first, second], " ")
    return join([first, second], "\n\n") if re.search(r"\n|\$\$", whole.en + whole.ko) else whole
