"""The one place where the `lti` extra (Authlib, joserfc and httpx) is loaded.

`extra.jwt` and the other names of `libraries.py` are imported on first use, so every module of
LTI and campus sign-in can be imported without the extra.
"""

import importlib.util
from typing import TYPE_CHECKING

from gengrader.core.text import Text
from genserver.core.errors import not_found

if TYPE_CHECKING:
    from genserver.integrations.oidc.libraries import *  # noqa: F403
else:

    def __getattr__(name):
        if name.startswith("_"):  # Python itself asks for such names as `__path__`.
            raise AttributeError(name)
        from genserver.integrations.oidc import libraries

        return getattr(libraries, name)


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
