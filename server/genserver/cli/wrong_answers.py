"""The commands that show common wrong answers, and write their hints."""

import click

from gengrader.core.text import quoted
from genserver.app.regrading import run_in_own_pool
from genserver.cli.context import open_course, open_database
from genserver.cli.options import data_option, json_option, unsafe_option
from genserver.cli.terminal import show_json, show_note, show_table
from genserver.core.language import LANGUAGE, say
from genserver.core.settings import load_settings
from genserver.core.validation import parse_change
from genserver.db.database import Database
from genserver.features.catalog import Catalog, require_working
from genserver.features.wrong_answers import writing
from genserver.features.wrong_answers.examining import Examiner, has_unexamined
from genserver.features.wrong_answers.groups import GroupView, HintView, list_groups
from genserver.features.wrong_answers.writing import GIVES_AWAY, HintChange, NewHint

korean_option = click.option(
    "--ko",
    "text_ko",
    metavar="TEXT",
    help=say("For those who read Korean.", "한국어로 보는 학생에게 대신 보일 내용."),
)


@click.command()
@click.argument("assignment")
@unsafe_option
@json_option
@data_option
def wrong_answers(assignment: str, unsafe_no_sandbox: bool, wants_json: bool) -> None:
    found = list_groups(*_examined(assignment, unsafe_no_sandbox), assignment, LANGUAGE)
    if wants_json:
        show_json(found)
        return
    heading = say(
        "question,students,still wrong,group,submission,got,expected,hint",
        "문항,학생 수,아직 틀림,묶음,제출물,제출한 값,정답,힌트",
    ).split(",")
    rows: list[list[object]] = []
    for question in found.questions:
        rows += [[question.id, *_row(group)] for group in question.groups]
        if question.ungrouped:
            alone = say("(in no group)", "(묶음 없음)")
            rows.append([question.id, question.ungrouped, None, alone, *[None] * 4])
    if rows:
        show_table([heading, *rows])
    else:
        click.echo(say("Nothing to group.", "묶을 오답이 없습니다."))


def _row(group: GroupView) -> list[object]:
    it, hint = group.example, None
    example = [it.submission, _short(it.got), _short(it.expected)] if it else [None] * 3
    if group.hint:
        paused = say(" (paused)", " (중지됨)") * group.hint.paused
        hint = f"#{group.hint.id}{paused} {quoted(group.hint.text, 60)}"
    return [group.students, group.still_wrong, group.description, *example, hint]


def _short(value: str) -> str:
    return quoted(" ".join(value.split()), 30)


@click.group()
def hint() -> None:
    pass


@hint.command(
    help=say(
        "Write a hint for the group that holds this submission's answer.",
        "이 제출물의 답이 속한 묶음에 힌트를 씁니다.",
    ),
    epilog=GIVES_AWAY.pick(LANGUAGE),
)
@click.argument("assignment")
@click.argument("question")
@click.argument("submission", type=int)
@click.argument("text")
@korean_option
@unsafe_option
@json_option
@data_option
def add(assignment: str, unsafe_no_sandbox: bool, wants_json: bool, **given: object) -> None:
    new = parse_change(NewHint, given)
    _tell(
        writing.add_hint(*_examined(assignment, unsafe_no_sandbox), None, assignment, new),
        wants_json,
    )


@hint.command(help=say("Change a hint, or resume it.", "힌트를 고치거나 다시 표시합니다."))
@click.argument("id", type=int)
@click.argument("text", required=False)
@korean_option
@click.option(
    "--resume",
    is_flag=True,
    help=say("Show it again after a revision.", "리비전 때문에 중지된 힌트를 다시 표시합니다."),
)
@json_option
@data_option
def change(id: int, wants_json: bool, **given: object) -> None:
    _tell(
        writing.change_hint(open_database(), None, id, parse_change(HintChange, given)), wants_json
    )


@hint.command(help=say("Remove a hint.", "힌트를 삭제합니다."))
@click.argument("id", type=int)
@data_option
def remove(id: int) -> None:
    writing.remove_hint(open_database(), None, id)
    click.echo(say("Hint {} is removed.", "{}번 힌트를 삭제했습니다.").format(id))


def _tell(saved: HintView, wants_json: bool) -> None:
    show_note(GIVES_AWAY)
    if wants_json:
        show_json(saved)
        return
    click.echo(say("Hint {} is saved.", "{}번 힌트를 저장했습니다.").format(saved.id))
    if saved.paused:
        click.echo(say("It is paused until you add --resume.", "--resume 전에는 중지 상태입니다."))


def _examined(assignment: str, is_unsafe: bool) -> tuple[Database, Catalog]:
    database, catalog = open_course()
    require_working(catalog, assignment)
    if has_unexamined(database, assignment):
        run_in_own_pool(
            load_settings(),
            database,
            lambda it: Examiner(it.database, it.pool, it.slots).finish(assignment),
            is_unsafe,
        )
    return database, catalog
