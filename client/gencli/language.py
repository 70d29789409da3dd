"""English or Korean: `GENCLI_LANG`, else the system's language."""

import contextlib
import locale
import os


def _detect_language() -> str:
    names = ("GENCLI_LANG", "LC_ALL", "LC_MESSAGES", "LANG")
    chosen = next(filter(None, map(os.environ.get, names)), "")
    with contextlib.suppress(ValueError):  # Windows sets no variable, and says "Korean_Korea".
        chosen = chosen or locale.getlocale()[0] or ""
    return "ko" if chosen.lower().startswith("ko") else "en"


LANGUAGE = _detect_language()


def translate(english: str, korean: str) -> str:
    return korean if LANGUAGE == "ko" else english
