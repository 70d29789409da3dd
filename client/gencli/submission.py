"""Sending work, and waiting for its verdict."""

import re
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

import click

from gencli import api, appeals, notices, terminal
from gencli.account import Account
from gencli.discovery import is_archive
from gencli.errors import GencliError, UnavailableError
from gencli.handout import Manifest, data_warnings
from gencli.language import translate
from gencli.submission_files import collect, upload_name
from gencli.updates import report_changes, update_advice

# Most verdicts come within this time, and then there is no progress worth showing.
_QUIET_SECONDS = 0.5
_POLL_SECONDS = 20
_OUTAGE_SECONDS = 30


def send_submission(
    account: Account,
    folder: Path,
    manifest: Manifest,
    named: Sequence[Path],
    use: Sequence[str],
    unsaved: Mapping[str, bytes],
) -> api.Json:
    """`named` files go with the folder's. `use` says which file is meant, where two could be."""
    collected = collect(folder, manifest, named, use, unsaved)
    if not any(map(is_archive, collected)):
        for warning in data_warnings(folder, manifest):
            terminal.warn(warning)
    terminal.note(translate("Sending ", "보내는 중: ") + ", ".join(collected))
    # A notebook often holds the line that signed in, and staff can read what is submitted.
    secret = account.token.encode()
    files = {
        name: data
        if len(secret) <= 20 or data.startswith(b"PK")
        else data.replace(secret, b"TOKEN")
        for name, data in collected.items()
    }
    use = [*use, *(upload_name(folder, path) for path in named if not is_archive(path.name))]
    result = _upload_and_wait(account, manifest, files, use)
    # The work is stored by now, so the time taken to answer cannot make it late.
    while sys.stdin and sys.stdin.isatty() and (choice := _prompt_for_file(result)):
        use.append(choice)
        result = _upload_and_wait(account, manifest, files, use)
    if not manifest.practice:
        advice = update_advice(manifest.assignment)
        report_changes(account, manifest, result.get("revision"), advice)
    return result


def file_choice_advice(result: api.Json) -> str | None:
    """How to answer it, if the result asks which file is meant."""
    choices = [choice for check in result["checks"] for choice in check.get("choices") or ()]
    if not choices:
        return None
    name = choices[-1]
    return translate(
        'Choose with `--use {0}`, or in a notebook `gencli.submit(use="{1}")`.',
        '`--use {0}`처럼 파일을 고르세요. 노트북에서는 `gencli.submit(use="{1}")`로 고릅니다.',
    ).format(name if re.fullmatch(r"[\w./=-]+", name) else f'"{name}"', name)


def _prompt_for_file(result: api.Json) -> str | None:
    for check in result["checks"]:
        if choices := check.get("choices"):
            # All functions are in one file, and so are all typed answers.
            ids = [each["id"] for each in result["checks"] if each.get("choices") == choices]
            asked = translate("What could be meant for {}:", "{} 답안일 수 있는 파일:")
            click.echo(terminal.printable(asked.format(", ".join(ids))), err=True)
            names = [each.removeprefix(f"{check['id']}=") for each in choices]
            for number, name in enumerate(
                [translate("None for now", "지금은 고르지 않음"), *names]
            ):
                click.echo(terminal.printable(f"  {number}. {name}"), err=True)
            question = translate(
                "Which should be graded? Its number", "어느 파일을 채점할까요? 번호"
            )
            try:
                number = click.prompt(question, type=click.IntRange(0, len(choices)), err=True)
            except click.Abort:  # The result so far is still worth showing.
                return None
            if number:
                return str(choices[number - 1])
            if len(ids) > 1:
                return None
    return None


def _upload_and_wait(
    account: Account,
    manifest: Manifest,
    files: Mapping[str, bytes],
    use: Sequence[str],
) -> api.Json:
    try:
        result = _upload(account, manifest, files, use)
        return _wait_for_result(account, result) if result["status"] == "queued" else result
    except KeyboardInterrupt:
        raise GencliError(
            translate(
                "Stopped, but your work may have been stored already. `gencli history` shows "
                "whether it was. If not, submit again: the same files never cost two attempts.",
                "중단했지만 제출물이 이미 저장되었을 수 있습니다. `gencli history`로 확인하고, 없으면 "
                "다시 제출하세요. 같은 파일은 제출 횟수가 두 번 차감되지 않습니다.",
            )
        ) from None


def _upload(
    account: Account, manifest: Manifest, files: Mapping[str, bytes], use: Sequence[str]
) -> api.Json:
    path = f"/assignments/{quote(manifest.assignment, safe='')}/submissions?wait={_QUIET_SECONDS}"
    try:
        response = api.upload(account, path, manifest.instance, files, use)
        result: api.Json = response.json()
    except UnavailableError as error:
        raise _unconfirmed_error(account, error) from None
    if response.status == 200:
        terminal.note(
            translate(
                "These are the same files as last time, so no attempt was used. Did you save your changes?",
                "지난번과 같은 파일이어서 제출 횟수는 차감되지 않았습니다. "
                "고친 내용을 저장했는지 확인하세요.",
            )
        )
    if response.has_unread_notices:
        notices.show_unread(account)
        appeals.show_unread(account)
    return result


def _unconfirmed_error(account: Account, error: UnavailableError) -> GencliError:
    try:
        # A server that refuses a token hangs up on a large upload before saying why.
        api.request(account, "GET", "/me")
    except UnavailableError:
        pass
    except GencliError as refusal:
        return refusal
    advice = translate(
        "Your submission was NOT confirmed. Submit again: the same files never cost two attempts.",
        "제출이 확인되지 않았습니다. 다시 제출하세요. 같은 파일은 제출 횟수가 두 번 차감되지 않습니다.",
    )
    return GencliError(f"{error}\n{advice}")


def _wait_for_result(account: Account, result: api.Json) -> api.Json:
    stored = translate(
        "Submission {} is stored and will be graded. `gencli history` will show the result.",
        "제출물({}번)은 저장되었고 채점될 예정입니다. 결과는 `gencli history`로 확인하세요.",
    ).format(result["id"])
    last_heard = time.monotonic()
    try:
        with terminal.progress(translate("Stored. Grading ...", "저장했습니다. 채점하는 중 ...")):
            while result["status"] == "queued":
                try:
                    path = f"/submissions/{result['id']}?wait={_POLL_SECONDS}"
                    result = api.request(account, "GET", path).json()
                    last_heard = time.monotonic()
                except UnavailableError as error:  # The server may be restarting.
                    if time.monotonic() - last_heard > _POLL_SECONDS + _OUTAGE_SECONDS:
                        raise GencliError(f"{error}\n{stored}") from None
                    time.sleep(1)
    except KeyboardInterrupt:
        raise GencliError(stored) from None
    return result
