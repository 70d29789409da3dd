"""The code that a proctor announces, so that only those in the room can start."""

import hmac
import unicodedata

from gengrader.core.text import Text
from genserver.core.errors import AppError
from genserver.core.rates import PerMinute
from genserver.db.models import Person, Policy

_NEEDED = Text(
    "This exam needs the room code. Your proctor announces it.",
    "입장 코드가 필요한 시험입니다. 감독자가 알려 주는 코드를 입력하세요.",
)
_WRONG = Text(
    "That is not the room code, so your exam has not started. Check it with your proctor.",
    "입장 코드가 달라 시험을 시작하지 않았습니다. 감독자에게 코드를 확인하세요.",
)
_GUESSES = PerMinute(10, Text("{count} wrong codes a minute", "1분에 틀린 코드 {count}번"))


def require_code(person: Person, policy: Policy, typed: str) -> None:
    if not policy.code:
        return
    if not typed.strip():
        raise AppError(403, "wrong_code", _NEEDED)
    _GUESSES.require_room(person.id)
    if not hmac.compare_digest(_as_read(typed), _as_read(policy.code)):
        _GUESSES.count(person.id)
        raise AppError(403, "wrong_code", _WRONG)


def _as_read(code: str) -> bytes:
    """It is copied from a board, so case, spaces and the width of letters do not matter."""
    return "".join(unicodedata.normalize("NFKC", code).casefold().split()).encode(errors="replace")
