"""The `genserver` command. Each command imports what it needs when it runs, to start quickly."""

import io
import os
import sys

import click

# Before NumPy is imported: each grading process has one core, and this one needs none.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from genserver.cli import (
    authoring,
    backup,
    doctor,
    grades,
    insight,
    invite,
    marking,
    people,
    policy,
    regrade,
    scaling,
    serve,
)
from genserver.cli.options import data_option
from genserver.cli.terminal import say, show_error
from genserver.core.errors import AppError


@click.group(help=say("Run an autograded course.", "자동 채점 강의 서버를 운영합니다."))
@click.version_option(package_name="gencourse")
@data_option
def genserver() -> None:
    pass


for command in (
    *(serve.serve, doctor.doctor, backup.backup, backup.restore),
    *(scaling.worker, scaling.move_to_postgres),
    *(people.roster, people.staff, people.person, people.token, invite.invite),
    *(policy.course, policy.policy, policy.extend),
    *(marking.marking, marking.rubric, marking.mark),
    *(grades.grades, grades.override, regrade.regrade),
    *(insight.insight, insight.flags, insight.audit),
    *(authoring.new, authoring.preview, authoring.try_folder, authoring.verify),
):
    genserver.add_command(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        genserver(prog_name="genserver")
    except AppError as refusal:
        show_error(refusal.message)
    except OSError as error:
        show_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        import sqlite3

        from sqlalchemy.exc import DatabaseError

        cause = getattr(error, "orig", error)  # SQLAlchemy wraps the driver's error.
        if not isinstance(error, DatabaseError | sqlite3.DatabaseError):
            raise
        show_error(
            say("The database cannot be used: ", "데이터베이스를 쓸 수 없습니다: ") + str(cause)
        )
    sys.exit(1)
