"""The commands that take a backup, restore one, and start next term."""

import contextlib
import os
import shlex
import signal
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import click

from gengrader.core.text import Text
from genserver.cli.context import open_database
from genserver.cli.options import data_option
from genserver.cli.terminal import show_note
from genserver.core.errors import invalid
from genserver.core.language import say
from genserver.core.settings import load_settings
from genserver.core.validation import parse_change
from genserver.features.people.accounts import has_anyone
from genserver.ops.backup import back_up_to_file, back_up_to_stream
from genserver.ops.next_term import Shift, start_next_term, write_next_term
from genserver.ops.restore import restore_course

_NO_ONE = Text(
    "Warning: the course in {folder} has no people yet. Is that the data folder that you meant?",
    "경고: {folder}의 강의에는 아직 등록된 사람이 없습니다. 데이터 폴더가 맞는지 확인하세요.",
)
_TO_A_TERMINAL = Text(
    "A backup cannot go to a terminal. Redirect it to a file; with `docker compose exec`, add -T.",
    "백업은 터미널에 출력할 수 없습니다. 파일로 리디렉션하고, `docker compose exec`에는 -T를 붙이세요.",
)
_SAVED = Text("Saved {file} ({mb:.1f} MB).", "{file}에 저장했습니다({mb:.1f} MB).")
_RESTORED = Text("Restored into {folder}.", "{folder}에 복원했습니다.")
_NEXT_TERM = Text(
    "Next term is in {folder}, with no students. Start it with `genserver serve --data {quoted}`.",
    "다음 학기를 {folder}에 만들었습니다. 학생은 들어 있지 않습니다. `genserver serve --data {quoted}`로 "
    "시작하세요.",
)
_COURSE_IS_AT = Text(
    "Your own assignments are in {folder}.", "직접 만든 과제는 {folder}에 있습니다."
)


@contextlib.contextmanager
def _cleaning_up_when_stopped() -> Iterator[None]:
    """By default these signals end the process at once, with a copy of the database on disk."""
    received: list[int] = []

    def leave(number: int, frame: object) -> None:
        received.append(number)
        # Closing the zip writes its end, which would wait for ever on a pipe that no one reads.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit

    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) == signal.SIG_DFL:  # Under `nohup` it is not.
            signal.signal(stop, leave)
    try:
        yield
    finally:
        if received:  # A zip that was interrupted may raise an error of its own as it closes.
            os._exit(128 + received[0])


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@data_option
@_cleaning_up_when_stopped()
def backup(file: Path) -> None:
    database = open_database()
    if not has_anyone(database):
        show_note(_NO_ONE.format(folder=database.folder))
    if str(file) == "-":
        with _standard_output() as stream:
            back_up_to_stream(database, stream)
        return
    back_up_to_file(database, file)
    show_note(_SAVED.format(file=file, mb=file.stat().st_size / 1e6))


@contextlib.contextmanager
def _standard_output() -> Iterator[IO[bytes]]:
    if sys.stdout.isatty():
        raise invalid(_TO_A_TERMINAL)
    yield sys.stdout.buffer
    sys.stdout.buffer.flush()


@click.command()
@click.argument("file", type=click.File("rb"))
@data_option
@_cleaning_up_when_stopped()
def restore(file: IO[bytes]) -> None:
    settings = load_settings()
    course = restore_course(file, settings)
    show_note(_RESTORED.format(folder="PostgreSQL" if settings.database_url else settings.data))
    if course:
        show_note(_COURSE_IS_AT.format(folder=course))


@click.command()
@click.argument("new_data", type=click.Path(file_okay=False, allow_dash=True, path_type=Path))
@click.option(
    "--shift-days",
    type=int,
    required=True,
    metavar="N",
    help=say(
        "Move every date this many days later. A multiple of 7 keeps the weekdays.",
        "모든 날짜를 이 일수만큼 뒤로 옮깁니다. 7의 배수면 요일이 유지됩니다.",
    ),
)
@data_option
@_cleaning_up_when_stopped()
def next_term(new_data: Path, shift_days: int) -> None:
    shift, database = parse_change(Shift, {"shift_days": shift_days}), open_database()
    if not has_anyone(database):
        show_note(_NO_ONE.format(folder=database.folder))
    if str(new_data) == "-":
        with _standard_output() as stream:
            notes = write_next_term(database, shift, stream)
    else:
        ready = _NEXT_TERM.format(folder=new_data, quoted=shlex.quote(str(new_data)))
        notes = [ready, *start_next_term(database, shift, new_data)]
    for note in notes:
        show_note(note)
