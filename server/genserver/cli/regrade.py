"""The command that grades stored submissions again."""

import contextlib
import sys
from collections.abc import Callable, Iterator

import click

from gengrader.core.text import Text
from genserver.app.regrade import propose_regrade
from genserver.cli.context import open_database
from genserver.cli.options import data_option, dry_run_option, json_option, unsafe_option
from genserver.cli.terminal import show_error, show_json, show_note, show_table
from genserver.core.errors import invalid
from genserver.core.language import say
from genserver.core.settings import load_settings
from genserver.features.regrades import regrades
from genserver.features.regrades.regrades import RegradeView

_RESTART = Text(
    "If the server has run since before your correction, restart it, and regrade once more.",
    "과제를 고치기 전부터 서버가 실행 중이었다면 서버를 다시 시작한 뒤 한 번 더 재채점하세요.",
)
_NEEDS_YES = Text(
    "No grade has changed, because there is no terminal to ask at. Add --yes to apply the regrade.",
    "확인을 받을 터미널이 없어 성적을 바꾸지 않았습니다. 재채점을 적용하려면 --yes를 덧붙이세요.",
)


@click.command()
@click.argument("assignment")
@dry_run_option
@click.option("--yes", is_flag=True, help=say("Apply it without asking.", "묻지 않고 적용합니다."))
@unsafe_option
@json_option
@data_option
def regrade(
    assignment: str, dry_run: bool, yes: bool, unsafe_no_sandbox: bool, wants_json: bool
) -> None:
    settings, database = load_settings(), open_database()
    proposing = propose_regrade(
        settings, database, assignment, _progress_bar, is_unsafe=unsafe_no_sandbox
    )
    with proposing as (catalog, id):
        view = regrades.preview(database, catalog, id)
        if not wants_json:
            _show(view)
        may_ask = sys.stdin.isatty() and not wants_json
        question = say("Apply these changes?", "이대로 적용할까요?")
        is_applied = not dry_run and (yes or (may_ask and click.confirm(question)))
        if is_applied:
            view = regrades.apply(database, catalog, None, id)
    if wants_json:
        show_json(
            view.model_dump(exclude={"id", "ready", "outdated", "done"}) | {"applied": is_applied}
        )
    else:
        click.echo(
            say("Applied.", "적용했습니다.")
            if is_applied
            else say("Nothing was saved.", "저장하지 않았습니다.")
        )
    if view.changes and is_applied:
        show_note(_RESTART)
    if view.failures:
        failed = say(
            "{} submissions could not be graded again, and keep their results.",
            "제출물 {}건은 다시 채점하지 못해 기존 결과를 유지합니다.",
        )
        show_error(failed.format(view.failures))
    if not (dry_run or yes or may_ask):
        raise invalid(_NEEDS_YES)
    if view.failures:
        sys.exit(1)


@contextlib.contextmanager
def _progress_bar(length: int) -> Iterator[Callable[[int], object]]:
    with click.progressbar(length=length, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        yield bar.update


def _show(view: RegradeView) -> None:
    if view.changes:
        heading = ["id", say("name", "이름"), say("before", "이전"), say("after", "이후")]
        show_table([heading, *(list(dict(each).values()) for each in view.changes)], numbers_from=2)
    summary = say(
        "Submissions graded again: {}. Grades that change: {}.",
        "다시 채점한 제출물 {}건, 성적이 바뀌는 학생 {}명.",
    )
    click.echo(summary.format(view.submissions - view.failures, len(view.changes)))
