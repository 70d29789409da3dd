"""Signing in with the campus account."""

from anyio.to_thread import run_sync
from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from gengrader.text import Text, quoted
from genserver.core.errors import AppError, not_found
from genserver.features.context import Server
from genserver.http.context import TheServer, address_of
from genserver.http.pages.formats import local_path
from genserver.http.pages.rendering import go_to
from genserver.http.pages.sign_in import with_session
from genserver.integrations.oidc import login, login_state

_CALLBACK = "/campus/callback"

_NOT_SET_UP = Text(
    "This course has no campus sign-in.", "이 강의에서는 학교 계정 로그인을 쓰지 않습니다."
)
_DECLINED = Text("The campus did not sign you in: {why}", "학교 계정 로그인에 실패했습니다: {why}")

router = APIRouter()


@router.get("/campus/sign-in")
async def begin(request: Request, server: TheServer, next: str = "/") -> Response:
    _require_provider(server)
    from genserver.integrations.oidc import code_flow

    secret = login_state.new_secret()
    onward = await code_flow.authorization_url(
        server.settings, address_of(request) + _CALLBACK, secret
    )
    response = RedirectResponse(onward, 303, {"Cache-Control": "no-store"})
    login_state.set_cookie(response, secret, local_path(next)[:1000])
    return response


@router.get(_CALLBACK)
async def finish(
    request: Request,
    server: TheServer,
    state: str = "",
    code: str = "",
    iss: str = "",
    error: str = "",
) -> Response:
    _require_provider(server)
    from genserver.integrations.oidc import code_flow

    database, settings = server.database, server.settings
    if error or not code:
        raise AppError(401, "declined", _DECLINED.format(why=quoted(error or "-")))
    await run_sync(login_state.require_unused_nonce, database, state)
    secret, afterwards = login_state.read_cookie(request, state)
    claims = await code_flow.fetch_claims(
        settings, address_of(request) + _CALLBACK, secret, code, iss
    )
    await run_sync(login_state.consume_nonce, database, state)
    session = await run_sync(login.sign_in, database, claims, settings)
    response = go_to(request, local_path(afterwards))
    login_state.delete_cookie(response, state)
    return with_session(request, response, session)


def _require_provider(server: Server) -> None:
    if not server.settings.oidc_issuer:
        raise not_found(_NOT_SET_UP)
