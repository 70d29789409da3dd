"""What comparing asks of a grading process. Each job is short, so that no verdict waits long."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gengrader.assignments.assignment import Assignment
from gengrader.parsing.files import open_paragraph
from gengrader.sandbox.documents.opener import Opener
from gengrader.sandbox.documents.protocol import SECONDS, DocumentError
from gengrader.sandbox.runner import Sandbox
from genserver.workers.similarity.code import code_passages, source_of
from genserver.workers.similarity.pairs import Bar, Digests, Found, as_digests, find_pairs
from genserver.workers.similarity.phrases import Passage, Piece, digests, marked, signed_digests
from genserver.workers.similarity.prose import as_compared, prose_passages
from genserver.workers.versions import Version

_TURN_SECONDS = 0.1


class Answer(NamedTuple):
    """All the code of a submission, or one paragraph."""

    files: dict[str, bytes]
    is_code: bool


@dataclass(frozen=True)
class GivenJob:
    version: Version

    def run(self, assignment: Assignment, sandbox: Sandbox) -> set[int]:
        # It renders the statement, and the web process needs none of that.
        from genserver.workers.similarity.given import given_phrases

        return given_phrases(assignment)


@dataclass(frozen=True)
class PhrasesJob:
    version: Version
    answers: Sequence[Answer]

    def run(self, assignment: Assignment, sandbox: Sandbox) -> list[dict[str, Digests]]:
        """By file, for as many of the answers as one turn allows: one at least."""
        found, end = [], time.monotonic() + _TURN_SECONDS
        for answer in self.answers:
            _, passages = _read(answer, assignment, sandbox)
            found.append({path: as_digests(signed_digests(it)) for path, it in passages.items()})
            if time.monotonic() > end:
                break
        return found


@dataclass(frozen=True)
class PairsJob:
    version: Version
    work: Sequence[Sequence[Digests]]
    given: Digests
    bar: Bar

    def run(self, assignment: Assignment, sandbox: Sandbox) -> list[Found]:
        return find_pairs(self.work, self.given, self.bar)


@dataclass(frozen=True)
class MarksJob:
    version: Version
    answers: tuple[Answer, Answer]
    evidence: frozenset[int]

    def run(self, assignment: Assignment, sandbox: Sandbox) -> list[dict[str, list[Piece]]]:
        """For each answer, the files that hold some of the evidence."""
        read = [_read(answer, assignment, sandbox) for answer in self.answers]
        held = [digests(it for file in passages.values() for it in file) for _, passages in read]
        return [
            {
                path: marked(texts[path], found, self.evidence, other)
                for path, found in passages.items()
                if digests(found) & self.evidence
            }
            for (texts, passages), other in zip(read, reversed(held), strict=True)
        ]


def _read(
    answer: Answer, assignment: Assignment, sandbox: Sandbox
) -> tuple[dict[str, str], dict[str, list[Passage]]]:
    if answer.is_code:
        texts = {path: source_of(path, content) for path, content in answer.files.items()}
        return texts, code_passages(texts, [function.id for function in assignment.functions])
    texts = {path: _paragraph(content, sandbox) for path, content in answer.files.items()}
    return texts, {path: prose_passages(text) for path, text in texts.items()}


def _paragraph(content: bytes, sandbox: Sandbox) -> str:
    try:
        return as_compared(open_paragraph(Opener(sandbox, None, 2 * SECONDS), content).text)
    except DocumentError:
        return ""
