"""A submission's code as phrases. It is only split into tokens: never parsed, and never run."""

import builtins
import contextlib
import functools
import keyword
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from gengrader.core.decoding import decode
from gengrader.core.limits import MAX_CODE_BYTES, MAX_NOTEBOOK_BYTES
from gengrader.matching.cells import cell_sources
from gengrader.matching.code import is_notebook
from genserver.workers.markup import in_time
from genserver.workers.similarity.phrases import Passage, Phrase, Word

MAX_CHARACTERS = 60_000  # Of one file.

_PHRASE_SIZES = (4, 8)  # Short ones survive a disguise, and long ones tell honest students apart.
# Right answers to a function this short all look alike.
_SHORT_STATEMENTS, _SHORT_TOKENS = 3, 45

_NAME, _STRING = "_", '""'
_OPENING, _CLOSING = frozenset("([{"), frozenset(")]}")
_BLOCKS = {"if", "elif", "else", "for", "while", "with", "try", "except", "finally", "def", "class"}
# Headers and what is printed are much as the assignment dictates. The last two start a magic.
_SAYS_NOTHING = {"def", "class", "import", "from", "print", "pass", "%", "!"}
_BUILT_IN = frozenset(dir(builtins))
_WRITES_OTHER_FILE = re.compile(r"\s*+%%writefile ++(?![^\n]*\.py\b)")


@dataclass
class _Statement:
    function: str  # The outermost function or class that it is in.
    words: list[Word]


@dataclass
class _Names:
    """Those of all files together, since code may move into a helper module."""

    own: set[str] = field(default_factory=set)  # Functions, classes and parameters.
    imported: set[str] = field(default_factory=set)


def source_of(path: str, content: bytes) -> str:
    if not is_notebook(path, content):
        text = decode(content[:MAX_CODE_BYTES])
    else:
        cells = cell_sources(content[:MAX_NOTEBOOK_BYTES])
        text = "\n\n".join(cell for cell in cells if not _WRITES_OTHER_FILE.match(cell))
    return text.replace("\r\n", "\n").replace("\r", "\n")[:MAX_CHARACTERS]


def code_passages(sources: Mapping[str, str], graded: Collection[str]) -> dict[str, list[Passage]]:
    """By file. `graded` are the functions that the assignment asks for."""
    statements: dict[str, list[_Statement]] = {path: [] for path in sources}

    def read() -> None:
        for path, source in sources.items():
            for statement in _statements(source):
                statements[path].append(statement)

    _lexer()  # Its setting up must not be cut short.
    in_time(read)  # Of code that is made to be slow, what was read by then is compared.
    names = _names_in([each for found in statements.values() for each in found])
    names.own -= set(graded)
    names.imported |= set(graded)
    return {path: _passages(found, names, graded) for path, found in statements.items()}


def _passages(
    statements: list[_Statement], names: _Names, graded: Collection[str]
) -> list[Passage]:
    kept = [
        _Statement(each.function, words)
        for each in statements
        if each.words[0].form not in _SAYS_NOTHING
        and len(words := list(_plain(each.words, names))) > 1
    ]
    sizes = defaultdict(list)
    for each in kept:
        sizes[each.function].append(len(each.words))
    short = {
        name
        for name in graded
        if len(sizes[name]) <= _SHORT_STATEMENTS and sum(sizes[name]) <= _SHORT_TOKENS
    }
    return [Passage(_phrases(each.words), each.function in short) for each in kept]


def _phrases(words: list[Word]) -> list[Phrase]:
    spans = ((at, at + size) for at in range(len(words)) for size in _PHRASE_SIZES)
    return [words[start:end] for start, end in spans if end <= len(words)]


@functools.cache
def _lexer() -> Any:
    from pygments.lexers.python import PythonLexer  # Slow to import; the web process needs none.

    return PythonLexer()


def _tokens(source: str) -> Iterator[Word]:
    """Without comments and spaces, but with line ends."""
    for start, kind, text in _lexer().get_tokens_unprocessed(source + "\n"):
        form = text.strip()
        if kind[:2] == ("Literal", "String"):
            form = _STRING
        elif kind[:2] == ("Literal", "Number"):
            with contextlib.suppress(ValueError):
                form = f"{float(text):g}"
        elif kind[:1] == ("Comment",) or form == "\\":
            continue
        elif not form and "\n" in text:
            form = "\n"
        if form:
            yield Word(form, start, start + len(text))


def _statements(source: str) -> Iterator[_Statement]:
    words: list[Word] = []
    depth, function = 0, ""
    for word in _tokens(source):
        form = word.form
        if form == "def":  # A bracket that was left open spoils no other function.
            words, depth = [], 0
        depth = max(0, depth + (form in _OPENING) - (form in _CLOSING))
        ends_header = form == ":" and bool(words) and words[0].form in _BLOCKS
        if not depth and words and (form in ("\n", ";") or ends_header):
            if source[words[0].start - 1 : words[0].start] in ("", "\n"):
                is_header = words[0].form in ("def", "class") and len(words) > 1
                function = words[1].form if is_header else ""
            yield _Statement(function, words)
            words = []
        elif form == _STRING and words and words[-1].form == _STRING:
            words[-1] = words[-1]._replace(end=word.end)
        elif form != "\n":
            words.append(word)


def _names_in(statements: list[_Statement]) -> _Names:
    names = _Names()
    for statement in statements:
        first, *rest = (word.form for word in statement.words)
        if first in ("import", "from"):
            names.imported.update(filter(str.isidentifier, rest))
        elif first in ("def", "class"):
            before = [first, *rest]
            names.own.update(it for at, it in enumerate(rest) if before[at] in (first, "(", ","))
    return names


def _plain(words: list[Word], names: _Names) -> Iterator[Word]:
    """Names that the student chose all become one. `np.sqrt`, `math.sqrt` and `sqrt` are the same,
    and so are `a = a + b` and `a += b`."""
    forms = [word.form for word in words]
    if forms[1:2] == [":"] and "=" in forms and not keyword.iskeyword(forms[0]):  # An annotation.
        words = [words[0], *words[forms.index("=") :]]
    elif len(forms) > 4 and forms[1:3] == ["=", forms[0]] and forms[3] in ("+", "-", "*", "/"):
        words = [
            words[0],
            words[1]._replace(form=forms[3]),
            words[3]._replace(form="="),
            *words[4:],
        ]
    forms = ["", "", *(word.form for word in words), ""]
    is_in_module, depth = False, 0
    for at, word in enumerate(words):
        owner, before, form, after = forms[at : at + 4]
        depth += (form in _OPENING) - (form in _CLOSING)
        if (form == "," and after in _CLOSING) or (form == "." and is_in_module):
            continue
        is_member = before == "." and owner != "self"
        is_in_module = after == "." and (is_in_module or (form in names.imported and before != "."))
        if is_in_module:
            continue
        if form.isidentifier() and not keyword.iskeyword(form):
            is_option = after == "=" and before in ("(", ",") and depth > 0
            is_called = after == "(" and (form in _BUILT_IN or form in names.imported)
            if form in names.own or not (is_member or is_option or is_called):
                form = _NAME
        yield Word(form, word.start, word.end)
