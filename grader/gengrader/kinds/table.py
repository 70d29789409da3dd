"""A table of numbers, handed in as a file."""

import csv
import io
import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gengrader.core.mistakes import Mistake
from gengrader.core.text import Text
from gengrader.core.traits import Traits
from gengrader.kinds.base.answer import AnswerSources
from gengrader.kinds.base.question import FILES_SECTION, FormField, Question, as_list
from gengrader.kinds.base.relations import Numbers, Surroundings, relate
from gengrader.kinds.base.tolerant import Tolerant
from gengrader.parsing.reading import Reading
from gengrader.parsing.table_layouts import Label, TableShape, shown, spelling
from gengrader.parsing.tables import Grid, read_table
from gengrader.parsing.writing import rounded, to_digits

_ROW = Text(
    "{prompt} A header `{header}`, then one row for each {name}: {rows}.{tolerance}",
    "{prompt} 머리글 `{header}` 아래에 {name}마다 한 행씩 씁니다: {rows}.{tolerance}",
)
_EACH_CELL = Text(" Each cell must be {it}.", " 각 칸의 채점 기준: {it}.")
_NOTE = Text(
    "A table earns its points when every graded cell is right within 0.6%{unless}. "
    "It may also be a workbook (`.xlsx`).",
    "표는 채점 대상인 칸이 모두 오차 0.6%{unless} 이내여야 점수를 받습니다. "
    "엑셀 파일(`.xlsx`)로 내도 됩니다.",
)
_UNLESS = Text(", or the tolerance that its question gives", "(문항에 허용 오차가 있으면 그 값)")
_OFF = Text(
    "Cells are off in the rows for {name} {rows}, and in the columns {columns}.",
    "틀린 칸이 있는 행({name}): {rows} / 열: {columns}",
)


@dataclass(frozen=True, kw_only=True)
class Table(Tolerant[Grid]):
    """`outputs/<id>.csv` or a workbook, with numbers or names as its rows' and columns' labels.

    Its key is an array, a data frame or a dict of columns, in which NaN marks a cell that is not
    graded. It is right when every other cell is.
    """

    row_name: str
    rows: Sequence[Label]
    columns: Sequence[Label]

    section = FILES_SECTION
    needs_program = True
    endings = (".csv", ".tsv", ".xlsx", ".xls", ".ods")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("rows", "columns"):  # They may be a range, an array or a frame's index.
            given = as_list(getattr(self, name))
            labels = [it.item() if isinstance(it, np.generic) else it for it in given]
            object.__setattr__(self, name, labels)

    def validation_errors(
        self, questions: Sequence[Question], mistakes: Collection[str]
    ) -> Iterator[str]:
        yield from super().validation_errors(questions, mistakes)
        for name, labels in (("rows", self.rows), ("columns", self.columns)):
            if not labels or not all(isinstance(it, str | int | float) for it in labels):
                yield f"{self.id} needs numbers or names as its {name}"
            elif len({spelling(it) if isinstance(it, str) else it for it in labels}) < len(labels):
                yield f"{self.id} has {name} that differ only in case or spacing, or not at all"

    @property
    def form_field(self) -> FormField:
        hint = self._description("")
        return FormField(
            "file", Text(hint.en.strip(), hint.ko.strip()), accept=(*self.endings, ".txt")
        )

    def handout_row(self) -> tuple[str, Text]:
        return self.file, self._description(self.prompt)

    def _description(self, prompt: Text | str) -> Text:
        return _ROW.format(
            prompt=prompt,
            name=self.row_name,
            header=_as_csv([[self.row_name, *self.columns]]).strip(),
            rows=", ".join(f"`{row}`" for row in self.rows),
            tolerance=_EACH_CELL.format(it=self.tolerance_in_words)
            if self.has_own_tolerance
            else "",
        )

    def handout_notes(self, questions: Sequence[Question], packages: Sequence[str]) -> list[Text]:
        has_others = any(isinstance(it, Table) and it.has_own_tolerance for it in questions)
        return [_NOTE.format(unless=_UNLESS if has_others else "")]

    def to_value(self, solved: Any) -> Grid:
        if hasattr(solved, "columns"):  # A data frame, which is read by its labels if it has ours.
            solved = solved.set_index(self.row_name) if self.row_name in solved else solved
            solved = solved.loc[self.rows] if set(solved.index) == set(self.rows) else solved
            solved = solved[self.columns] if set(solved.columns) >= set(self.columns) else solved
        elif isinstance(solved, Mapping) and set(solved) >= set(self.columns):
            solved = np.transpose([solved[column] for column in self.columns])
        cells, shape = np.asarray(solved, dtype=float), (len(self.rows), len(self.columns))
        if cells.size != math.prod(shape) or (cells.ndim == 2 and cells.shape != shape):
            raise ValueError(f"{self.id} needs a key of shape {shape}, and has {cells.shape}")
        rows = cells.reshape(shape).tolist()
        return Grid(
            tuple(tuple(None if math.isnan(cell) else cell for cell in row) for row in rows)
        )

    def snapshot(self, value: Grid) -> Any:
        return np.array(value.cells, dtype=float)

    def read(self, submission: AnswerSources, key: Grid) -> Reading[Grid] | None:
        if (file := self.file_among(submission.files)) is None:
            return None
        shape = TableShape(self.id, self.row_name, self.rows, self.columns)
        ids = [question.id for question in submission.questions if isinstance(question, Table)]
        return read_table(file, submission.files[file], shape, key, submission.opener, ids)

    def matches(self, value: Grid, target: Grid) -> bool:
        return not value.off_from(target, self.accepts)

    def is_too_close(self, key: Grid, mistaken: Grid) -> bool:
        return self.has_own_tolerance and not mistaken.off_from(key, self.tolerance.confuses)

    def why_wrong(
        self, reading: Reading[Grid], key: Grid, mistake: Mistake | None
    ) -> list[Text | None]:
        off = reading.value.off_from(key, self.accepts)
        where = _OFF.format(
            name=self.row_name,
            rows=_labels_at(self.rows, {row for row, _ in off}),
            columns=_labels_at(self.columns, {column for _, column in off}),
        )
        return [*super().why_wrong(reading, key, mistake), where, reading.doubt]

    def show(self, value: Grid) -> str:
        filled = [row for row in value.cells if any(cell is not None for cell in row)]
        return f"{len(filled)} × {len(value.cells[0])}"

    def show_in_explanation(self, value: Grid) -> str:
        lines = [
            ["-" if cell is None else str(self._rounded(cell)) for cell in line]
            for line in self._with_labels(value.cells)
        ]
        width = max(10, *(len(cell) + 1 for line in lines for cell in line))
        return "".join("\n" + "".join(cell.rjust(width) for cell in line) for line in lines)

    def show_as_example(self, value: Grid) -> str:
        return self.show_in_explanation(value).lstrip("\n")

    def numbers(self, value: Grid) -> Numbers:
        return np.array(value, dtype=float)

    def traits(self, value: Grid, key: Grid, around: Surroundings) -> Traits:
        return relate(self.numbers(value), self.numbers(key), around, slack=self.tolerance.relative)

    def _rounded(self, cell: Any) -> Any:
        digits = self.tolerance.digits(cell) if isinstance(cell, float) else 3
        return to_digits(cell, digits) if digits > 3 else rounded(cell)

    def write(self, value: Any) -> tuple[str, bytes]:
        grid = value if isinstance(value, Grid) else self.to_value(value)
        cells = [
            [it if it is None else to_digits(it, self.tolerance.digits(it)) for it in row]
            for row in grid.cells
        ]
        return self.file, _as_csv(self._with_labels(cells)).encode()

    def _with_labels(self, cells: Sequence[Sequence[Any]]) -> list[list[Any]]:
        body = [[label, *row] for label, row in zip(self.rows, cells, strict=True)]
        return [[self.row_name, *self.columns], *body]


def _as_csv(lines: Sequence[Sequence[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()


def _labels_at(labels: Sequence[Label], positions: set[int]) -> str:
    return ", ".join(shown(labels[position]) for position in sorted(positions))
