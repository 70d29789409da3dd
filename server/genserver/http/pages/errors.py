"""An error as a page."""

from urllib.parse import urlencode

from fastapi import Request, Response

from genserver.core.edit_conflicts import StaleEdit
from genserver.core.errors import AppError
from genserver.http.pages.formats import url
from genserver.http.pages.rendering import redirect, render

# The fields that hold someone's own words, which must not be lost with the error.
_TYPED: tuple[str, ...] = (
    "typed:",
    "comment",
    "reason",
    "text",
    "name",
    "email",
    "section",
    "new_id",
)
_TYPED += ("issuer", "client_id", "deployments", "sign_in_url", "token_url", "keys_url")


def error_page(request: Request, error: AppError) -> Response:
    if error.code == "signed_out" and request.method == "GET":
        wanted = f"{request.url.path}?{request.url.query}".rstrip("?")
        sign_in = url("sign-in", next=wanted if request.url.path != "/" else None)
        return redirect(request, sign_in)
    fields = request.state.form.fields if hasattr(request.state, "form") else []
    typed = [
        (name.rpartition(":")[2], value)
        for name, value in fields
        if name.startswith(_TYPED) and value.strip()
    ]
    elsewhere = {} if request.method == "GET" else {"here": "/"}
    shown = {"error": error, "typed": typed, "again": _again(request, error)}
    return render(request, "error.html", error.status, **shown, **elsewhere)


def _again(request: Request, error: AppError) -> dict[str, object] | None:
    """The same form once more, to replace the newer change that its user is now shown."""
    if not isinstance(error, StaleEdit):
        return None
    form = request.state.form
    return {
        "fields": [pair for pair in form.fields if pair[0] != "overwrite"],
        "overwrite": urlencode(form.overwriting() | error.current),
    }
