"""What the pages ask of a grading process: whatever runs an assignment's code, or reads a
student's file. As in `jobs`, each imports what it needs when it runs."""

import abc
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, TypeVar

from gengrader.assignment import Assignment
from gengrader.instance import StoredInstance, restore
from gengrader.questions import Figure

if TYPE_CHECKING:
    from gengrader.documents.opener import Opener
    from gengrader.sandbox.runner import Sandbox
    from genserver.workers.file_views import ReadableFile, ReadableParagraph

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class WriteStatement:
    assignment: str
    instance: StoredInstance
    language: str

    def run(self, assignment: Assignment, sandbox: "Sandbox") -> str:
        from gengrader.handout.statement import as_html, statement

        return as_html(
            statement(assignment, restore(self.instance), self.language, is_handout=False)
        )


@dataclass(frozen=True)
class WriteStarter:
    assignment: str
    language: str

    def run(self, assignment: Assignment, sandbox: "Sandbox") -> str:
        from gengrader.handout.starter import starter

        return starter(assignment, self.language)


@dataclass(frozen=True)
class WriteKey:
    assignment: str
    instance: StoredInstance

    def run(self, assignment: Assignment, sandbox: "Sandbox") -> dict[str, str]:
        from gengrader.answers.key import Key

        values, shown = Key(assignment, restore(self.instance)).values, {}
        for id, value in values.items():
            if isinstance(value, float):
                shown[id] = f"{value:.0f}" if value.is_integer() else f"{value:.4g}"
            elif isinstance(value, tuple):
                shown[id] = ", ".join(value)
        return shown


@dataclass(frozen=True)
class DrawPicture:
    assignment: str
    instance: StoredInstance
    name: str

    def run(self, assignment: Assignment, sandbox: "Sandbox") -> bytes:
        from gengrader.pictures import drawn

        return drawn(assignment.pictures[self.name], restore(self.instance))


@dataclass(frozen=True)
class DrawReference:
    assignment: str
    instance: StoredInstance
    question: str

    def run(self, assignment: Assignment, sandbox: "Sandbox") -> bytes:
        from gengrader.pictures import drawn

        figure = next(each for each in assignment.marked if each.id == self.question)
        assert isinstance(figure, Figure) and figure.reference
        return drawn(figure.reference, restore(self.instance))


@dataclass(frozen=True)
class Opening(abc.ABC, Generic[Outcome]):
    """A job that opens a file which grading has accepted."""

    assignment: str
    slice_seconds: float | None = field(default=None, kw_only=True)

    def run(self, assignment: Assignment, sandbox: "Sandbox") -> Outcome | None:
        """None if the file needs more than its slice."""
        from gengrader.documents.opener import Opener
        from gengrader.documents.protocol import SECONDS
        from gengrader.sandbox.replies import OutOfSlice

        try:
            # What only just kept to its time at grading must not fail now.
            return self.read(Opener(sandbox, self.slice_seconds, 2 * SECONDS))
        except OutOfSlice:
            return None

    @abc.abstractmethod
    def read(self, opener: "Opener") -> Outcome: ...


@dataclass(frozen=True)
class ShowPixels(Opening[bytes]):
    picture: bytes

    def read(self, opener: "Opener") -> bytes:
        """A PNG of our own making, so that no browser reads a student's bytes. Empty if none."""
        from gengrader.documents.protocol import Refused

        try:
            pixels = opener.open("figure", self.picture).pixels
        except Refused:
            return b""
        return pixels.as_png() if pixels else b""


@dataclass(frozen=True)
class ReadParagraph(Opening["ReadableParagraph"]):
    content: bytes

    def read(self, opener: "Opener") -> "ReadableParagraph":
        from genserver.workers.file_views import readable_paragraph

        return readable_paragraph(opener, self.content)


@dataclass(frozen=True)
class ReadFiles(Opening["list[ReadableFile]"]):
    files: dict[str, bytes]
    earlier: dict[str, bytes] | None
    paragraphs: list[str]  # The paths that grading has accepted as such.

    def read(self, opener: "Opener") -> "list[ReadableFile]":
        from genserver.workers.file_views import readable_files, readable_paragraph

        documents = {path: readable_paragraph(opener, self.files[path]) for path in self.paragraphs}
        return readable_files(self.files, self.earlier, documents)
