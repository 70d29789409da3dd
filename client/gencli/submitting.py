"""Sending work, and waiting for its verdict."""

import time
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from gencli import api, terminal
from gencli.account import Account, current_account
from gencli.collecting import collect
from gencli.errors import GencliError, Unreachable
from gencli.handout import Manifest, data_warnings
from gencli.language import say

# Most verdicts come within this time, and then there is no progress worth showing.
_QUIET_SECONDS = 0.5
_POLL_SECONDS = 20
_OUTAGE_SECONDS = 30


def submit_folder(
    folder: Path, manifest: Manifest, use: tuple[str, ...], unsaved: Mapping[str, bytes]
) -> api.Json:
    account = current_account()
    chosen = collect(folder, manifest, use, unsaved)
    for warning in data_warnings(folder, manifest):
        terminal.warn(warning)
    terminal.note(say("Sending ", "보내는 중: ") + ", ".join(each.saved_as for each in chosen))
    path = f"/assignments/{quote(manifest.assignment, safe='')}/submissions?wait={_QUIET_SECONDS}"
    # A notebook often holds the line that signed in, and staff can read what is submitted.
    secret = account.token.encode()
    files = {
        c.sent_as: c.content.replace(secret, b"TOKEN") if len(secret) > 20 else c.content
        for c in chosen
    }
    try:
        result = _upload(account, path, manifest.instance, files)
        return _wait(account, result) if result["status"] == "queued" else result
    except KeyboardInterrupt:
        raise GencliError(
            say(
                "Stopped, but your work may have been stored already. `gencli history` shows "
                "whether it was. If not, submit again: the same files never cost two attempts.",
                "중단했지만 제출물이 이미 저장되었을 수 있습니다. `gencli history`로 확인하고, 없으면 "
                "다시 제출하세요. 같은 파일은 제출 횟수가 두 번 차감되지 않습니다.",
            )
        ) from None


def _upload(account: Account, path: str, instance: str, files: Mapping[str, bytes]) -> api.Json:
    try:
        reply = api.upload(account, path, instance, files)
        result: api.Json = reply.json()
    except Unreachable as error:
        raise _unconfirmed(account, error) from None
    if reply.status == 200:
        terminal.note(
            say(
                "These are the same files as last time, so no attempt was used. Did you save your changes?",
                "지난번과 같은 파일이어서 제출 횟수는 차감되지 않았습니다. "
                "고친 내용을 저장했는지 확인하세요.",
            )
        )
    return result


def _unconfirmed(account: Account, error: Unreachable) -> GencliError:
    try:
        # A server that refuses a token hangs up on a large upload before saying why.
        api.request(account, "GET", "/me")
    except Unreachable:
        pass
    except GencliError as refusal:
        return refusal
    advice = say(
        "Your submission was NOT confirmed. Submit again: the same files never cost two attempts.",
        "제출이 확인되지 않았습니다. 다시 제출하세요. 같은 파일은 제출 횟수가 두 번 차감되지 않습니다.",
    )
    return GencliError(f"{error}\n{advice}")


def _wait(account: Account, result: api.Json) -> api.Json:
    stored = say(
        "Submission {} is stored and will be graded. `gencli history` will show the result.",
        "제출물({}번)은 저장되었고 채점될 예정입니다. 결과는 `gencli history`로 확인하세요.",
    ).format(result["id"])
    last_heard = time.monotonic()
    try:
        with terminal.progress(say("Stored. Grading ...", "저장했습니다. 채점하는 중 ...")):
            while result["status"] == "queued":
                try:
                    path = f"/submissions/{result['id']}?wait={_POLL_SECONDS}"
                    result = api.request(account, "GET", path).json()
                    last_heard = time.monotonic()
                except Unreachable as error:  # The server may be restarting.
                    if time.monotonic() - last_heard > _POLL_SECONDS + _OUTAGE_SECONDS:
                        raise GencliError(f"{error}\n{stored}") from None
                    time.sleep(1)
    except KeyboardInterrupt:
        raise GencliError(stored) from None
    return result
