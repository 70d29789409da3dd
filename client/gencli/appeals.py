"""Appeals and their answers. The server remembers which answers were shown."""

import contextlib
import textwrap
from collections.abc import Sequence

import click

from gencli import api, terminal
from gencli.account import Account
from gencli.errors import GencliError
from gencli.language import translate

_STATES = {
    "open": translate("awaiting an answer", "답변 대기"),
    "answered": translate("answered", "답변 완료"),
    "withdrawn": translate("withdrawn", "철회"),
}


def show_unread(account: Account) -> None:
    """Whatever happens here, the command has done its job. An older server has no appeals."""
    with contextlib.suppress(GencliError):
        unread = api.request(account, "GET", "/appeals?unread=true").json()
        for appeal in unread:
            terminal.warn(as_text(appeal))
        mark_read(account, unread)


def show_all(appeals: Sequence[api.Json]) -> None:
    texts = "\n\n".join(map(as_text, appeals))
    click.echo(
        terminal.printable(texts or translate("There are no appeals.", "이의 신청이 없습니다."))
    )


def mark_read(account: Account, appeals: Sequence[api.Json]) -> None:
    if ids := [each["id"] for each in appeals if each["answer"]]:
        api.post_json(account, "/appeals/read", {"ids": ids[-1000:]})


def as_text(appeal: api.Json) -> str:
    heading = translate(
        "Appeal {id}: {assignment}, {question}, submission {submission}",
        "{id}번 이의 신청: {assignment}, {question}, 제출 번호 {submission}",
    ).format(**appeal)
    lines = [f"{heading} ({_STATES.get(appeal['state'], appeal['state'])})"]
    lines.append(textwrap.indent(appeal["text"], "  > "))
    if appeal["answer"]:
        lines.append(textwrap.indent(appeal["answer"], "  "))
    elif appeal["state"] == "answered":
        held = translate(
            "You can read the answer once this question's points are released.",
            "답변은 이 문항의 점수가 공개된 뒤에 볼 수 있습니다.",
        )
        lines.append(f"  {held}")
    if appeal["points_after"] is not None:
        before = "-" if appeal["points_before"] is None else appeal["points_before"]
        lines.append(f"  {translate('Points', '점수')}: {before} -> {appeal['points_after']}")
    return "\n".join(lines)
