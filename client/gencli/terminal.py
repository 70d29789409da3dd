"""Writing to the terminal. Whatever came from a server or a file is shown as plain text.

Only this module uses rich, and imports it on first use: it is slower to import than a verdict is
to come.
"""

import contextlib
import io
import json
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import Console


def replace_unencodable_output() -> None:
    """A CP949 console lacks many characters, and a `?` is better than a crash."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def printable(text: object) -> str:
    return "".join(char if char.isprintable() or char == "\n" else " " for char in str(text))


def note(text: str) -> None:
    """On standard error, so that `--json` keeps standard output to itself."""
    click.secho(printable(text), dim=True, err=True)


def warn(text: str) -> None:
    click.secho(printable(text), fg="yellow", err=True)


def is_yes(answer: str) -> bool:
    # `ㅛ` is what the key Y types while the keyboard is set to Korean.
    return answer.strip().lower() in ("y", "yes", "ㅛ", "예", "네")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))  # ASCII, so that it survives any console.


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, force_jupyter=False)


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """The last two columns hold numbers."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, heading in enumerate(headings):
        is_number = position >= len(headings) - 2
        table.add_column(heading, justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    console().print(table)


@contextlib.contextmanager
def progress(text: str) -> Iterator[None]:
    if not sys.stderr.isatty():
        note(text)
        yield
        return
    screen = console(stderr=True)
    with screen.status(text, spinner="dots" if screen.encoding.startswith("utf") else "line"):
        yield
