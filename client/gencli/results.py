"""A result, laid out to be read at a glance. Without rich, which takes longer to import than the
server takes to grade."""

import re
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Any

import click

from gencli.api import Json
from gencli.language import translate
from gencli.terminal import printable

_INDENT = " " * 5

# A later server may send others; those are shown by their own names.
_VERDICTS = {
    "correct": translate("correct", "정답"),
    "partial": translate("partial", "부분 점수"),
    "wrong": translate("wrong", "오답"),
    "missing": translate("missing", "미작성"),
    "malformed": translate("unreadable", "형식 오류"),
    "crashed": translate("crashed", "실행 오류"),
    "timeout": translate("timed out", "시간 초과"),
    "memory": translate("out of memory", "메모리 초과"),
    "forbidden": translate("not allowed", "허용 안 됨"),
    "skipped": translate("not checked yet", "채점 보류"),
    "pending": translate("awaiting staff", "채점 대기"),
    "unmarked": translate("not marked", "채점 안 함"),
    "sealed": translate("scored after the deadline", "마감 후 공개"),
    "voided": translate("voided", "무효 처리"),
    "credited": translate("added later", "나중에 추가됨"),
    "received": translate("received", "접수됨"),
}
_PRACTICE_VERDICTS = {"pending": translate("not marked in practice", "연습에서는 채점 안 함")}
STATUSES = {
    "queued": translate("being graded", "채점 중"),
    "graded": translate("graded", "채점 완료"),
    "invalid": translate("nothing to grade", "채점할 답 없음"),
    "error": translate("server fault", "서버 오류"),
}
# In an exam, until its marks are released.
WITHHELD_STATUSES = STATUSES | {
    "queued": translate("received", "접수됨"),
    "graded": translate("received", "접수됨"),
    "invalid": translate("no answer could be read", "읽을 수 있는 답 없음"),
}
# The mark, the mark for a console without Unicode, and the colour.
_STYLES: dict[str, tuple[str, str, str | None]] = {
    "correct": ("✓", "O", "green"),
    "partial": ("◐", "~", "yellow"),
    "missing": ("·", "-", None),
    "skipped": ("·", "-", None),
    "unmarked": ("·", "-", None),
    "voided": ("✓", "O", "cyan"),
    "credited": ("·", "-", "cyan"),
    "sealed": ("…", "?", "cyan"),
    "pending": ("…", "?", "cyan"),
}
_FAILED_STYLE = ("✗", "X", "red")
_WITHHELD_STYLES = _STYLES | {"received": ("•", "*", None), "malformed": ("!", "!", "yellow")}


def show_result(result: Json) -> None:
    is_withheld = result.get("withheld", False)
    heading = [
        result["assignment"],
        translate("submission {}", "제출 번호 {}").format(result["id"]),
    ]
    if result["practice"]:
        heading.append(translate("practice", "연습"))
    elif result.get("handed_in"):
        heading.append(translate("draft handed in at the end", "종료 시 자동 제출"))
    elif result["attempt"] and (result.get("attempts_allowed") or not is_withheld):
        allowed = f"/{result['attempts_allowed']}" if result.get("attempts_allowed") else ""
        heading.append(
            translate("attempt {}", "제출 횟수 {}").format(f"{result['attempt']}{allowed}")
        )
    click.secho(printable(", ".join(heading)) + "\n", bold=True)
    verdicts = _VERDICTS | (_PRACTICE_VERDICTS if result["practice"] else {})
    _show_checks(result["checks"], verdicts, is_withheld=is_withheld)
    _show_comments(result.get("comments", []))
    if result["message"]:
        _show_wrapped(result["message"], fg="yellow")
    if is_withheld:
        _show_receipt(result)
    elif result["status"] == "graded":
        _show_score(result)
    elif not result["message"]:
        click.echo(STATUSES.get(result["status"], printable(result["status"])))
    if result["late_days"] and result["attempt"]:
        _show_lateness(result)
    if result["practice"]:
        click.echo(translate("Practice changes no grade.", "연습은 성적에 반영되지 않습니다."))
    elif result.get("standing"):
        _show_wrapped(result["standing"])


def _show_receipt(result: Json) -> None:
    checks = result["checks"]
    if result["status"] == "graded":
        read = sum(check["verdict"] is None for check in checks)
        words = translate(
            "Received. Answers that were read: {0} of {1}.",
            "접수했습니다. 읽은 답: {1}개 중 {0}개.",
        )
        click.secho(words.format(read, len(checks)), bold=True)
    elif result["status"] == "invalid":
        words = translate(
            "No answer could be read, so this one does not count.",
            "읽을 수 있는 답이 없어 이 제출은 반영되지 않습니다.",
        )
        click.secho(words, bold=True)
    elif not result["message"]:
        click.echo(WITHHELD_STATUSES.get(result["status"], printable(result["status"])))


def _show_score(result: Json) -> None:
    earned = round(result["score"] + result["marked"], 3)
    score = translate("Score: ", "점수: ") + format_score(earned, result["max_score"])
    pending = translate(" ({} more await marking by staff)", " (담당자 채점 대기 {}점)")
    if result["practice"]:
        pending = translate(
            " ({} more are not marked in practice)", " ({}점은 연습에서 채점하지 않음)"
        )
    if result["pending"]:
        score += pending.format(result["pending"])
    if sealed := result.get("sealed", 0):
        words = translate(" (up to {} more after the deadline)", " (최대 {}점은 마감 후 공개)")
        score += words.format(sealed)
    is_full = earned + result["pending"] + sealed >= result["max_score"]
    click.secho(score, fg="green" if is_full else None, bold=True)


def _show_lateness(result: Json) -> None:
    days = "1 day" if result["late_days"] == 1 else "{late_days} days"
    late = translate(f"This was {days} late.", "{late_days}일 지각 제출입니다.")
    if result.get("slip_days") and result["counts"]:
        late += translate(
            " Slip days cover {slip_days}.", " 그중 {slip_days}일은 지각 면제일로 처리했습니다."
        )
    if result["penalty"]:
        late += translate(
            " After the penalty of {penalty}, this is worth {grade}.",
            " {penalty}점이 깎여 {grade}점으로 인정됩니다.",
        )
    _show_wrapped(late.format(**result), fg="yellow")


def _show_checks(checks: Sequence[Json], verdicts: dict[str, str], *, is_withheld: bool) -> None:
    id_width = max((_display_width(check["id"]) for check in checks), default=0)
    has_unicode = (sys.stdout.encoding or "utf-8").lower().startswith("utf")
    previous_message, styles = None, _WITHHELD_STYLES if is_withheld else _STYLES
    for check in checks:
        name = check["verdict"] or "received"
        unicode_mark, ascii_mark, colour = styles.get(name, _FAILED_STYLE)
        verdict = verdicts.get(name, printable(name))
        verdict = translate("choose a file", "파일 선택 필요") if check.get("choices") else verdict
        line = [
            click.style(f" {unicode_mark if has_unicode else ascii_mark} ", colour, dim=not colour),
            printable(check["id"]) + " " * (id_width - _display_width(check["id"])),
            "  " if is_withheld else f" {format_score(check['points'], check['max_points']):>9}  ",
            click.style(verdict, colour, dim=not colour),
        ]
        _show_check_line("".join(line), check.get("read_as"))
        # One syntax error costs every function, and is worth reading once.
        if check["message"]:
            is_repeated = check["message"] == previous_message
            _show_indented(
                translate("As above.", "위와 같습니다.") if is_repeated else check["message"]
            )
        previous_message = check["message"]
        if check.get("explanation"):
            _show_indented(check["explanation"], "\n", fg="cyan")
        if check.get("code"):  # Not wrapped, which would break it.
            click.echo(textwrap.indent(printable(check["code"]), _INDENT) + "\n")
    if checks:
        click.echo()


def _show_comments(comments: Sequence[Json]) -> None:
    if comments:
        click.secho(
            translate("Comments from staff on your code", "담당자가 코드에 남긴 의견"), bold=True
        )
    for comment in comments:
        place = click.style(printable(f"{comment['file']}:{comment['line']}"), dim=True)
        click.echo(f" {place}  {printable(comment['code'].strip())}")
        _show_indented(comment["text"], "\n", fg="cyan")


def _show_check_line(line: str, read_as: str | None) -> None:
    if not read_as:
        click.echo(line)
        return
    reading = translate("read as ", "읽은 값: ") + printable(read_as)
    if _display_width(f"{click.unstyle(line)}  {reading}") <= shutil.get_terminal_size().columns:
        click.echo(f"{line}  {click.style(reading, dim=True)}")
    else:  # The terminal would break it inside a word.
        click.echo(line)
        _show_indented(reading, dim=True)


def _show_indented(text: str, end: str = "", **style: Any) -> None:
    _show_wrapped(text, _INDENT, **style)
    click.echo(end, nl=False)


def _show_wrapped(text: str, indent: str = "", **style: Any) -> None:
    width = max(shutil.get_terminal_size().columns - len(indent), 20)
    for paragraph in printable(text).split("\n"):
        # What is wrapped stays under its own line, so that code keeps its shape.
        line, margin = "", " " * min(len(paragraph) - len(paragraph.lstrip(" ")), width // 2)
        for word in re.findall(r" *[^ ]+", paragraph):
            if line and _display_width(line + word) > width:
                click.secho(indent + line, **style)
                line, word = "", margin + word.lstrip(" ")
            line += word
        click.secho(indent + line, **style)


def _display_width(text: str) -> int:
    """A Hangul syllable takes two."""
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)


def format_score(points: float | None, maximum: float) -> str:
    return f"{'-' if points is None else points} / {maximum}"
