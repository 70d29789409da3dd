"""The kinds of question that an assignment can ask."""

import copy
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from gengrader.text import Text

Option = TypeVar("Option")
Case = tuple[Any, ...]


def copied(argument: Any) -> Any:
    """A function may change its arguments in place, and cases may share them."""
    if isinstance(argument, np.ndarray) and not argument.dtype.hasobject:
        return argument.copy("K")
    return argument if isinstance(argument, (int, float)) else copy.deepcopy(argument)


@dataclass(frozen=True)
class Function:
    """A function to write, compared with `reference` on the arguments that `cases` yields.

    `cases(rng)` yields about 20 tuples, small ones first. `examples` are fixed arguments whose
    results go into the handout. `seconds` is the CPU time for all cases together.

    Where no single result is right, `within(*arguments)` gives the distance allowed from the
    reference's, or `accepts(result, *arguments)` judges a result of the right shape. Once every
    case has passed, `objection(results, cases)` may still refuse them together, by saying why.

    `without` names the packages, or parts of them, that the student must do without. `follows`
    works the result out from other functions, where the reference does not call them, so that an
    error in those is carried forward. It takes them first, by name, and then the arguments.
    """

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
    outcome: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "without", tuple(_listed(self.without)))
        if callable(self.follows):
            object.__setattr__(self, "follows", [self.follows])

    @property
    def id(self) -> str:
        return self.reference.__name__

    @property
    def signature(self) -> str:
        """As the student writes it: `name(a, b=1)`."""
        parameters = inspect.signature(self.reference).parameters.values()
        bare = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
        return f"{self.id}{inspect.Signature(bare)}"


@dataclass(frozen=True)
class Answer:
    """A line of `answers.yaml`, or a table; its key is what `solve` returns under `id`.

    `exposes` names the mistakes that every issued instance tells apart from the key. `after`
    names the answers that must be right before this one is looked at. `explain` is the working,
    shown after a practice submission: a template of the instance and all that `solve` returned.

    Practice keeps quiet about a key that does not vary. `fixed` says so of one that only seems to,
    such as the letter of a claim among shuffled claims.
    """

    id: str
    points: float
    prompt: Text | str
    _: KW_ONLY
    exposes: Sequence[str] = ()
    after: Sequence[str] = ()
    explain: Text | str = ""
    fixed: bool = False
    outcome: int | None = None

    def __post_init__(self) -> None:
        for name in ("exposes", "after"):
            object.__setattr__(self, name, _listed(getattr(self, name)))


def _listed(words: Sequence[str]) -> Sequence[str]:
    """One string would pass for a list of its letters."""
    return [words] if isinstance(words, str) else words


@dataclass(frozen=True, kw_only=True)
class Number(Answer):
    """A real number, right within 0.6%.

    `follows(instance, earlier, ...)` works it out from the answers that its parameters name,
    so that an error in those is carried forward.
    """

    follows: Callable[..., float] | None = None

    @property
    def sources(self) -> list[str]:
        return list(inspect.signature(self.follows).parameters)[1:] if self.follows else []


@dataclass(frozen=True)
class Count(Answer):
    """A whole number, right only when exact."""


@dataclass(frozen=True, kw_only=True)
class Choice(Answer):
    """One of `options`, or with `size` a list of that many, right only as a whole.

    As a mapping, `options` gives each option's other spellings.
    """

    options: Sequence[str] | Mapping[str, Sequence[str]]
    size: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.options, Mapping):
            spellings = {option: _listed(others) for option, others in self.options.items()}
            object.__setattr__(self, "options", spellings)


@dataclass(frozen=True, kw_only=True)
class Table(Answer):
    """`outputs/<id>.csv` or a workbook, with numbers as the labels of its rows and columns.

    Its key is an array in which NaN marks a cell that is not graded. It is right when every
    other cell is within 0.6%.
    """

    row_name: str
    rows: Sequence[float]
    columns: Sequence[float]

    endings: ClassVar[tuple[str, ...]] = (".csv", ".tsv", ".xlsx", ".xls", ".ods")

    @property
    def names(self) -> list[str]:
        return [f"outputs/{self.id}{ending}" for ending in self.endings]

    @property
    def file(self) -> str:
        return self.names[0]


@dataclass(frozen=True)
class Marked:
    """A file that staff mark. Until they do, its points are pending."""

    id: str
    points: float
    prompt: Text | str
    _: KW_ONLY
    outcome: int | None = None

    endings: ClassVar[tuple[str, ...]]

    @property
    def names(self) -> list[str]:
        return [f"outputs/{self.id}{ending}" for ending in self.endings]

    @property
    def file(self) -> str:
        return self.names[0]


@dataclass(frozen=True, kw_only=True)
class Figure(Marked):
    """`outputs/<id>.png`, or another picture, an SVG or a PDF.

    `reference(figure, instance)` fills a matplotlib Figure, which markers see beside it.
    """

    reference: Callable[[Any, Any], object] | None = None

    endings = (
        *(".png", ".jpg", ".jpeg", ".pdf", ".svg", ".webp", ".heic", ".heif"),
        *(".avif", ".gif", ".bmp", ".tif", ".tiff"),
    )


class Paragraph(Marked):
    """`outputs/<id>.md`, or plain text, or a document of Word or Hangul, or a PDF."""

    # The last four are taken only to say what to save them as.
    endings = (".md", ".txt", ".docx", ".hwpx", ".pdf", ".hwp", ".doc", ".rtf", ".pages")


Question = Function | Answer | Marked


@dataclass(frozen=True)
class Pick(Generic[Option]):
    """The winner of a comparison, and its relative lead. A near tie is never issued."""

    best: Option
    lead: float
    also_right: tuple[Option, ...] = ()


def any_of(best: Option, *others: Option) -> Pick[Option]:
    """A key with several right answers. An explanation shows the first."""
    return Pick(best, 1.0, others)


def least(scores: Mapping[Option, float]) -> Pick[Option]:
    """The option with the lowest score, as the key of a Choice or Count."""
    best, *others = sorted(scores, key=scores.__getitem__)
    if not others:
        return Pick(best, 1.0)
    first, second = scores[best], scores[others[0]]
    return Pick(best, float((second - first) / (max(abs(first), abs(second)) or 1)))


def largest(scores: Mapping[Option, float]) -> Pick[Option]:
    """The option with the highest score, as the key of a Choice or Count."""
    return least({option: -score for option, score in scores.items()})
