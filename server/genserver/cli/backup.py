"""The commands that take a backup, and restore one."""

import contextlib
import os
import signal
import sys
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from gengrader.text import Text
from genserver.cli.options import data_option, load_settings, open_database
from genserver.cli.terminal import say, show_note
from genserver.core.errors import invalid

if TYPE_CHECKING:
    from genserver.db.database import Database

_NO_FOLDER = Text("There is no folder {folder}.", "{folder} 폴더가 없습니다.")
_NOT_WRITABLE = Text(
    "{file} cannot be written. Choose another folder; from a container, use `backup - > FILE`.",
    "{file}에 쓸 수 없습니다. 다른 폴더를 지정하세요. 컨테이너에서는 `backup - > 파일`을 쓰세요.",
)
_NO_ONE = Text(
    "Warning: the course in {folder} has no people yet. Is that the data folder that you meant?",
    "경고: {folder}의 강의에는 아직 등록된 사람이 없습니다. 데이터 폴더가 맞는지 확인하세요.",
)
_NOT_A_BACKUP = Text(
    "{file} exists and is not a backup, so it was left alone. Choose another name.",
    "{file} 파일이 이미 있고 백업 파일이 아니어서 덮어쓰지 않았습니다. 다른 이름을 지정하세요.",
)
_TO_A_TERMINAL = Text(
    "A backup cannot go to a terminal. Redirect it to a file; with `docker compose exec`, add -T.",
    "백업은 터미널에 출력할 수 없습니다. 파일로 리디렉션하고, `docker compose exec`에는 -T를 붙이세요.",
)
_SAVED = Text("Saved {file} ({mb:.1f} MB).", "{file}에 저장했습니다({mb:.1f} MB).")
_RESTORED = Text("Restored into {folder}.", "{folder}에 복원했습니다.")
_COURSE_IS_AT = Text(
    "Your own assignments are in {folder}.", "직접 만든 과제는 {folder}에 있습니다."
)


@click.command(
    help=say(
        "Save the whole course in one file, even while serving. - is standard output.",
        "강의 전체를 파일 하나에 저장합니다. 서버 실행 중에도 됩니다. -는 표준 출력입니다.",
    )
)
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@data_option
def backup(file: Path) -> None:
    from sqlmodel import select

    from genserver.db.backup_file import is_backup, save_backup
    from genserver.db.models import Person

    _clean_up_when_stopped()
    database = open_database()
    with database.reading() as session:
        if not session.exec(select(Person.id)).first():
            show_note(_NO_ONE.format(folder=database.folder))
    if str(file) == "-":
        _to_standard_output(database)
        return
    if not file.parent.is_dir():
        raise invalid(_NO_FOLDER.format(folder=file.parent))
    if not os.access(file.parent, os.W_OK):
        raise invalid(_NOT_WRITABLE.format(file=file))
    # An empty one is what `mktemp` leaves.
    if file.exists() and not (file.is_file() and (not file.stat().st_size or is_backup(file))):
        raise invalid(_NOT_A_BACKUP.format(file=file))
    save_backup(database, file)
    show_note(_SAVED.format(file=file, mb=file.stat().st_size / 1e6))


def _clean_up_when_stopped() -> None:
    """By default these signals end the process at once, with a copy of the database on disk."""

    def leave(number: int, frame: object) -> None:
        # Closing the zip writes its end, which would wait for ever on a pipe that no one reads.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + number)

    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) == signal.SIG_DFL:  # Under `nohup` it is not.
            signal.signal(stop, leave)


def _to_standard_output(database: "Database") -> None:
    from genserver.db.backup_file import write_backup
    from genserver.db.temp_folders import scratch_in

    if sys.stdout.isatty():
        raise invalid(_TO_A_TERMINAL)
    with scratch_in(database.folder) as scratch:
        write_backup(database, sys.stdout.buffer, scratch)
    sys.stdout.buffer.flush()


@click.command(
    help=say(
        "Restore a backup into an empty data folder. - is standard input.",
        "백업을 빈 데이터 폴더에 복원합니다. -는 표준 입력입니다.",
    )
)
@click.argument("file", type=click.File("rb"))
@data_option
def restore(file: IO[bytes]) -> None:
    from genserver.db.connect import connect_to_postgres
    from genserver.ops.restore import restore_backup

    _clean_up_when_stopped()
    settings = load_settings()
    if settings.database_url:
        with contextlib.closing(connect_to_postgres(settings)) as target:
            from genserver.ops.move_to_postgres import load_file

            course = restore_backup(file, settings.data, lambda copy: load_file(copy, target))
    else:
        course = restore_backup(file, settings.data)
    show_note(_RESTORED.format(folder="PostgreSQL" if settings.database_url else settings.data))
    if course:
        show_note(_COURSE_IS_AT.format(folder=course))
