"""What is compared: short runs of words, within one statement or sentence.

No run crosses into the next statement or sentence, so their order does not matter.
"""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple


class Word(NamedTuple):
    form: str  # Without what a disguise would change.
    start: int
    end: int


Phrase = Sequence[Word]
Piece = tuple[str, bool]  # Some text, and whether it is marked.


class Passage(NamedTuple):
    """One statement or sentence."""

    phrases: list[Phrase]
    is_ordinary: bool = False  # Then its phrases cannot list a pair.


def digest(phrase: Phrase) -> int:
    """The same in every process, which `hash` is not."""
    text = " ".join([word.form for word in phrase]).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(text, digest_size=7).digest())


def digests(passages: Iterable[Passage]) -> set[int]:
    return {digest(phrase) for passage in passages for phrase in passage.phrases}


def signed_digests(passages: Iterable[Passage]) -> set[int]:
    """Those of an ordinary passage are negative."""
    return {
        -digest(phrase) if passage.is_ordinary else digest(phrase)
        for passage in passages
        for phrase in passage.phrases
    }


def marked(
    text: str, passages: Iterable[Passage], evidence: Collection[int], other: Collection[int]
) -> list[Piece]:
    """Each passage that holds evidence is marked as far as the other student has it too."""
    spans: list[list[int]] = []
    for phrases, _ in passages:
        found = [digest(phrase) for phrase in phrases]
        if any(each in evidence for each in found):
            for each, phrase in zip(found, phrases, strict=True):
                if each not in other:
                    continue
                if spans and phrase[0].start <= spans[-1][1]:
                    spans[-1][1] = max(spans[-1][1], phrase[-1].end)
                else:
                    spans.append([phrase[0].start, phrase[-1].end])
    return [(_visible(piece), is_marked) for piece, is_marked in _cut(text, spans) if piece]


def _cut(text: str, spans: list[list[int]]) -> Iterator[Piece]:
    done = 0
    for start, end in spans:
        yield text[done:start], False
        yield text[start:end], True
        done = end
    yield text[done:], False


def _visible(text: str) -> str:
    """A character that cannot be seen could reorder what the reader does see."""
    return "".join(c if c.isprintable() or c in "\n\t\xa0\u3000" else "�" for c in text)
