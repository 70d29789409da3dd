"""The cookie that a browser holds while it is away at an LMS or a sign-in provider."""

from fastapi import Response
from fastapi.responses import RedirectResponse

from genserver.integrations.oidc.login_state import LIFETIME, cookie_name, cookie_value, state_for


def redirect_with_state(url: str, secret: str, next_path: str = "") -> Response:
    response = RedirectResponse(url, 303, {"Cache-Control": "no-store"})
    # A launch comes back as a POST from another site, which only such a cookie accompanies.
    response.set_cookie(
        cookie_name(state_for(secret)),
        cookie_value(secret, next_path),
        int(LIFETIME.total_seconds()),
        secure=True,
        httponly=True,
        samesite="none",
    )
    return response


def delete_state_cookie(response: Response, state: str) -> None:
    response.delete_cookie(cookie_name(state), secure=True, httponly=True, samesite="none")
