"""What the grader and the server's pages may ask of any question."""

import abc
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self, cast

import numpy as np

from gengrader.core.files import Files
from gengrader.core.instance import Instance
from gengrader.core.text import Text
from gengrader.functions.graded import GradedFunction
from gengrader.kinds.base.borrowing import Borrowing
from gengrader.parsing.menus import Option
from gengrader.sandbox.documents.protocol import SECONDS

# An instance holds under this name what each question drew for itself, by the question's id.
ASKED = "_asked"

# How the pages show a file that was handed in.
Preview = Literal["image", "text"]


@dataclass(frozen=True)
class FormField:
    """A question's place in the answer form.

    A `line` goes into `answers.yaml`, and with `options` it is picked rather than typed. A
    `textarea` becomes the question's file, and a file may be chosen in its place. A `file` is only
    chosen.
    """

    control: Literal["line", "textarea", "file"]
    hint: Text | None = None  # What to type. It follows the prompt.
    accept: Sequence[str] = ()  # The endings and media types that the file chooser offers.
    options: Sequence[Option] = ()
    pick: Literal["one", "some", "order"] = "one"
    varies: bool = False  # Each instance has its own: ask the question that `as_asked` gives.
    typeset: Callable[[str], str] | None = None  # What is typed, as MathML. Raises `Unreadable`.


@dataclass(frozen=True)
class Section:
    """A part of the handout's README: a table with a row for each question, and notes below it."""

    position: int
    heading: Text
    columns: Text  # The headings over a question's name and description.


FILES_SECTION = Section(
    3,
    Text("Files to put in `outputs/`", "`outputs/`에 넣을 파일"),
    Text("File | Holds", "파일 | 내용"),
)


class Question(abc.ABC):
    """Each kind is a frozen dataclass, whose fields are the arguments that an author gives."""

    id: str
    points: float
    prompt: Text | str
    outcome: int | None
    _borrowing: Borrowing | None = None  # Set by `borrowed`.

    section: ClassVar[Section]
    # With endings, it is handed in as a file of its own. The handout names the first.
    endings: ClassVar[tuple[str, ...]] = ()
    preview: ClassVar[Preview | None] = None
    # Only a program can make its answer, so the student is offered a script.
    needs_program: ClassVar[bool] = False
    # It stands for a question from a bank, which says itself whether practice may check it.
    is_slot: ClassVar[bool] = False

    def validation_errors(
        self, questions: Sequence["Question"], mistakes: Collection[str]
    ) -> Iterator[str]:
        """What is wrong with its declaration, among an assignment's questions and mistakes."""
        if not (self.id.isidentifier() and self.points > 0):
            yield f"{self.id!r} needs an id like a Python name, and points above 0"

    @property
    def bank(self) -> Mapping[str, Text]:
        """For a slot: the prompt of each question that can fill it, by that question's name."""
        return {}

    @property
    def awaited(self) -> Sequence[str]:
        """The questions that must be right before it is looked at."""
        return ()

    def adjusted(self, points: float, left_out: Collection[str], voided: Collection[str]) -> Self:
        """With other points. It waits on none of those questions, and rests on none left out."""
        return cast(Self, replace(cast(Any, self), points=points))

    def borrowed(self, borrowing: Borrowing) -> Self:
        """As an exam asks it: under the exam's names, and on its own part of the exam's instance."""
        own = {"id": borrowing.id_of(self.id), "prompt": borrowing.labelled(self.prompt)}
        return cast(Self, replace(cast(Any, self), **own, _borrowing=borrowing))

    def with_names(self, instance: Instance, asked: Collection[str]) -> Self:
        """Its prompt says what an exam has renamed. `asked` are the ids that the student has."""
        if not (self._borrowing and self._borrowing.label):
            return self
        prompt = self._borrowing.noted(self.prompt, instance, asked)
        return cast(Self, replace(cast(Any, self), prompt=prompt))

    @property
    def own_id(self) -> str:
        """The one that its author gave it."""
        return self._borrowing.own_id(self.id) if self._borrowing else self.id

    def own_instance(self, instance: Instance) -> Instance:
        """The one that its author's code expects."""
        return self._borrowing.view(instance) if self._borrowing else instance

    def drawn_in(self, instance: Instance) -> Any:
        """What `draw` gave."""
        return vars(self.own_instance(instance)).get(ASKED, {}).get(self.own_id)

    def draw(self, rng: np.random.Generator) -> Any:
        """What `as_asked` needs to find in an instance, such as the order of its options."""
        return None

    def as_asked(self, instance: Instance) -> "Question":
        """As one student has it. Raises `AssignmentError` if it was edited too much since."""
        return self

    @property
    def functions(self) -> Sequence[GradedFunction]:
        """Those that the student writes for it, which are run in the sandbox."""
        return ()

    @property
    def file_names(self) -> list[str]:
        return [f"outputs/{self.id}{ending}" for ending in self.endings]

    @property
    def file(self) -> str:
        return self.file_names[0]

    def file_among(self, files: Files) -> str | None:
        """`matching` has put the student's file under one of the expected names."""
        return next((name for name in self.file_names if name in files), None)

    @property
    def sandbox_seconds(self) -> float:
        """The most CPU time that the sandbox may spend on the student's work for it."""
        return SECONDS if self.endings else 0

    @property
    @abc.abstractmethod
    def form_field(self) -> FormField | None:
        """None if it is answered in the student's code."""

    @abc.abstractmethod
    def handout_row(self) -> tuple[str, Text]:
        """Its name and description in its section."""

    def handout_options(self) -> list[Text]:
        """Lines to list below it. They give it a heading of its own in place of a table's row."""
        return []

    def handout_notes(self, questions: Sequence["Question"], packages: Sequence[str]) -> list[Text]:
        """The rules below its section. One that several questions give is shown once."""
        return []

    def starter_files(self, language: str) -> dict[str, str]:
        """Files of its own in the handout."""
        return {}


def as_list(words: Sequence[str]) -> Sequence[str]:
    """One string would pass for a list of its letters."""
    return [words] if isinstance(words, str) else words
