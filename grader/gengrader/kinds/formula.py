"""An expression in some variables, right in any equivalent form."""

import math
import numbers
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gengrader.core.errors import AssignmentError
from gengrader.core.instance import Instance
from gengrader.core.mistakes import Mistake
from gengrader.core.text import Text
from gengrader.core.traits import Traits, label
from gengrader.kinds.base.equivalence import Range, Ranges, is_defined, is_equivalent
from gengrader.kinds.base.question import FormField, Question
from gengrader.kinds.base.relations import Surroundings
from gengrader.kinds.base.typed import TypedAnswer
from gengrader.parsing.expressions import Expression, as_line, as_mathml, numbers_in
from gengrader.parsing.formula_tokens import is_reserved
from gengrader.parsing.formulas import MAX_LENGTH, read_formula
from gengrader.parsing.reading import Reading, Unreadable

_DECIMAL = re.compile(r"\d*\.\d+")

_HINT = Text("(a formula in {names})", "({names}에 대한 식)")
_HOW = Text(
    "A formula is right in any equivalent form. Write it as in `sqrt(ln(2/x)/(2n))` or `e^(-2x^2)`,\n"
    "  or paste LaTeX or Python. `log` is the natural logarithm, and `log2` has base 2. Put brackets\n"
    "  around a divisor: `1/(2n)`, not `1/2n`. A rounded constant needs three significant digits.",
    "수식은 값이 같으면 어떤 꼴로 써도 정답입니다. `sqrt(ln(2/x)/(2n))`, `e^(-2x^2)`처럼 쓰거나\n"
    "  LaTeX이나 파이썬 식을 붙여 넣으세요. `log`는 자연로그이고, 밑이 2인 로그는 `log2`입니다.\n"
    "  분모는 `1/2n`이 아니라 `1/(2n)`처럼 괄호로 묶으세요.\n"
    "  상수를 반올림할 때는 유효숫자를 세 자리 이상 쓰세요.",
)
_WRONG = Text(
    "That formula is not equivalent to the answer. Check that it was read as you meant.",
    "정답과 같은 식이 아닙니다. 의도한 대로 읽혔는지도 확인하세요.",
)
_ROUNDED = Text(
    "Write constants exactly, or to at least three significant digits.",
    "상수는 정확한 꼴로 쓰거나 유효숫자를 세 자리 이상 쓰세요.",
)


@dataclass(frozen=True, kw_only=True)
class Formula(TypedAnswer[Expression]):
    """Its key is an expression as text. An answer must have the key's values on the ranges.

    `variables` gives each name a range: `(low, high)` for a real number, or a `range` of whole ones.
    """

    variables: Mapping[str, Range]

    max_length = MAX_LENGTH

    def validation_errors(
        self, questions: Sequence[Question], mistakes: Collection[str]
    ) -> Iterator[str]:
        yield from super().validation_errors(questions, mistakes)
        if not isinstance(self.variables, Mapping) or not self.variables:
            yield f'{self.id} needs variables with their ranges, as in {{"n": (10, 1000)}}'
            return
        for name, span in self.variables.items():
            if not (isinstance(name, str) and name.isidentifier() and name[0].isalpha()):
                yield f"{self.id} has the variable {name!r}, which is not a name like `n` or `x_1`"
            elif is_reserved(name):
                yield f"{self.id} has the variable {name}, which is the name of a function"
            # `[0, 1]` reads as two values. Taken for all between, it would refuse right answers.
            if isinstance(span, list) or not _is_range(span):
                yield (
                    f"{self.id} needs (low, high), or a range of whole numbers, for {name}: "
                    "(0, 1) is all between 0 and 1, and range(2) is 0 or 1"
                )

    @property
    def _ranges(self) -> Ranges:
        return tuple(
            (name, span if isinstance(span, range) else (_plain(span[0]), _plain(span[1])))
            for name, span in self.variables.items()
        )

    @property
    def hint(self) -> Text:
        return _HINT.format(names=", ".join(f"`{name}`" for name in self.variables))

    @property
    def form_field(self) -> FormField:
        return FormField("line", self.hint, typeset=_Typesetter(tuple(self.variables)))

    def handout_notes(self, questions: Sequence[Question], packages: Sequence[str]) -> list[Text]:
        return [_HOW]

    def to_value(self, solved: Any) -> Expression:
        if isinstance(solved, Expression):
            return solved
        try:
            return self.parse(str(solved)).value
        except Unreadable as fault:
            # Not a ValueError, which in a mistake would pass for the mistake's own crash.
            raise AssignmentError(f"{self.id} has the formula `{solved}`. {fault}") from None

    def is_coarse(self, value: Expression) -> bool:
        return not value.parts

    def snapshot(self, value: Expression) -> Any:
        """The last digits of a float that was written into it may differ between machines."""
        line = as_line(value)
        return [(_DECIMAL.sub("#", line),), *map(float, _DECIMAL.findall(line))]

    def parse(self, text: str) -> Reading[Expression]:
        return Reading(read_formula(text, tuple(self.variables)))

    def matches(self, value: Expression, target: Expression) -> bool:
        return is_equivalent(value, target, self._ranges)

    def why_wrong(
        self, reading: Reading[Expression], key: Expression, mistake: Mistake | None
    ) -> list[Text | None]:
        decimals = [text for text in numbers_in(reading.value) if "." in text]
        is_short = any(len(text.replace(".", "").lstrip("0")) == 2 for text in decimals)
        return [_WRONG, _ROUNDED if is_short and not mistake else None]

    def show(self, value: Expression) -> str:
        return as_line(value)

    def traits(self, value: Expression, key: Expression, around: Surroundings) -> Traits:
        return Traits(label("same", as_line(value), as_line(key)))

    def look_alike(self, one: Expression, other: Expression) -> bool:
        return self.matches(one, other)

    def unfairness(self, instance: Instance, key: Mapping[str, Any]) -> str | None:
        if is_defined(key[self.id], self._ranges):
            return None
        return f"{self.id} has no real value on its variables' ranges"

    def write(self, value: Any) -> tuple[str, bytes]:
        return super().write(as_line(value) if isinstance(value, Expression) else str(value))


@dataclass(frozen=True)
class _Typesetter:
    """It goes to the server's pages, and knows nothing of the key."""

    variables: tuple[str, ...]

    def __call__(self, text: str) -> str:
        return as_mathml(read_formula(text, self.variables))


def _is_range(span: object) -> bool:
    if isinstance(span, range):
        return len(span) > 1
    match span:
        case (numbers.Real() as low, numbers.Real() as high):
            return 0 < float(high) - float(low) < math.inf
    return False


def _plain(end: Any) -> float:
    return int(end) if isinstance(end, numbers.Integral) else float(end)
