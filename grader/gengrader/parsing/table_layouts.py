"""Finding a table's cells among lines, by their labels or else by their shape."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from gengrader.parsing.numbers import MAX_LENGTH

Line = list[str]
Cell = tuple[float, float, str]  # Its row's label, its column's label, and its text.

_LABEL = re.compile(r"[^\d,.]*?(-?\d+(?:[.,]\d*)?(?:e[-+]?\d+)?)[^\d]*")
_COUNTER_HEADINGS = re.compile(r"|index|unnamed.*")


@dataclass(frozen=True)
class TableShape:
    """The table that is looked for. A sheet of a workbook may be named for its `id`."""

    id: str
    row_name: str
    rows: Sequence[float]
    columns: Sequence[float]


@dataclass(frozen=True)
class Layout:
    cells: list[Cell]
    has_header: bool = True
    could_be_transposed: bool = False  # It is square, and has no labels.


def layout_of(lines: list[Line], table: TableShape) -> Layout | None:
    """No value in a cell, nor any in the key, has a say in it."""
    for position, line in enumerate(lines):
        labels, body = set(map(_label, line)), position + 1
        if labels >= set(table.columns):
            cells = _under_header(line, lines[body:], table.rows, table.columns)
        elif labels >= set(table.rows):
            cells = _under_header(line, lines[body:], table.columns, table.rows)
            cells = cells and _transposed(cells)
        else:
            continue
        return None if cells is None else Layout(cells)
    return _without_header(_with_numbers(lines), table.rows, table.columns)


def _label(cell: str) -> float | None:
    """15 from `15`, `15.0`, `1.5e+01`, `N=15` or `n_15`."""
    text = cell.lower()
    match = len(text) <= MAX_LENGTH and not text.startswith("unnamed") and _LABEL.fullmatch(text)
    return float(match[1].replace(",", ".")) if match else None


def _with_numbers(lines: list[Line]) -> list[Line]:
    return [line for line in lines if sum(bool(re.search(r"\d", cell)) for cell in line) > 1]


def _transposed(cells: list[Cell]) -> list[Cell]:
    return [(row, column, text) for column, row, text in cells]


def _under_header(
    header: Line, body: list[Line], down: Sequence[float], across: Sequence[float]
) -> list[Cell] | None:
    body = [line for line in _with_numbers(body) if line != header]
    if any(len(line) > len(header) for line in body):  # It has no heading over the labels.
        width = max(len(_without_trailing_blanks(line)) for line in body)
        header = [""] * (width - len(_without_trailing_blanks(header))) + header
    body = [line + [""] * (len(header) - len(line)) for line in body]
    values = {
        index: label for index, cell in enumerate(header) if (label := _label(cell)) in across
    }
    others = [index for index in range(len(header)) if index not in values]
    # pandas adds a counter, which may look like the labels: a column with a real heading wins.
    others.sort(
        key=lambda index: (bool(_COUNTER_HEADINGS.fullmatch(header[index].lower())), -index)
    )
    for index in others:
        labels = [_label(line[index]) for line in body]
        if 2 * sum(label in down for label in labels) > len(labels):
            break
    else:
        if len(body) > len(down):
            return None
        labels = list(down[: len(body)])  # Last rows that hold no number were dropped above.
    return [
        (label, heading, line[index])
        for label, line in zip(labels, body, strict=True)
        for index, heading in values.items()
        if label is not None and heading is not None
    ]


def _without_header(
    body: list[Line], rows: Sequence[float], columns: Sequence[float]
) -> Layout | None:
    """Bare numbers are in the stated order, unless their shape shows that they are transposed."""
    if not body:
        return None
    top = [label for label in map(_label, body[0]) if label is not None]
    if top in (list(range(len(columns))), list(range(len(rows)))):
        body = body[1:]  # The numbers that pandas gives to columns with no names.
    if len({len(line) for line in body}) != 1:
        return None
    # A sheet may have empty columns around the table. Those of a table that fits are its own.
    filled = [index for index, cells in enumerate(zip(*body, strict=True)) if any(cells)]
    end = max(filled[-1] + 1, filled[0] + len(columns))
    body = [line[filled[0] : end] for line in body]
    if _label(body[0][0]) is None:
        return None
    first = [_label(line[0]) for line in body]
    is_transposed = _is_transposed(first, len(body[0]), rows, columns)
    down, across = (columns, rows) if is_transposed else (rows, columns)
    if (spare := len(body[0]) - len(across)) not in (0, 1):
        return None
    cells = _under_header([""] * spare + [str(label) for label in across], body, down, across)
    if cells is None:
        return None
    is_bare_square = len(rows) == len(columns) and not (spare and set(first) == set(down))
    return Layout(_transposed(cells) if is_transposed else cells, False, is_bare_square)


def _is_transposed(
    first: list[float | None], width: int, rows: Sequence[float], columns: Sequence[float]
) -> bool:
    """`first` holds the number that each line starts with."""
    if len(first) != len(columns):
        return False
    is_counter = first == list(range(len(first)))
    if width == len(columns) + 1 and set(first) <= set(rows):
        return False
    if width == len(rows) + 1:
        return set(first) == set(columns) or (is_counter and len(rows) != len(columns))
    return width == len(rows) != len(columns) and not (width == len(columns) + 1 and is_counter)


def _without_trailing_blanks(line: Line) -> Line:
    return line[: max((index + 1 for index, cell in enumerate(line) if cell), default=0)]
