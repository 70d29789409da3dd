"""Starting and finishing an exam, and saying how much time is left."""

import contextlib
import sys
from datetime import datetime
from urllib.parse import quote

import click

from gencli import api, terminal
from gencli.account import Account
from gencli.errors import GencliError, UnavailableError
from gencli.language import translate

ONLY_SUBMITTED = translate(
    "In a folder or a notebook, only what you submit counts: nothing there is handed in for you. "
    "Submit early, and again before time is up. Your last submission counts.",
    "폴더나 노트북에서는 직접 제출한 것만 반영되며 자동으로 제출되지 않습니다. 미리 제출해 두고, 시간이 "
    "끝나기 전에 다시 제출하세요. 마지막 제출이 반영됩니다.",
)
_OVER = translate("Your exam is over.", "시험이 끝났습니다.")


def get_clock(account: Account, exam: str) -> api.Json:
    return dict(api.request(account, "GET", _path(exam, "sitting")).json())


def start_exam(account: Account, exam: str, code: str | None) -> api.Json:
    """One that has been started is left as it is."""
    clock = get_clock(account, exam)
    if clock["started_at"]:
        return clock
    if clock["state"] == "ready":
        terminal.warn(_terms(clock))
        if clock["needs_code"] and code is None:
            code = _ask_for_code(exam)
    waiting = translate(
        "Getting your questions ready. Your clock has not started yet ...",
        "문제를 준비하고 있습니다. 아직 시간은 흐르지 않습니다 ...",
    )
    try:
        with terminal.progress(waiting) if clock["state"] == "ready" else contextlib.nullcontext():
            return dict(api.post_json(account, _path(exam, "start"), {"code": code}).json())
    except UnavailableError as error:
        advice = translate(
            "Your clock may have started. Run `gencli start {}` again now: that is safe.",
            "시험이 시작되었을 수도 있습니다. 바로 `gencli start {}`을 다시 실행하세요.",
        )
        raise GencliError(f"{error}\n{advice.format(exam)}") from None


def finish_exam(account: Account, exam: str, *, is_confirmed: bool) -> api.Json:
    clock = get_clock(account, exam)
    if clock["state"] == "running" and not is_confirmed:
        terminal.warn(f"{time_left(clock)} {_what_counts(account, exam)}")
        if not _is_terminal():
            raise GencliError(
                translate(
                    "Your exam goes on. To finish it without being asked, add --yes.",
                    "시험은 계속됩니다. 확인 없이 끝내려면 --yes를 붙이세요.",
                )
            )
        question = translate(
            "Finish now? You cannot change anything after that. [y/N]",
            "지금 끝낼까요? 그 뒤에는 답을 고칠 수 없습니다. [y/N]",
        )
        if not terminal.is_yes(click.prompt(question, "", show_default=False, err=True)):
            raise GencliError(translate("Your exam goes on.", "시험은 계속됩니다."))
    return dict(api.request(account, "POST", _path(exam, "finish")).json())


def exam_being_sat(account: Account) -> str:
    for each in api.request(account, "GET", "/assignments").json():
        if each.get("exam") and each["exam"]["state"] == "running":
            return str(each["id"])
    raise GencliError(translate("You are not sitting an exam.", "응시 중인 시험이 없습니다."))


def report_time_left(account: Account, result: api.Json) -> None:
    if result.get("withheld"):
        with contextlib.suppress(
            GencliError
        ):  # The work is stored, and nothing may cast doubt on it.
            terminal.warn(time_left(get_clock(account, result["assignment"])))


def time_left(clock: api.Json) -> str:
    if clock["state"] != "running":
        later = translate(" Marks come later.", " 점수는 나중에 공개됩니다.")
        return _OVER + ("" if clock["released"] else later)
    ends = local_time(clock["ends_at"]).strftime("%H:%M:%S")
    words = translate("Time left: {} (until {}).", "남은 시간: {} ({}까지).")
    return words.format(duration(clock["seconds_left"]), ends)


def duration(seconds: float) -> str:
    """Rounded down, so that no one counts on time that they do not have."""
    minutes, rest = divmod(int(seconds), 60)
    parts = [(minutes, translate("{} min", "{}분")), (rest, translate("{} s", "{}초"))]
    return " ".join(
        unit.format(count) for count, unit in [it for it in parts if it[0]] or parts[1:]
    )


def local_time(iso: str) -> datetime:
    # Python 3.10 does not read the `Z`.
    return datetime.fromisoformat(iso.replace("Z", "+00:00")).astimezone()


def _terms(clock: api.Json) -> str:
    words = translate("You get {0}.", "시험 시간은 {0}입니다.")
    if clock["seconds_left"] + 1 <= clock["minutes"] * 60:
        words = translate(
            "The exam closes soon, so you get {0} in place of {1}.",
            "응시 기간이 곧 끝나므로 시험 시간은 {1}이 아니라 {0}입니다.",
        )
    words += translate(
        " Once started, your clock does not stop, and other assignments are locked.",
        " 시작하면 시간을 멈출 수 없고 다른 과제는 잠깁니다.",
    )
    return words.format(duration(clock["seconds_left"]), duration(round(clock["minutes"] * 60)))


def _ask_for_code(exam: str) -> str:
    if not _is_terminal():
        problem = translate(
            "This exam needs the room code, which your proctor announces. It has not started. Run "
            "`gencli start {} --code WORD`.",
            "입장 코드가 필요한 시험이어서 아직 시작하지 않았습니다. 감독자가 알려 주는 코드로 "
            "`gencli start {} --code 코드`를 실행하세요.",
        )
        raise GencliError(problem.format(exam))
    question = translate("Room code (Enter starts your clock)", "입장 코드(Enter를 누르면 시작)")
    return str(click.prompt(question, err=True))


def _what_counts(account: Account, exam: str) -> str:
    sent = api.request(account, "GET", f"/submissions?assignment={quote(exam, safe='')}").json()
    counted = [each for each in sent if each["attempt"]]
    last = translate("You have submitted nothing yet.", "아직 제출한 것이 없습니다.")
    if counted:
        last = translate("You last submitted at {}.", "마지막 제출은 {}에 했습니다.").format(
            local_time(counted[-1]["received_at"]).strftime("%H:%M:%S")
        )
    return last + translate(
        " Finishing hands in a draft from the browser, but sends no file from this computer.",
        " 시험을 끝내면 브라우저에서 임시 저장한 답안은 제출되지만, 이 컴퓨터의 파일은 보내지 않습니다.",
    )


def _is_terminal() -> bool:
    return bool(sys.stdin and sys.stdin.isatty())


def _path(exam: str, action: str) -> str:
    return f"/assignments/{quote(exam, safe='')}/{action}"
