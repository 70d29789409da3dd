"""Authlib and httpx come with the `lti` extra. Modules that need them are imported on first use."""

import importlib.util

from gengrader.text import Text
from genserver.core.errors import not_found

_MISSING = Text(
    "LTI and campus sign-in need more packages. In gencourse's folder, run `pip install '.[lti]'`, "
    "then restart the server.",
    "LTI와 학교 계정 로그인에는 추가 패키지가 필요합니다. gencourse 폴더에서 `pip install '.[lti]'`를 "
    "실행한 뒤 서버를 다시 시작하세요.",
)


def has_extra() -> bool:
    return all(map(importlib.util.find_spec, ("authlib", "joserfc", "httpx")))


def require_extra() -> None:
    if not has_extra():
        raise not_found(_MISSING)
