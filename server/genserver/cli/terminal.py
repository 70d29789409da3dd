"""Writing to the instructor's terminal, in their language."""

import itertools
import textwrap
from collections.abc import Sequence

import click
from pydantic_core import to_json
from rich.cells import cell_len

from gengrader.core.text import Text, as_text, quoted
from genserver.core.language import LANGUAGE, say


def show_error(message: Text | str) -> None:
    click.echo(say("Error: ", "오류: ") + as_text(message).pick(LANGUAGE), err=True)


def show_check(is_good: bool, words: Text | str, details: Sequence[Text] = ()) -> None:
    mark = click.style("ok  ", fg="green") if is_good else click.style("FAIL", fg="red", bold=True)
    click.echo(f"  {mark}  {as_text(words).pick(LANGUAGE)}")
    for detail in details:
        click.echo(textwrap.indent(detail.pick(LANGUAGE), " " * 8))


def as_json(value: object) -> bytes:
    return to_json(value, indent=2) + b"\n"


def show_json(value: object) -> None:
    click.echo(as_json(value), nl=False)


def show_table(rows: Sequence[Sequence[object]], *, numbers_from: int | None = None) -> None:
    click.echo(as_table(rows, numbers_from=numbers_from), nl=False)


def show_note(message: Text | str) -> None:
    """On standard error, so that standard output holds the table or file alone."""
    click.echo(as_text(message).pick(LANGUAGE), err=True)


def as_table(rows: Sequence[Sequence[object]], *, numbers_from: int | None = None) -> str:
    """The first row is the header. Nothing is cut off, however narrow the terminal."""
    cells = [["-" if cell is None else quoted(str(cell), 300) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["─" * width for width in widths])
    first_number = len(widths) if numbers_from is None else numbers_from

    def padded(position: int, cell: str) -> str:
        room = " " * (widths[position] - cell_len(cell))
        return room + cell if position >= first_number else cell + room

    return "".join("  ".join(map(padded, itertools.count(), row)).rstrip() + "\n" for row in cells)
