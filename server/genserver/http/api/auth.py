"""Who is calling."""

from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from gengrader.core.text import Text
from genserver.core.errors import AppError
from genserver.db.models import Person
from genserver.features import permissions
from genserver.features.people import tokens
from genserver.http.context import ServerDep, note_request

_BAD_TOKEN = Text(
    "The token is missing, wrong or revoked. Sign in again with `gencli login`.",
    "토큰이 없거나, 잘못되었거나, 폐기되었습니다. `gencli login`으로 다시 로그인하세요.",
)


async def _secret(
    given: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> str:
    return given.credentials if given else ""


Secret = Annotated[str, Depends(_secret)]


def _caller(request: Request, server: ServerDep, secret: Secret) -> Person:
    if person := tokens.find_owner(server.database, secret, "api"):
        server.published.refresh()
        note_request(request, person, "client", secret)
        return person
    raise AppError(401, "bad_token", _BAD_TOKEN)


Caller = Annotated[Person, Depends(_caller)]


async def _staff(caller: Caller) -> Person:
    return permissions.require_staff(caller)


async def _instructor(caller: Caller) -> Person:
    return permissions.require_instructor(caller)


Staff = Annotated[Person, Depends(_staff)]
Instructor = Annotated[Person, Depends(_instructor)]
