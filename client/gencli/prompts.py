"""What the notebook handout's last cell asks. Notebooks are shared, so nothing secret is shown or saved."""

import atexit
import contextlib
import getpass
import re

from gencli import api, terminal
from gencli.account import Account, current_account, parse_server_url
from gencli.errors import ApiError, GencliError
from gencli.handout import Manifest
from gencli.language import translate

_signed_in: dict[str, Account] = {}  # By server, until the kernel ends.


def account_at(server: str) -> Account:
    url, known = parse_server_url(server), list(_signed_in.values())
    with contextlib.suppress(GencliError):
        known.append(current_account())
    for account in known:
        # A token goes only to the server that issued it.
        if account.url == url and _is_valid(account):
            return account
    _signed_in[url] = _sign_in(url)
    return _signed_in[url]


def confirm_attempt(account: Account, manifest: Manifest) -> bool:
    """Running all cells reaches the last one too, and must not cost an attempt unasked."""
    if manifest.practice:
        return True
    statuses = api.request(account, "GET", "/assignments").json()
    left = next((it["attempts_left"] for it in statuses if it["id"] == manifest.assignment), None)
    question = translate("Submit now?", "지금 제출할까요?")
    if left is not None:
        question += translate(" Attempts left: {}.", " 남은 제출 횟수: {}.").format(left)
    if terminal.is_yes(input(f"{question} [y/N] ")):
        return True
    terminal.note(translate("Nothing was sent.", "아무것도 보내지 않았습니다."))
    return False


def _is_valid(account: Account) -> bool:
    try:
        api.request(account, "GET", "/me")
    except ApiError as error:
        if error.code != "bad_token":
            raise
        return False
    return True


def _sign_in(url: str) -> Account:
    # Hidden too: the saved notebook keeps what `input` echoes, and a token may be pasted here.
    first = getpass.getpass(
        translate(
            "Your id, or a token from {}/account: ", "ID(학번) 또는 {}/account 에서 만든 토큰: "
        ).format(url)
    ).strip()
    if re.fullmatch(r"[0-9a-f]{48}", first):
        return Account(url, first)
    credentials = {"id": first, "password": getpass.getpass(translate("Password: ", "비밀번호: "))}
    account = Account(url, api.post_json(Account(url, ""), "/tokens", credentials).json()["token"])
    atexit.register(_revoke, account)
    return account


def _revoke(account: Account) -> None:
    with contextlib.suppress(GencliError):
        api.request(account, "DELETE", "/tokens/current")
