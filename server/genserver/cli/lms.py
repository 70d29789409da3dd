"""Filling in an LMS's export, for the commands that do."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import click

from genserver.cli.terminal import show_note
from genserver.core.language import say
from genserver.spreadsheets.lms_gradebook import FilledGradebook
from genserver.spreadsheets.roster import MAX_BYTES

lms_option = click.option(
    "--lms",
    type=click.File("rb"),
    help=say(
        "Fill in this grade export of your LMS, ready to import.",
        "LMS에서 내려받은 이 성적 파일을 채워, 그대로 올릴 수 있게 만듭니다.",
    ),
)


def fill_in(
    export: BinaryIO, output: Path | None, fill: Callable[[bytes], FilledGradebook]
) -> None:

    filled = fill(export.read(MAX_BYTES + 1))
    if output:
        output.write_bytes(filled.content)
    else:
        click.echo(filled.content, nl=False)
    ready = say("The file is ready for {}, as {}.", "{}에 올릴 {} 파일을 만들었습니다.")
    show_note(ready.format(filled.system, filled.ending))
    for note in filled.notes:
        show_note(note)
    for heading, people in (
        (
            say("In the file, but not on the roster:", "파일에는 있으나 명단에 없는 사람:"),
            filled.unmatched,
        ),
        (
            say("On the roster, but not in the file:", "명단에는 있으나 파일에 없는 학생:"),
            filled.absent,
        ),
    ):
        if people:
            show_note("\n  ".join([heading, *people]))
