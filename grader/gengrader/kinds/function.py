"""A function that the student writes.

An assignment's functions are run together, by the package `functions`. It asks each one for its
cases, and whether a result is right.
"""

import functools
import inspect
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from inspect import Parameter
from typing import Any, Self

import numpy as np

from gengrader.core.errors import AssignmentError
from gengrader.core.instance import Instance
from gengrader.core.text import Text, as_text, join
from gengrader.functions.compare import Mismatch, compare
from gengrader.functions.graded import GradedFunction
from gengrader.functions.mismatches import EXPECTED, INSIDE, place_of, show_value
from gengrader.functions.native import as_arrays
from gengrader.functions.results import as_numbers, simplified
from gengrader.kinds.base.borrowing import Borrowing
from gengrader.kinds.base.question import Question, Section, as_list
from gengrader.sandbox.cases import Case
from gengrader.sandbox.packages import versions
from gengrader.sandbox.protocol import MEMORY_MB
from gengrader.sandbox.values import Value

_HOW_GRADED = Text(
    "Each function is called on about 20 fresh inputs, and earns its points when all are right. "
    "Unless\n  the statement gives another rule, a whole number must be exact, and any other result "
    "(or element of a tuple) may be off by 0.00001\n  times the largest magnitude in the right one, "
    "so do not round it.",
    "함수마다 새로 뽑은 입력 20개 정도로 채점하며, 모두 맞아야 점수를 받습니다. 문제에 다른 규칙이 "
    "없으면\n  정수는 정확히 같아야 하고, 그 밖의 결과(튜플이면 각 원소)는 정답에서 절댓값이 가장 큰 "
    "값의 0.00001배까지만 오차를\n  허용하므로 반올림하지 마세요.",
)
_LIMITS = Text(
    "The limits for each function are {seconds} seconds of CPU time{longer} and {memory} MB.",
    "함수 하나당 CPU 시간은 {seconds}초{longer}, 메모리는 {memory} MB까지 쓸 수 있습니다.",
)
_LONGER = Text(" ({seconds} for `{id}`)", "(`{id}`: {seconds}초)")
_PACKAGES = Text(
    "The server has {versions}. You may use these, the standard library and your own `.py` files in "
    "this\n  folder. Experiments, prints and plots outside the functions can stay: they are not graded.",
    "서버 환경은 {versions}입니다. 이 패키지들과 표준 라이브러리, 이 폴더에 있는 본인의 `.py` 파일을 "
    "쓸 수\n  있습니다. 함수 밖의 실험, 출력, 그래프 코드는 채점하지 않으니 그대로 두어도 됩니다.",
)
_WITHOUT = Text(
    "Write `{id}` yourself, without `{names}`.",
    "`{id}` 코드는 `{names}` 없이 직접 작성하세요.",
)
_EARNS_HALF = Text(
    "A function that is wrong only because it calls another wrong function of yours earns half.",
    "본인이 작성한 다른 함수가 틀린 탓에만 결과가 틀린 함수는 점수의 절반을 받습니다.",
)
_NOTEBOOK = Text(
    "To work in a notebook, save it in this folder under any name. You can also upload a zip of "
    "the folder on the answer page.",
    "노트북으로 작업하려면 어떤 이름으로든 이 폴더에 저장하세요. 답안 작성 화면에서 폴더를 ZIP 파일로 "
    "올려도 됩니다.",
)
_PART = Text("In element {number} of the tuple:", "튜플의 {number}번째 원소:")
_FOR_EXAMPLE = Text("one right result: {value}", "정답의 한 예: {value}")


@dataclass(frozen=True)
class Function(Question, GradedFunction):
    """A function to write, compared with `reference` on the arguments that `cases` yields.

    `cases(rng)` yields about 20 tuples, small ones first. `examples` are fixed arguments whose
    results go into the handout. `seconds` is the CPU time for all cases together.

    Where no single result is right, `within(*arguments)` gives the distance allowed from the
    reference's, or `accepts(result, *arguments)` judges a result of the right shape. Once every
    case has passed, `objection(results, cases)` may still refuse them together, by saying why.

    `without` names the packages, or parts of them, that the student must do without. `follows`
    works the result out from other functions, where the reference does not call them, so that an
    error in those is carried forward. It takes them first, by name, and then the arguments.

    `model` is what students are shown after closing, where the reference is no way to write it.
    """

    id: str = field(init=False)
    reference: Callable[..., Any]
    points: float
    prompt: Text | str
    _: KW_ONLY
    cases: Callable[[np.random.Generator], Iterable[Case]]
    examples: Sequence[Case] = ()
    seconds: float = 5
    within: Callable[..., float] | None = None
    accepts: Callable[..., bool] | None = None
    objection: Callable[[list[Any], list[Case]], Text | str | None] | None = None
    without: Sequence[str] = ()
    follows: Sequence[Callable[..., Any]] = ()
    model: Callable[..., Any] | None = None
    outcome: int | None = None
    _borrowing: Borrowing | None = field(default=None, repr=False, compare=False)

    noun = Text("function", "함수")
    section = Section(
        1,
        Text("Functions to write in `solution.py`", "`solution.py`에 작성할 함수"),
        Text("Function | Returns", "함수 | 반환값"),
    )

    def __post_init__(self) -> None:
        self._take_reference()
        name = self.written.__name__
        object.__setattr__(self, "id", self._borrowing.id_of(name) if self._borrowing else name)
        object.__setattr__(self, "without", tuple(as_list(self.without)))
        if callable(self.follows):
            object.__setattr__(self, "follows", [self.follows])

    def _take_reference(self) -> None:
        if inspect.isclass(self.reference) or not callable(self.reference):
            raise AssignmentError("Function takes your own function first; for a class, use Class")

    def validation_errors(
        self, questions: Sequence[Question], mistakes: Collection[str]
    ) -> Iterator[str]:
        yield from super().validation_errors(questions, mistakes)
        others = {other.id for question in questions for other in question.functions} - {self.id}
        for way in self.follows:
            if next(iter(inspect.signature(way).parameters), None) not in others:
                yield f"each `follows` of {self.id} must first take another graded function, by name"

    def adjusted(self, points: float, left_out: Collection[str], voided: Collection[str]) -> Self:
        ways = [
            way
            for way in self.follows
            if not inspect.signature(way).parameters.keys() & set(left_out)
        ]
        return replace(self, points=points, follows=ways)

    def borrowed(self, borrowing: Borrowing) -> Self:
        ways = [_taking_renamed(way, borrowing) for way in self.follows]
        prompt = borrowing.labelled(self.prompt)
        return replace(self, prompt=prompt, follows=ways, _borrowing=borrowing)

    def with_names(self, instance: Instance, asked: Collection[str]) -> Self:
        """It is called on its arguments, whatever the student's data is named."""
        return self

    @property
    def functions(self) -> Sequence[GradedFunction]:
        return (self,)

    @property
    def sandbox_seconds(self) -> float:
        return self.seconds

    @property
    def form_field(self) -> None:
        return None

    @property
    def signature(self) -> str:
        """As the student writes it: `name(a, b=1)`."""
        return f"{self.id}{bare_signature(self.reference)}"

    def stub(self, docstring: str) -> str:
        return f"def {self.signature}:\n{as_docstring(docstring)}\n    raise NotImplementedError"

    def handout_row(self) -> tuple[str, Text]:
        return self.signature, as_text(self.prompt)

    def handout_notes(self, questions: Sequence[Question], packages: Sequence[str]) -> list[Text]:
        functions = [function for question in questions for function in question.functions]
        least = min(function.seconds for function in functions)
        longer = [
            _LONGER.format(id=f.id, seconds=f.seconds) for f in functions if f.seconds > least
        ]
        return [
            _HOW_GRADED,
            _LIMITS.format(seconds=least, longer=join(longer, ""), memory=MEMORY_MB),
            _PACKAGES.format(versions=", ".join(versions(*packages))),
            *(
                _WITHOUT.format(id=f.id, names="`, `".join(f.without))
                for f in functions
                if f.without
            ),
            *([_EARNS_HALF] if len(functions) > 1 else []),
            _NOTEBOOK,
        ]

    def draw_cases(self, rng: np.random.Generator, pack: Callable[[Case], Case]) -> list[Case]:
        cases = []
        for case in self.cases(rng):
            if not isinstance(case, tuple | list):
                raise AssignmentError(f"each case of {self.id} must be a tuple, as in `(x,)`")
            cases.append(pack(case))
        if not cases:
            raise AssignmentError(f"{self.id} has no cases")
        return cases

    @property
    def has_one_result(self) -> bool:
        return not (self.within or self.accepts)

    def allowance(self, case: Case) -> float:
        return self.within(*case) if self.within else 0

    def mismatch(self, case: Case, expected: Any, got: Value) -> Mismatch | None:
        mismatch = compare(expected, got, None, self.allowance(case))
        if self.accepts is None or (mismatch and mismatch.kind != "value"):
            return mismatch
        numbers = None if as_numbers(expected) is None else as_numbers(got)
        with np.errstate(all="ignore"):
            is_accepted = self.accepts(
                as_arrays(expected, got) if numbers is None else numbers, *case
            )
        if np.size(is_accepted) != 1:
            raise AssignmentError("accepts must return one True or False, as np.all(...) does")
        return None if is_accepted else Mismatch("refused", expected, got)

    def objection_to(
        self, cases: list[Case], expected: list[Any], got: list[Value]
    ) -> Text | str | None:
        return (
            self.objection(list(map(as_arrays, expected, got)), cases) if self.objection else None
        )

    def show_expected(self, case: Case, expected: Any) -> Text:
        margin = f" ± {self.within(*case):.2g}" if self.within else ""
        return (_FOR_EXAMPLE if self.accepts else EXPECTED).format(
            value=show_value(simplified(expected)) + margin
        )

    def where(self, mismatch: Mismatch) -> Text | None:
        if isinstance(mismatch.part, int) and len(mismatch.path) == 1:
            return _PART.format(number=mismatch.part + 1)
        return INSIDE.format(place=place_of(mismatch)) if mismatch.path else None


def _taking_renamed(way: Callable[..., Any], borrowing: Borrowing) -> Callable[..., Any]:
    """Its other parameters lose their names, which a function of another source may have."""
    names = [it for it in inspect.signature(way).parameters if it in borrowing.functions]
    taken = [Parameter(borrowing.id_of(it), Parameter.POSITIONAL_ONLY) for it in names]
    renamed = functools.partial(way)
    vars(renamed)["__signature__"] = inspect.Signature(taken)
    return renamed


def bare_signature(function: Callable[..., Any]) -> str:
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def as_docstring(words: str) -> str:
    space = " " if words.endswith('"') else ""
    return f'    """{words}{space}"""'
