"""Words for people, in both of the course's languages."""

from collections.abc import Iterable
from dataclasses import dataclass

LANGUAGES = ("en", "ko")


@dataclass(frozen=True)
class Text:
    """One message in English and Korean. A language that is left out borrows the other."""

    en: str = ""
    ko: str = ""

    def pick(self, language: str) -> str:
        return (self.ko or self.en) if language == "ko" else (self.en or self.ko)

    def format(self, **values: object) -> "Text":
        """Fill in `{name}` fields. A value that is itself a Text follows the language."""

        def filled(language: str) -> str:
            picked = {
                name: value.pick(language) if isinstance(value, Text) else value
                for name, value in values.items()
            }
            return self.pick(language).format(**picked)

        return Text(filled("en"), filled("ko"))


def as_text(words: Text | str) -> Text:
    return words if isinstance(words, Text) else Text(words, words)


def join(parts: Iterable[Text | str | None], separator: str = "\n") -> Text:
    texts = [as_text(part) for part in parts if part]
    return Text(*(separator.join(text.pick(language) for text in texts) for language in LANGUAGES))


def quoted(untrusted: str, limit: int = 200) -> str:
    """Someone's own words, made short and harmless enough to repeat in a message."""
    shown = "".join(char if char.isprintable() else " " for char in untrusted[:limit])
    return shown + "..." if len(untrusted) > limit else shown
