"""What the pages ask of a grading process: whatever runs an assignment's code, or reads a
student's file."""

import abc
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from gengrader.assignments.assignment import Assignment
from gengrader.assignments.key import Key
from gengrader.core.instance import StoredInstance, restore
from gengrader.core.pictures import render_png
from gengrader.core.text import LANGUAGES, Text, as_text
from gengrader.handout.starter import starter
from gengrader.kinds.base.question import FormField
from gengrader.sandbox.documents.opener import Opener
from gengrader.sandbox.documents.protocol import SECONDS, DocumentError
from gengrader.sandbox.replies import OutOfSlice
from gengrader.sandbox.runner import Sandbox
from genserver.workers.file_views import (
    ReadableFile,
    ReadableParagraph,
    numbered_lines,
    readable_files,
    readable_paragraph,
)
from genserver.workers.versions import Version

Opened = TypeVar("Opened")


@dataclass(frozen=True)
class StatementJob:
    version: Version
    instance: StoredInstance
    language: str

    def run(self, assignment: Assignment, sandbox: Sandbox) -> str:
        # Markdown and LaTeX are slow to import, and the web process needs neither.
        from gengrader.handout.markdown import as_html
        from gengrader.handout.statement import statement

        return as_html(
            statement(assignment, restore(self.instance), self.language, is_handout=False)
        )


@dataclass(frozen=True)
class AskedQuestion:
    prompt: Text
    field: FormField | None  # None if it is the one that is listed.
    html: dict[str, str]  # By Markdown: its prompt and its options, in each language.


@dataclass(frozen=True)
class QuestionsJob:
    """The answer form's questions, as one instance asks them."""

    version: Version
    instance: StoredInstance

    def run(self, assignment: Assignment, sandbox: Sandbox) -> dict[str, AskedQuestion]:
        from gengrader.handout.markdown import as_html, as_phrase

        asked = {}
        listed = {question.id: question for question in assignment.questions}
        for question in assignment.as_asked(restore(self.instance)).questions:
            if field := question.form_field:
                prompt, labels = as_text(question.prompt), [it.label for it in field.options]
                html = {it: as_phrase(it) for label in labels for it in map(label.pick, LANGUAGES)}
                html |= {it: as_html(it) for it in map(prompt.pick, LANGUAGES)}
                asked[question.id] = AskedQuestion(
                    prompt, None if question is listed[question.id] else field, html
                )
        return asked


@dataclass(frozen=True)
class StarterJob:
    version: Version
    language: str

    def run(self, assignment: Assignment, sandbox: Sandbox) -> str:

        return starter(assignment, self.language)


@dataclass(frozen=True)
class KeyJob:
    version: Version
    instance: StoredInstance

    def run(self, assignment: Assignment, sandbox: Sandbox) -> dict[str, str]:
        key = Key(assignment, restore(self.instance))
        return {
            answer.id: (f"[{answer.origin}] " if answer.origin else "")
            + answer.show_to_markers(key.values[answer.id])
            for answer in key.assignment.typed
        }


@dataclass(frozen=True)
class PictureJob:
    version: Version
    instance: StoredInstance
    name: str

    def run(self, assignment: Assignment, sandbox: Sandbox) -> bytes:

        return render_png(assignment.pictures[self.name], restore(self.instance))


@dataclass(frozen=True)
class ReferenceFigureJob:
    version: Version
    instance: StoredInstance
    question: str

    def run(self, assignment: Assignment, sandbox: Sandbox) -> bytes:

        draw = next(each.draw_reference for each in assignment.marked if each.id == self.question)
        assert draw is not None
        return render_png(draw, restore(self.instance))


@dataclass(frozen=True)
class LinesJob:
    version: Version
    path: str
    content: bytes

    def run(self, assignment: Assignment, sandbox: Sandbox) -> list[str]:
        return numbered_lines(self.path, self.content)


@dataclass(frozen=True)
class SandboxedJob(abc.ABC, Generic[Opened]):
    """A job that opens a file which grading has accepted."""

    version: Version
    slice_seconds: float | None = field(default=None, kw_only=True)

    def run(self, assignment: Assignment, sandbox: Sandbox) -> Opened | None:
        """None if the file needs more than its slice."""

        try:
            # What only just kept to its time at grading must not fail now.
            return self.read(Opener(sandbox, self.slice_seconds, 2 * SECONDS))
        except OutOfSlice:
            return None

    @abc.abstractmethod
    def read(self, opener: Opener) -> Opened: ...


@dataclass(frozen=True)
class ImagePreviewJob(SandboxedJob[bytes]):
    picture: bytes

    def read(self, opener: Opener) -> bytes:
        """A PNG of our own making, so that no browser reads a student's bytes. Empty if none."""

        try:
            pixels = opener.open("figure", self.picture).pixels
        except DocumentError:
            return b""
        return pixels.as_png() if pixels else b""


@dataclass(frozen=True)
class TextPreviewJob(SandboxedJob[ReadableParagraph]):
    content: bytes

    def read(self, opener: Opener) -> ReadableParagraph:

        return readable_paragraph(opener, self.content)


@dataclass(frozen=True)
class FileViewsJob(SandboxedJob[list[ReadableFile]]):
    files: dict[str, bytes]
    earlier: dict[str, bytes] | None
    paragraphs: list[str]  # The paths that grading has accepted as such.

    def read(self, opener: Opener) -> list[ReadableFile]:

        documents = {path: readable_paragraph(opener, self.files[path]) for path in self.paragraphs}
        return readable_files(self.files, self.earlier, documents)
