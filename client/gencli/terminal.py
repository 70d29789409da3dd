"""Writing to the terminal. Whatever came from a server or a file is shown as plain text."""

import contextlib
import io
import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import Console


def never_fail_to_print() -> None:
    """A CP949 console lacks many characters, and a `?` is better than a crash."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def plain(text: object) -> str:
    return "".join(char if char.isprintable() or char == "\n" else " " for char in str(text))


def note(text: str) -> None:
    """On standard error, so that `--json` keeps standard output to itself."""
    click.secho(plain(text), dim=True, err=True)


def warn(text: str) -> None:
    click.secho(plain(text), fg="yellow", err=True)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))  # ASCII, so that it survives any console.


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, force_jupyter=False)


@contextlib.contextmanager
def progress(text: str) -> Iterator[None]:
    if not sys.stderr.isatty():
        note(text)
        yield
        return
    screen = console(stderr=True)
    with screen.status(text, spinner="dots" if screen.encoding.startswith("utf") else "line"):
        yield
