"""The base of the kinds that staff mark."""

import abc
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from gengrader.core.text import Text
from gengrader.kinds.base.question import FILES_SECTION, Question
from gengrader.sandbox.documents.opener import Contents, Opener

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
    """A file that staff mark. Until they do, its points are pending."""

    id: str
    points: float
    prompt: Text | str
    _: KW_ONLY
    outcome: int | None = None

    section = FILES_SECTION
    # What the student is told when markers will see only a part of their `{file}`.
    partly_shown: ClassVar[Text]

    def handout_row(self) -> tuple[str, Text]:
        return self.file, _ROW.format(prompt=self.prompt)

    def handout_notes(self, questions: Sequence[Question], packages: Sequence[str]) -> list[Text]:
        return _NOTES

    @abc.abstractmethod
    def open(self, opener: Opener, file: str, data: bytes) -> Contents | None:
        """None if it holds no answer yet. Raises `Unreadable` if markers could not open it."""

    @property
    def draw_reference(self) -> Callable[[Any, Any], object] | None:
        """Fills a matplotlib Figure for an instance, which markers see beside the student's file."""
        return None

    @abc.abstractmethod
    def sample(self) -> bytes:
        """A file that is accepted, for `verify` to hand in."""


def marked_among(questions: Sequence[Question]) -> list[Marked]:
    return [question for question in questions if isinstance(question, Marked)]
