"""A file's name, without what browsers, editors and file managers add to it."""

import difflib
import functools
import re

_CLUTTER = {"__macosx", "__pycache__", "site-packages", "node_modules", "venv"}
# Notepad adds `.txt`, and a browser may add either to a notebook.
_ADDED_ENDING = re.compile(r"(\.(?:py|ipynb|ya?ml|md|csv|tsv))\.txt$|(\.ipynb)\.json$")
_COPY = re.compile(
    r"^(?:copy[ _]of[ _])+"
    r"|(?:[ _]?\((?:\d+|copy)\)|(?:[ _]-)?[ _](?:copy|복사본)|-copy\d+|의[ _]사본| \d+)$"
)
_ENDING = re.compile(r"\.[a-z][a-z0-9]{0,5}$")
_INNER_ENDING = re.compile(r"[._](?:py|ipynb|ya?ml)$|\.(?:md|txt|csv|png|jpe?g|pdf|docx|xlsx)$")


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def folder_of(path: str) -> str:
    """With its slash, or empty at the top."""
    return path.removesuffix(name_of(path))


def is_clutter(path: str) -> bool:
    """Hidden files, such as a Mac's `._x` and Jupyter's checkpoints, and what tools keep."""
    parts = set(path.lower().split("/")) - {".."}
    return any(part.startswith((".", "~$")) or part in _CLUTTER for part in parts)


@functools.lru_cache(1000)
def as_meant(path: str) -> str:
    """The name in lower case, with the ending that its author gave it."""
    return _ADDED_ENDING.sub(r"\1\2", _without(_COPY, name_of(path).lower()))


@functools.lru_cache(1000)
def ending_of(path: str) -> str:
    found = _ENDING.search(as_meant(path))
    return found[0] if found else ""


@functools.lru_cache(1000)
def stem_of(path: str) -> str:
    """`solution` for `Copy of solution (2).py`, and for `solution_ipynb의_사본.ipynb`."""
    stem = as_meant(path).removesuffix(ending_of(path))
    return _without(_INNER_ENDING, _without(_COPY, stem))


def is_called(path: str, word: str) -> bool:
    return words_in(stem_of(path)) == words_in(word)


def likeness(path: str, word: str) -> float:
    """Above 0 if the name holds the word or misspells it. A longer word that it holds wins."""
    have, want = words_in(stem_of(path)), words_in(word)
    if "".join(have) == "".join(want):
        return 1000
    if want and f" {' '.join(want)} " in f" {' '.join(have)} ":
        return len(word)
    if [each for each in have if each.isdigit()] != [each for each in want if each.isdigit()]:
        return 0  # `figure1` is no slip for `figure2`.
    ratio = difflib.SequenceMatcher(None, "".join(have), "".join(want)).ratio()
    return ratio if ratio >= 0.8 else 0


def words_in(name: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", name.lower())


def _without(pattern: re.Pattern[str], name: str) -> str:
    while (shorter := pattern.sub("", name)) != name:
        name = shorter
    return name
