"""Assignments and history, as tables."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from rich import box
from rich.table import Table

from gencli.api import Json
from gencli.language import say
from gencli.showing import STATUSES, fraction
from gencli.terminal import console, plain


def show_status(assignments: Sequence[Json]) -> None:
    headings = [
        say("Assignment", "과제"),
        say("Due", "마감"),
        say("Attempts left", "남은 횟수"),
        say("Grade", "성적"),
    ]
    unlimited = say("no limit", "제한 없음")
    _show_table(
        headings,
        [
            [
                each["id"],
                "\n".join(_deadline(each)),
                unlimited if each["attempts_left"] is None else each["attempts_left"],
                "\n".join(_grade(each)),
            ]
            for each in assignments
        ],
    )


def _deadline(assignment: Json) -> Iterator[str]:
    due, closes = assignment["due"] or assignment["closes"], assignment["closes"]
    extended = say(" (extended)", " (연장됨)") if assignment["extended"] else ""
    yield _local_time(due) + extended if due else say("no deadline", "마감 없음")
    if assignment["phase"] == "upcoming":
        yield say("opens {}", "{} 시작").format(_local_time(assignment["opens"]))
    elif assignment["phase"] == "closed":
        yield say("closed", "접수 종료")
    elif due != closes:
        if assignment["phase"] == "late":
            yield say("past due", "마감 지남")
        if assignment["late_penalty"]:
            yield say("then -{}% a day", "이후 하루 {}% 감점").format(assignment["late_penalty"])
        if closes:
            yield say("closes {}", "{} 접수 종료").format(_local_time(closes))


def _grade(assignment: Json) -> Iterator[str]:
    if assignment["state"] == "excused":
        yield say("excused", "면제")
        return
    yield fraction(assignment["score"], assignment["max_score"])
    if assignment["state"] == "overridden":
        yield say("set by staff", "담당자가 지정")
    if assignment["penalty"]:
        yield say("after -{} for lateness", "지각 감점 {}점 반영").format(assignment["penalty"])
    if assignment["pending"]:
        yield say("+{} pending", "채점 대기 {}점").format(assignment["pending"])


def show_history(results: Sequence[Json]) -> None:
    if not results:
        console().print(say("Nothing has been submitted yet.", "아직 제출한 것이 없습니다."))
        return
    headings = [
        "#",
        say("Assignment", "과제"),
        say("Received", "접수 시각"),
        say("Attempt", "회차"),
        say("Result", "결과"),
    ]
    _show_table(
        headings,
        [
            [
                each["id"],
                each["assignment"],
                _local_time(each["received_at"]),
                say("practice", "연습") if each["practice"] else each["attempt"] or "-",
                _worth(each),
            ]
            for each in results
        ],
    )
    # The words of a result that counts speak of "this one".
    others = [each for each in results if each.get("standing") and not each["counts"]]
    grades = {each["assignment"]: each["standing"] for each in others}
    for id, words in grades.items():
        console().print(plain(f"{id}: {words}"))
    more = say(
        "`gencli history --show NUMBER` shows one in full.",
        "자세한 결과는 `gencli history --show 번호`로 봅니다.",
    )
    console().print(more, style="dim")


def _worth(result: Json) -> str:
    if result["status"] != "graded":
        return STATUSES.get(result["status"], str(result["status"]))
    points = result["score"] if result["grade"] is None else result["grade"]
    late = say(" (late)", " (지각)") if result["late_days"] else ""
    counts = say("counts: ", "성적 반영: ") if result.get("counts") else ""
    return counts + fraction(points, result["max_score"]) + late


def _show_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, heading in enumerate(headings):
        is_number = position >= len(headings) - 2
        table.add_column(heading, justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    console().print(table)


def _local_time(iso: str) -> str:
    # Python 3.10 does not read the `Z`.
    return (
        datetime.fromisoformat(iso.replace("Z", "+00:00")).astimezone().strftime("%Y-%m-%d %H:%M")
    )
