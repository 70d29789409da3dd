"""The base of the kinds that staff mark."""

import abc
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar, Self

from gengrader.core.text import Text, as_text
from gengrader.kinds.base.borrowing import Borrowing
from gengrader.kinds.base.question import FILES_SECTION, Question
from gengrader.sandbox.documents.opener import Contents, Opener

_MAX_ITEMS, _MAX_ITEM_LENGTH = 50, 200  # As in a rubric that staff write.

_ROW = Text("{prompt} Marked by staff.", "{prompt} 담당자가 채점합니다.")
_NOTES = [
    Text(
        "A figure may be PNG, JPEG, PDF, SVG, WebP or HEIC. A paragraph may be `.md`, `.txt`, "
        "`.docx`, `.hwpx` or PDF; if it has pictures, use PDF.",
        "그림은 PNG, JPEG, PDF, SVG, WebP, HEIC로, 서술형 답안은 `.md`, `.txt`, `.docx`, `.hwpx`, "
        "PDF로 낼 수 있습니다. 답안에 그림이 들어 있으면 PDF로 내세요.",
    ),
    Text(
        "What staff mark shows as awaiting them until they have. A file may be up to 5 MB.",
        "담당자가 채점하는 항목은 그때까지 채점 대기로 표시됩니다. 파일 하나는 5 MB까지 낼 수 있습니다.",
    ),
]


@dataclass(frozen=True)
class Marked(Question):
    """A file that staff mark. Until they do, its points are pending.

    `rubric` has the points of each item, by its text. Staff start from it, and may change it.
    """

    id: str
    points: float
    prompt: Text | str
    _: KW_ONLY
    outcome: int | None = None
    rubric: Mapping[Text | str, float] = field(default_factory=dict, hash=False)
    _borrowing: Borrowing | None = field(default=None, repr=False, compare=False)

    section = FILES_SECTION
    # What the student is told when markers will see only a part of their `{file}`.
    partly_shown: ClassVar[Text]
    # Its file is the student's script or notebook.
    reads_code: ClassVar[bool] = False

    def validation_errors(
        self, questions: Sequence[Question], mistakes: Collection[str]
    ) -> Iterator[str]:
        yield from super().validation_errors(questions, mistakes)
        if not isinstance(self.rubric, Mapping) or len(self.rubric) > _MAX_ITEMS:
            yield (
                f"{self.id}: rubric must be a dict of at most {_MAX_ITEMS} items, "
                'such as {"Clear names": 2}'
            )
            return
        for text, points in self.rubric.items():
            words = as_text(text) if isinstance(text, Text | str) else Text()
            if not words.en.strip() or max(len(words.en), len(words.ko)) > _MAX_ITEM_LENGTH:
                yield f"{self.id}: a rubric item needs a text of 1 to {_MAX_ITEM_LENGTH} characters"
            elif not (isinstance(points, int | float) and abs(points) <= self.points):
                yield (
                    f"{self.id}: the rubric item {words.en!r} needs points between "
                    f"-{self.points:g} and {self.points:g}"
                )

    def adjusted(self, points: float, left_out: Collection[str], voided: Collection[str]) -> Self:
        if points == self.points:
            return self
        # Rounded up, so that the items which made full points still do.
        rubric = {
            text: math.ceil(round(1000 * each * points / self.points, 6)) / 1000
            for text, each in self.rubric.items()
        }
        return replace(self, points=points, rubric=rubric)

    def handout_row(self) -> tuple[str, Text]:
        return self.file, _ROW.format(prompt=self.prompt)

    def handout_notes(self, questions: Sequence[Question], packages: Sequence[str]) -> list[Text]:
        return _NOTES

    def open(self, opener: Opener, file: str, data: bytes) -> Contents | None:
        """None if it holds no answer yet. Raises `Unreadable` if markers could not open it."""
        return None

    @property
    def draw_reference(self) -> Callable[[Any, Any], object] | None:
        """Fills a matplotlib Figure for an instance, which markers see beside the student's file."""
        return None

    @abc.abstractmethod
    def sample(self) -> bytes:
        """A file that is accepted, for `verify` to hand in."""


def marked_among(questions: Sequence[Question]) -> list[Marked]:
    return [question for question in questions if isinstance(question, Marked)]
