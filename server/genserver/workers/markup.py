"""A student's code and prose as HTML. Either may be made to be slow, and is then shown plain."""

import html
import signal
from collections.abc import Callable, Sequence
from typing import TypeVar

_CPU_SECONDS = 1
_MAX_HTML_LENGTH = 2_000_000

Made = TypeVar("Made")


class _TooSlow(BaseException):
    """No library's `except Exception` may catch it."""


def highlighted(lines: Sequence[str]) -> list[str]:
    """One piece of HTML for each line, with Pygments's classes."""
    # Slow to import, as is Markdown, and the web process needs neither.
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    lexer, formatter = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)
    page = in_time(lambda: highlight("\n".join(lines) + "\n", lexer, formatter))
    coloured = (page or "").split("\n")[:-1]
    return coloured if len(coloured) == len(lines) else [*map(html.escape, lines)]


def typeset(markdown: str) -> str | None:
    from gengrader.handout.markdown import student_html

    student_html("$x$")  # What is set up on first use must not be cut short.
    page = in_time(lambda: student_html(markdown))
    return page if page and len(page) <= _MAX_HTML_LENGTH else None


def in_time(make: Callable[[], Made]) -> Made | None:
    def stop(*_: object) -> None:
        raise _TooSlow

    before = signal.signal(signal.SIGVTALRM, stop)
    try:
        try:
            # It repeats, since Python drops an exception that lands in a finalizer.
            signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS, _CPU_SECONDS)
            return make()
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except (_TooSlow, RecursionError):
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)  # The first may have been cut short.
        signal.signal(signal.SIGVTALRM, before)
