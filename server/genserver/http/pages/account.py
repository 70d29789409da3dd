"""One's own password and tokens."""

from fastapi import APIRouter, Response

from gengrader.core.text import Text
from genserver.features.people import passwords, tokens
from genserver.http.pages.auth import SESSION_COOKIE, PageRequest, SignedIn
from genserver.http.pages.forms import Posted
from genserver.http.pages.rendering import go_to, page
from genserver.http.pages.sign_in import with_session

_CHANGED = Text(
    "Your password is changed, and your other browsers are signed out.",
    "비밀번호를 바꾸고 다른 브라우저에서는 로그아웃했습니다.",
)
_REVOKED = Text(
    "The token is revoked, with the sign-ins and tokens that were made with it.",
    "토큰을 폐기했습니다. 이 토큰으로 한 로그인과 거기서 만든 토큰도 함께 폐기했습니다.",
)

router = APIRouter()


@router.get("/account")
def account(visit: SignedIn) -> Response:
    return _page(visit, new_token=None)


@router.post("/account/tokens")
def create_token(visit: SignedIn) -> Response:
    return _page(visit, tokens.token_for_session(visit.database, _session(visit)))


@router.post("/account/tokens/{id}/revoke")
def revoke_token(id: str, visit: SignedIn) -> Response:
    tokens.revoke_by_id(visit.database, visit.person, id)
    is_still_in = tokens.holder(visit.database, _session(visit), "session")
    return go_to(visit.request, "/account" if is_still_in else "/sign-in", _REVOKED)


@router.post("/account/password")
def change_password(visit: SignedIn, form: Posted) -> Response:
    secret = passwords.change_password(
        visit.database,
        visit.server.settings,
        visit.person,
        form["current"],
        form["new"],
        _session(visit),
    )
    assert secret
    return with_session(visit.request, go_to(visit.request, "/account", _CHANGED), secret)


def _session(visit: PageRequest) -> str:
    return visit.request.cookies[SESSION_COOKIE]


def _page(visit: PageRequest, new_token: str | None) -> Response:
    own = tokens.api_tokens(visit.database, visit.person)
    shown = {"tokens": own, "new_token": new_token, "address": visit.address}
    return page(visit.request, "account.html", 200, here="/account", **shown)
