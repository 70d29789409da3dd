"""A vector or a small matrix."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gengrader.core.instance import Instance
from gengrader.core.mistakes import Mistake
from gengrader.core.text import Text
from gengrader.core.tolerance import NOISE, Tolerance
from gengrader.core.traits import Traits
from gengrader.kinds.base.carried import Carried
from gengrader.kinds.base.question import FormField, Question
from gengrader.kinds.base.relations import Numbers, Surroundings, relate
from gengrader.kinds.base.tolerant import Tolerant
from gengrader.parsing.arrays import MAX_ENTRIES, MAX_LENGTH, Matrix, read_array
from gengrader.parsing.reading import Reading
from gengrader.parsing.writing import to_digits

# MATLAB shows four decimals of the largest entry's power of ten, and a smaller one as 0.0000.
_SHARE_OF_LARGEST = 1e-4

_HINT = Text("(a vector or matrix)", "(벡터 또는 행렬)")
_HINT_WITHIN = Text("(a vector or matrix, each entry {it})", "(벡터 또는 행렬, 각 원소는 {it})")
_HOW = Text(
    "Write a vector as `[1.23, -4.56]` and a matrix as `[[1, 2], [3, 4]]` or `1 2; 3 4`, or paste it\n"
    "  from NumPy or MATLAB. Every entry must be right.",
    "벡터는 `[1.23, -4.56]`, 행렬은 `[[1, 2], [3, 4]]`나 `1 2; 3 4`처럼 쓰세요. NumPy나 MATLAB의 출력을\n"
    "  붙여 넣어도 됩니다. 모든 원소가 맞아야 점수를 받습니다.",
)
_DEFAULT = Text(
    "Unless its question gives a tolerance, an entry is right within 0.6%, or within 0.01% of the\n"
    "  largest entry. Three significant digits always pass.",
    "문항에 허용 오차가 따로 없으면, 각 원소는 오차가 0.6% 이내이거나 가장 큰 원소의 0.01% 이내면\n"
    "  정답입니다. 유효숫자 세 자리면 충분합니다.",
)
_SHAPE = Text("Expected {expected}, and got {got}.", "필요한 크기: {expected} / 입력한 크기: {got}")
_SINGLE = Text("a single number", "숫자 하나")
_VECTOR = Text("a vector of {size} entries", "원소가 {size}개인 벡터")
_MATRIX = Text("a {rows} × {columns} matrix", "{rows} × {columns} 행렬")
_VALUES = Text(
    "The shape is right, but at least one entry is not.",
    "크기는 맞지만 틀린 원소가 하나 이상 있습니다.",
)


@dataclass(frozen=True, kw_only=True)
class Array(Carried[Matrix], Tolerant[Matrix]):
    """Right when every entry is. A vector may be a row or a column.

    Feedback never says which entry is wrong, or each could be guessed on its own.
    """

    max_length = MAX_LENGTH

    @property
    def hint(self) -> Text:
        return _HINT_WITHIN.format(it=self.tolerance_in_words) if self.has_own_tolerance else _HINT

    @property
    def form_field(self) -> FormField:
        return FormField("line", self.hint, typeset=_typeset)

    def handout_notes(self, questions: Sequence[Question], packages: Sequence[str]) -> list[Text]:
        default = [] if self.has_own_tolerance else [_DEFAULT]
        return [_HOW, *default, *super().handout_notes(questions, packages)]

    def to_value(self, solved: Any) -> Matrix:
        cells = np.squeeze(np.asarray(solved, dtype=float))
        if cells.ndim > 2 or not 0 < cells.size <= MAX_ENTRIES:
            raise ValueError(
                f"{self.id} needs a vector or matrix of 1 to {MAX_ENTRIES} entries, and has "
                f"shape {cells.shape}. Ask for a larger one as a Table"
            )
        return Matrix.of(cells)

    def is_coarse(self, value: Matrix) -> bool:
        entries = value.entries
        return len(entries) < 3 and all(it.is_integer() and abs(it) < 10 for it in entries)

    def snapshot(self, value: Matrix) -> Any:
        return np.array(value)

    def parse(self, text: str) -> Reading[Matrix]:
        return read_array(text)

    def _tolerance_for(self, target: Matrix) -> Tolerance:
        largest = max((abs(it) for it in target.entries if math.isfinite(it)), default=0)
        if not self.has_own_tolerance:
            return Tolerance(absolute=_SHARE_OF_LARGEST * largest)
        # An entry that should be 0 holds the rounding error of the larger ones.
        return Tolerance(self.tolerance.relative, max(self.tolerance.absolute, NOISE * largest))

    def matches(self, value: Matrix, target: Matrix) -> bool:
        is_zero = all(map(self.is_zero, target.entries))
        return _each(self.accepts if is_zero else self._tolerance_for(target).allows, value, target)

    def why_wrong(
        self, reading: Reading[Matrix], key: Matrix, mistake: Mistake | None
    ) -> list[Text | None]:
        if reading.value.shape != key.shape:
            return [_SHAPE.format(expected=_shape_of(key), got=_shape_of(reading.value))]
        return [_VALUES, None if mistake else self.digits_note(reading.significant_digits)]

    def show(self, value: Matrix) -> str:
        return _as_list(value, lambda entry: f"{entry + 0.0:.8g}")

    def show_in_explanation(self, value: Matrix) -> str:
        tolerance = self._tolerance_for(value)
        noise = NOISE * max(map(abs, value.entries))
        return _as_list(
            value, lambda it: "0" if abs(it) <= noise else to_digits(it, tolerance.digits(it) + 1)
        )

    def show_to_markers(self, value: Matrix) -> str:
        return self.show_in_explanation(value)

    def numbers(self, value: Matrix) -> Numbers:
        return np.array(value, dtype=float)

    def traits(self, value: Matrix, key: Matrix, around: Surroundings) -> Traits:
        return relate(self.numbers(value), self.numbers(key), around, slack=self.tolerance.relative)

    def is_changed(self, key: Matrix, mistaken: Matrix) -> bool:
        noise = NOISE * max(map(abs, key.entries))
        return not _each(Tolerance(1e-9, noise).allows, mistaken, key)

    def is_too_close(self, key: Matrix, mistaken: Matrix) -> bool:
        return _each(self._tolerance_for(key).confuses, key, mistaken)

    def look_alike(self, one: Matrix, other: Matrix) -> bool:
        return self.matches(one, other)

    def distance(self, value: Matrix, mistaken: Matrix) -> float:
        return math.dist(value.entries, mistaken.entries)

    def is_trivial(self, value: Matrix) -> bool:
        return not self.fixed and all(map(self.is_zero, value.entries))

    def unfairness(self, instance: Instance, key: Mapping[str, Any]) -> str | None:
        return None if np.isfinite(key[self.id]).all() else f"{self.id} is not finite"

    def write(self, value: Any) -> tuple[str, bytes]:
        if isinstance(value, str):
            return super().write(value)
        matrix = self.to_value(value)
        digits = self._tolerance_for(matrix).digits
        return super().write(_as_list(matrix, lambda entry: to_digits(entry, digits(entry))))

    def guesses(self, seen: Sequence[Matrix]) -> list[Matrix]:
        some = seen[:100]
        return [max(some, key=lambda guess: sum(self.matches(guess, key) for key in some))]


def _each(holds: Callable[[float, float], bool], one: Matrix, other: Matrix) -> bool:
    return one.shape == other.shape and all(map(holds, one.entries, other.entries))


def _shape_of(value: Matrix) -> Text:
    rows, columns = value.shape
    words = _MATRIX if rows > 1 else _VECTOR if columns > 1 else _SINGLE
    return words.format(rows=rows, columns=columns, size=columns)


def _as_list(value: Matrix, shown: Callable[[float], str]) -> str:
    rows = [f"[{', '.join(map(shown, row))}]" for row in value.rows]
    return rows[0] if len(rows) == 1 else f"[{', '.join(rows)}]"


def _typeset(text: str) -> str:
    rows = "".join(
        f"<mtr>{''.join(f'<mtd><mn>{entry + 0.0:.8g}</mn></mtd>' for entry in row)}</mtr>"
        for row in read_array(text).value.rows
    )
    return f"<math><mo>[</mo><mtable>{rows.replace('-', '−')}</mtable><mo>]</mo></math>"
