"""The lines of one definition, for staff to read. They are found as text: only the sandbox parses."""

import itertools
import re
from collections.abc import Mapping

from gengrader.core.text import quoted
from gengrader.matching.cells import cell_sources

_MOST_LINES, _MOST_COLUMNS = 40, 160


def excerpt_of(name: str, main: str, sources: Mapping[str, str | None]) -> str:
    """Empty if it is defined in some other way."""
    start = re.compile(rf"(?:def|class) +{re.escape(name)}\b|{re.escape(name)} *=")
    for path in sorted(sources, key=lambda it: it != main):
        text = sources[path] or ""
        lines = "\n".join(cell_sources(text.encode()) if path.endswith(".ipynb") else [text])
        # The last definition is the one that is called.
        every = lines.splitlines()
        if starts := [at for at, line in enumerate(every) if start.match(line)]:
            first, *rest = every[starts[-1] : starts[-1] + _MOST_LINES + 1]
            own = [first, *itertools.takewhile(lambda line: line[:1] in " \t#)", rest)]
            own[_MOST_LINES:] = ["..."] * (len(own) > _MOST_LINES)
            return "\n".join(quoted(line.expandtabs(4), _MOST_COLUMNS) for line in own).rstrip()
    return ""
