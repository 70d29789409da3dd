"""The commands for more than one machine."""

from pathlib import Path

import click

from gengrader.core.text import Text
from genserver.app.shutdown import exit_cleanly_on_signal
from genserver.app.worker import run_worker
from genserver.cli.options import course_option, data_option, unsafe_option
from genserver.cli.terminal import show_error, show_note, show_table
from genserver.core.language import say
from genserver.core.settings import load_settings
from genserver.db.data_folder import MOVED_NAME
from genserver.features.context import Server
from genserver.ops.move_to_postgres import move_course

_MOVED = Text(
    "The course is in PostgreSQL, and every row was read back and compared. The old file is kept as "
    "{file}. Keep GENSERVER_DATABASE_URL set from now on.",
    "강의를 PostgreSQL로 옮겼고, 모든 행을 다시 읽어 원본과 같은지 확인했습니다. 이전 파일은 {file}에 "
    "보관했습니다. 앞으로는 GENSERVER_DATABASE_URL을 항상 설정하세요.",
)


@click.command()
@course_option
@unsafe_option
@data_option
def worker(course: Path | None, unsafe_no_sandbox: bool) -> None:
    exit_cleanly_on_signal()
    run_worker(
        load_settings(),
        course,
        is_unsafe=unsafe_no_sandbox,
        on_fault=show_error,
        on_ready=_show_ready,
    )


def _show_ready(server: Server) -> None:
    ready = say("Grading with {} processes (sandbox: {})", "프로세스 {}개로 채점 중(샌드박스: {})")
    click.echo(ready.format(server.pool.size, server.mode))


@click.command()
@data_option
def move_to_postgres() -> None:
    settings = load_settings()
    counts = move_course(settings)
    show_table([(say("table", "테이블"), say("rows", "행")), *counts.items()], numbers_from=1)
    show_note(_MOVED.format(file=settings.data / MOVED_NAME))
