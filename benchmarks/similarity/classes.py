"""A seeded class, and the search's errors on it."""

import functools
import itertools
import random
from collections import Counter
from typing import NamedTuple

from benchmarks.similarity.disguises import STRENGTHS, disguise_code, disguise_paragraph
from benchmarks.similarity.writing import with_asides, with_habits, write_code, write_paragraph
from benchmarks.stage import COURSE, RISK
from gengrader.assignments.assignment import Assignment
from gengrader.handout.starter import starter
from genserver.workers.similarity.code import code_passages, source_of
from genserver.workers.similarity.given import given_phrases
from genserver.workers.similarity.pairs import CODE, PROSE, Digests, as_digests, find_pairs
from genserver.workers.similarity.phrases import digests, signed_digests
from genserver.workers.similarity.prose import as_compared, prose_passages

LANGUAGES = ("en", "ko")
SUBJECTS = ("hoeffding-bound", "bias-variance-decomposition", *LANGUAGES)
_TEXTBOOK_SHARE = 0.3

Files = dict[str, bytes]


class Student(NamedTuple):
    files: Files
    is_textbook: bool  # For a copier, whether the source is.
    source: int | None = None
    strength: str = ""


def assignment_of(subject: str) -> Assignment:
    return COURSE[RISK if subject in LANGUAGES else subject]


@functools.cache
def _given(assignment_id: str) -> Digests:
    return as_digests(given_phrases(assignment_of(assignment_id)))


@functools.cache
def _starter(subject: str) -> str:
    return starter(assignment_of(subject), "en")


def simulate(
    subject: str, size: int, copies: int, seed: int, *, has_habits: bool = True
) -> list[Student]:
    """Each copier takes any honest student's work, so some copy a textbook answer."""
    rng = random.Random(f"{subject} {seed}")

    def write(is_textbook: bool) -> str:
        is_own = has_habits and not is_textbook
        if subject in LANGUAGES:
            text = write_paragraph(subject, rng, is_textbook)
            return with_asides(text, subject, rng) if is_own else text
        code = write_code(subject, _starter(subject), rng, is_textbook)
        return with_habits(code, rng) if is_own else code

    name = "answer.md" if subject in LANGUAGES else "solution.py"
    kinds = [rng.random() < _TEXTBOOK_SHARE for _ in range(size - copies)]
    students = [Student({name: write(kind).encode()}, kind) for kind in kinds]
    for strength in itertools.islice(itertools.cycle(STRENGTHS), seed % 3, seed % 3 + copies):
        source = rng.randrange(len(kinds))
        text = students[source].files[name].decode()
        if subject in LANGUAGES:
            files = {name: disguise_paragraph(text, subject, strength, rng).encode()}
        else:
            files = disguise_code(text, write(is_textbook=False), strength, rng)
        students.append(Student(files, kinds[source], source, strength))
    return students


def phrases_of(subject: str, files: Files) -> Digests:
    if subject in LANGUAGES:
        return as_digests(digests(prose_passages(as_compared(files["answer.md"].decode()))))
    sources = {path: source_of(path, content) for path, content in files.items()}
    passages = code_passages(sources, [it.id for it in assignment_of(subject).functions])
    return as_digests(signed_digests(itertools.chain(*passages.values())))


def listed(subject: str, work: list[Files]) -> set[tuple[int, int]]:
    versions = [[phrases_of(subject, files)] for files in work]
    bar = PROSE if subject in LANGUAGES else CODE
    found = find_pairs(versions, _given(assignment_of(subject).id), bar)
    return {(it.sides[0].student, it.sides[1].student) for it in found}


def errors(subject: str, students: list[Student]) -> Counter[str]:
    """An honest student is flagged by any pair with someone whose work has another origin."""
    pairs = listed(subject, [student.files for student in students])
    origins = [at if it.source is None else it.source for at, it in enumerate(students)]
    flagged = {at for pair in pairs if origins[pair[0]] != origins[pair[1]] for at in pair}
    counts: Counter[str] = Counter()
    for at, student in enumerate(students):
        if student.source is None:
            for kind in ["honest"] if student.is_textbook else ["honest", "own words"]:
                counts.update({kind: 1, f"{kind} listed": int(at in flagged)})
            continue
        for kind in (
            ["all", "textbook"] if student.is_textbook else ["all", "own", student.strength]
        ):
            counts.update({kind: 1, f"{kind} listed": int((student.source, at) in pairs)})
    return counts
