"""A paragraph's phrases, in English or Korean."""

import re
import unicodedata

from genserver.workers.similarity.phrases import Passage, Phrase, Word

MAX_CHARACTERS = 20_000

# A single line break ends nothing, since a PDF has one wherever the page ends.
_WORD_OR_STOP = re.compile(
    r"(?P<korean>[가-힣]+)|(?P<number>\d+(?:[.,]\d+)*)|(?P<other>[^\W\d_가-힣]+)|[.!?。]|\n[ \t]*\n"
)
# A word's start stands for it, so that another particle or ending changes nothing.
_KEPT = {"korean": 2, "other": 5}
# A phrase is three English words, or two Korean ones, which say as much.
_SIZE, _KOREAN_SIZE = 3, 2


def as_compared(text: str) -> str:
    whole = unicodedata.normalize("NFKC", text[: 3 * MAX_CHARACTERS]).replace("\r\n", "\n")
    return "".join(c for c in whole if unicodedata.category(c) != "Cf")[:MAX_CHARACTERS]


def prose_passages(text: str) -> list[Passage]:
    sentences: list[list[Word]] = [[]]
    for found in _WORD_OR_STOP.finditer(text):
        if found.lastgroup is None:
            sentences.append([])
        elif found.lastgroup == "number":  # Each student has numbers of their own.
            sentences[-1].append(Word("0", *found.span()))
        elif found.lastgroup == "other" or not text[found.start() - 1 : found.start()].isalnum():
            # What is left out is a particle, as in `bound가`.
            sentences[-1].append(Word(found[0].casefold()[: _KEPT[found.lastgroup]], *found.span()))
    return [Passage(_phrases(words)) for words in sentences if words]


def _phrases(words: list[Word]) -> list[Phrase]:
    phrases: list[Phrase] = []
    for at in range(len(words)):
        is_korean = all("가" <= word.form[0] <= "힣" for word in words[at : at + _KOREAN_SIZE])
        size = _KOREAN_SIZE if is_korean else _SIZE
        if at + size <= len(words):
            phrases.append(words[at : at + size])
    return phrases
