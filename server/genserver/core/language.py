"""The language of the terminal in which a command runs."""

import os

from gengrader.core.text import Text


def _language() -> str:
    names = ("GENSERVER_LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    chosen = next(filter(None, map(os.environ.get, names)), "")
    return "ko" if chosen.lower().startswith("ko") else "en"


LANGUAGE = _language()


def say(english: str, korean: str) -> str:
    return Text(english, korean).pick(LANGUAGE)
