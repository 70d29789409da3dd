"""The `genserver` command. A command parses its options, calls a use case, and prints the result."""

import io
import os
import sqlite3
import sys

import click

# Before NumPy is imported: each grading process has one core, and this one needs none.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from genserver.cli.commands import LazyCommands, LazyGroup
from genserver.cli.options import data_option
from genserver.cli.terminal import show_error
from genserver.core.errors import AppError
from genserver.core.language import say


@click.group(
    cls=LazyGroup,
    commands=LazyCommands(),
    help=say("Run an autograded course.", "자동 채점 강의 서버를 운영합니다."),
)
@click.version_option(package_name="gencourse")
@data_option
def genserver() -> None:
    pass


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        genserver(prog_name="genserver")
    except AppError as error:
        show_error(error.message)
    except OSError as error:
        show_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        from sqlalchemy.exc import DatabaseError  # Slow to import, and `--help` needs none.

        cause = getattr(error, "orig", error)  # SQLAlchemy wraps the driver's error.
        if not isinstance(error, DatabaseError | sqlite3.DatabaseError):
            raise
        show_error(
            say("The database cannot be used: ", "데이터베이스를 쓸 수 없습니다: ") + str(cause)
        )
    sys.exit(1)
