"""A table of numbers, handed in as a file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gengrader.core.mistakes import Mistake
from gengrader.core.text import Text
from gengrader.kinds.base.answer import Answer, AnswerSources
from gengrader.kinds.base.question import FILES_SECTION, FormField, Question
from gengrader.parsing.reading import Reading
from gengrader.parsing.table_layouts import TableShape
from gengrader.parsing.tables import Grid, read_table
from gengrader.parsing.writing import as_typed, rounded

_ROW = Text(
    "{prompt} A header `{name},{columns}`, then one row for each {name}.",
    "{prompt} 머리글 `{name},{columns}` 아래에 {name}마다 한 행씩 씁니다.",
)
_NOTE = Text(
    "A table earns its points when every graded cell is right within 0.6%. It may also be a "
    "workbook (`.xlsx`).",
    "표는 채점 대상인 칸이 모두 오차 0.6% 이내여야 점수를 받습니다. 엑셀 파일(`.xlsx`)로 내도 됩니다.",
)
_OFF = Text(
    "Cells are off in the rows for {name} {rows}, and in the columns {columns}.",
    "틀린 칸이 있는 행({name}): {rows} / 열: {columns}",
)


@dataclass(frozen=True, kw_only=True)
class Table(Answer[Grid]):
    """`outputs/<id>.csv` or a workbook, with numbers as the labels of its rows and columns.

    Its key is an array in which NaN marks a cell that is not graded. It is right when every
    other cell is within 0.6%.
    """

    row_name: str
    rows: Sequence[float]
    columns: Sequence[float]

    section = FILES_SECTION
    endings = (".csv", ".tsv", ".xlsx", ".xls", ".ods")

    @property
    def form_field(self) -> FormField:
        return FormField("file", accept=(*self.endings, ".txt"))

    def handout_row(self) -> tuple[str, Text]:
        columns = ",".join(map(str, self.columns))
        return self.file, _ROW.format(prompt=self.prompt, name=self.row_name, columns=columns)

    def handout_notes(self, questions: Sequence[Question], packages: Sequence[str]) -> list[Text]:
        return [_NOTE]

    def to_value(self, solved: Any) -> Grid:
        rows = np.asarray(solved, dtype=float).reshape(len(self.rows), len(self.columns)).tolist()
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
        return not value.off_from(target)

    def why_wrong(
        self, reading: Reading[Grid], key: Grid, mistake: Mistake | None
    ) -> list[Text | None]:
        off = reading.value.off_from(key)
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
            ["-" if cell is None else rounded(cell) for cell in line]
            for line in self._with_labels(value.cells)
        ]
        return "".join("\n" + "".join(f"{cell:>10}" for cell in line) for line in lines)

    def write(self, value: Any) -> tuple[str, bytes]:
        lines = self._with_labels(value.cells if isinstance(value, Grid) else value)
        return self.file, "".join(",".join(map(as_typed, line)) + "\n" for line in lines).encode()

    def _with_labels(self, cells: Sequence[Sequence[Any]]) -> list[list[Any]]:
        body = [[label, *row] for label, row in zip(self.rows, cells, strict=True)]
        return [[self.row_name, *self.columns], *body]


def _labels_at(labels: Sequence[float], positions: set[int]) -> str:
    return ", ".join(f"{labels[position]:g}" for position in sorted(positions))
