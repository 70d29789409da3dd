"""Taking a person's id, name and address out of a text, and leaving every other word. It is pure."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from genserver.core.search import fold_text

ERASED = "(erased)"

_HANGUL, _UNSPACED = "가-힣", "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W_{_HANGUL}{_UNSPACED}]"  # Or digit.
_IN_ADDRESS = "[-.+_]"
# What Korean joins to a name.
_PARTICLES = (
    "[은는이가을를과와의에도만랑께로나님씨군양인임입]|한테|으로|부터|까지|보다|처럼|하고|조차|마저|라는|라고"
    "|학생|학우|조교|교수|선생|선배|후배|것|꺼|껄"
)
_CALLED_AN_ID = "|".join(f"(?<={each})" for each in ("#", r"\bid ", "student ", "학번 ", "학생 "))


class Known(NamedTuple):
    """What someone is known by."""

    ids: Collection[str]
    names: Collection[str]
    addresses: Collection[str]


class Mentions:
    def __init__(self, them: Known, others: Iterable[str]) -> None:
        """`others` is what everyone else is known by: `Ann Lee` is not in `Mary Ann Lee`."""
        patterns = {each: _id(each) for each in them.ids if each}
        patterns |= {each: _name(each) for each in them.names if len(each) > 1}
        patterns |= {each: _whole(each, _IN_ADDRESS) for each in them.addresses if each}
        longest_first = sorted(patterns, key=len, reverse=True)
        self._theirs = re.compile("|".join(patterns[each] for each in longest_first) or "(?!)")
        # `Will` is a name, and `will` is not.
        self._as_written = {
            fold_text(each): each for each in patterns if re.fullmatch("[A-Za-z]+", each)
        }
        self._own = set(map(fold_text, patterns))
        self._longer = {
            it for it in map(fold_text, others) if it not in self._own and self._theirs.search(it)
        }

    def without(self, text: str, keeping: Collection[str] = ()) -> str:
        """`keeping` is what the person whom the text is about is known by: a namesake stays."""
        if not self._theirs.search(fold_text(text)):
            return text
        # Each folded character knows where it came from.
        places = [at for at, char in enumerate(text) for _ in fold_text(char)] + [len(text)]
        plain = "".join(map(fold_text, text))
        spared = {
            found.span()
            for words in filter(None, (*self._longer, *map(fold_text, keeping)))
            for found in re.finditer(re.escape(words), plain)
        }
        for found in reversed(list(self._theirs.finditer(plain))):
            start, end = places[found.start()], places[found.end()]
            is_another = any(a <= found.start() and found.end() <= b for a, b in spared)
            # In `Jo Lee, Ann Park`, the comma parts two people.
            if "," in found[0] and found[0] not in self._own and re.match(" [A-Z]", text[end:]):
                continue
            if not is_another and self._as_written.get(found[0]) in (None, text[start:end]):
                text = text[:start] + ERASED + text[end:]
        return text


def _id(id: str) -> str:
    if not id.isdecimal():
        return _whole(id, _IN_ADDRESS if "@" in id else "")
    number = rf"(?<!\d[.:]){_whole(id, '')}(?![.:]\d)"
    # A short one cannot be told from points or a year, unless it is called an id.
    return number if len(id) > 4 or re.match(r"0\d\d", id) else f"(?:{_CALLED_AN_ID}){number}"


def _name(name: str) -> str:
    parts = fold_text(name).replace(",", " ").split()
    if re.fullmatch(f"[{_HANGUL}]{{3,}}", "".join(parts)):
        parts = ["".join(parts)[0], "".join(parts)[1:]]
        return _bounded(" ?".join(parts), name, name, "-")
    # The family name may come first or last.
    orders = [parts, parts[-1:] + parts[:-1], parts[1:] + parts[:1]] if parts else []
    spelt = (_bounded(r",?\s+".join(map(re.escape, it)), it[0], it[-1], "-") for it in orders)
    return "|".join(spelt) or "(?!)"


def _whole(word: str, joiner: str) -> str:
    return _bounded(re.escape(fold_text(word)), word, word, joiner)


def _bounded(pattern: str, first: str, last: str, joiner: str) -> str:
    """Not as a part of a longer word, which `joiner` may hold together."""
    before, after = f"(?<!{_LETTER})", f"(?!{_LETTER})"
    if joiner:
        before, after = f"{before}(?<!{_LETTER}{joiner})", f"{after}(?!{joiner}{_LETTER})"
    if re.match(f"[{_HANGUL}{_UNSPACED}]", first):
        before = f"(?<![{_HANGUL}])"
    if re.match(f"[{_HANGUL}{_UNSPACED}]", last[-1]):
        after = f"(?:(?![{_HANGUL}])|(?={_PARTICLES}))"
    return before + pattern + after
