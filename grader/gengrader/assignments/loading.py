"""Loading assignments from course folders. A broken one takes no other down."""

import contextlib
import dataclasses
import hashlib
import importlib
import re
import signal
import sys
import threading
import tomllib
import traceback
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from gengrader.assignments.assignment import Assignment
from gengrader.assignments.exam_plan import EXAM_FILE, PARTS, read_layout
from gengrader.assignments.exams.composing import compose
from gengrader.assignments.quiz import QuizFileError, load_quiz, quiz_file_in
from gengrader.assignments.revisions import revision_of, sources_in
from gengrader.core.decoding import decode
from gengrader.core.errors import AssignmentError
from gengrader.core.text import Text
from gengrader.sandbox.packages import faults_in_packages

ENTRY_FILE = "assignment.py"
COURSE_FILE = "course.toml"
LOADING_SECONDS = 20


@dataclass(frozen=True)
class CoursePlan:
    """What the course folders hold, read without running any of it."""

    folders: dict[str, Path]  # By id, in order.
    outcomes: dict[int, Text]


@dataclass
class Course:
    assignments: dict[str, Assignment] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)  # What is wrong, and where.
    outcomes: dict[int, Text] = field(default_factory=dict)


def id_of(folder: Path) -> str:
    return re.sub(r"[_\s]+", "-", folder.name).lower()


def is_assignment_folder(folder: Path) -> bool:
    return (folder / ENTRY_FILE).is_file() or quiz_file_in(folder) is not None


def plan_of(folders: Sequence[Path]) -> CoursePlan:
    outcomes: dict[int, Text] = {}
    for folder in folders:
        outcomes |= _outcomes(folder / COURSE_FILE)
    return CoursePlan(_chosen(folders), outcomes)


def load_course(folders: Sequence[Path]) -> Course:
    plan = plan_of(folders)
    course = Course(outcomes=plan.outcomes)
    for id, folder in plan.folders.items():
        try:
            course.assignments[id] = load_assignment(folder)
        except AssignmentError as error:
            course.broken[id] = str(error)
    return course


def _chosen(course_folders: Iterable[Path]) -> dict[str, Path]:
    """Each folder adds to those before it. Its `course.toml` says which of theirs stay, and in
    which order; its own assignments always stay."""
    chosen: dict[str, Path] = {}
    for course in course_folders:
        own = {id_of(each): each for each in sorted(course.glob("*")) if is_assignment_folder(each)}
        available = chosen | own
        listed = _listed(course / COURSE_FILE, available)
        chosen = {id: available[id] for id in [*(available if listed is None else listed), *own]}
    return chosen


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(file.read_bytes())) if file.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise AssignmentError(f"{file}: {error}") from None


def _outcomes(file: Path) -> dict[int, Text]:
    try:
        return {
            int(number): Text(title) if isinstance(title, str) else Text(**title)
            for number, title in _read(file).get("outcomes", {}).items()
        }
    except (AttributeError, TypeError, ValueError):
        raise AssignmentError(f'{file}: under [outcomes], write lines like 5 = "Title"') from None


def _listed(file: Path, available: dict[str, Path]) -> list[str] | None:
    listed = _read(file).get("assignments")
    if listed is None:
        return None
    ids = [id_of(Path(str(id))) for id in (listed if isinstance(listed, list) else [listed])]
    if unknown := [id for id in ids if id not in available]:
        raise AssignmentError(f"{file}: there is no {unknown[0]}, only {', '.join(available)}")
    return ids


def load_assignment(folder: Path) -> Assignment:
    folder = folder.resolve()
    # Outside the time limit, since each source has its own, and names itself in a fault.
    assignment: object = _load_exam(folder)
    try:
        with _time_limit():
            assignment = assignment or _declared_in(folder)
        revision = revision_of(sources_in(folder))
    except (Exception, SystemExit) as error:
        raise AssignmentError(format_author_error(error, folder)) from error
    if not isinstance(assignment, Assignment):
        raise AssignmentError(f"{folder / ENTRY_FILE} must set `assignment = Assignment(...)`")
    if faults := list(faults_in_packages(assignment.packages, assignment.ruled_out, folder)):
        raise AssignmentError(f"{folder / ENTRY_FILE}: {'; '.join(faults)}")
    return dataclasses.replace(assignment, id=id_of(folder), folder=folder, revision=revision)


def _load_exam(folder: Path) -> Assignment | None:
    if is_assignment_folder(folder) or not (folder / EXAM_FILE).is_file():
        return None
    layout = read_layout((folder / EXAM_FILE).read_bytes())
    return compose(layout, [load_assignment(folder / PARTS / it.source) for it in layout.parts])


def _declared_in(folder: Path) -> object:
    if not (folder / ENTRY_FILE).is_file() and (file := quiz_file_in(folder)):
        return load_quiz(file)
    return getattr(import_from(folder, "assignment"), "assignment", None)


@contextlib.contextmanager
def _time_limit() -> Iterator[None]:
    """Only the main thread can have an alarm. Others load only what has loaded before."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(LOADING_SECONDS)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, handler)


def _give_up(signal_number: int, frame: FrameType | None) -> None:
    raise TimeoutError(f"still loading after {LOADING_SECONDS} s")


def import_from(folder: Path, module: str) -> ModuleType:
    """Import a file of `folder`, as part of a package of its own so that `from . import` works."""
    package = _package_of(folder)
    sys.modules.setdefault(package, ModuleType(package)).__path__ = [str(folder)]
    return importlib.import_module(f"{package}.{module}")


def _package_of(folder: Path) -> str:
    return "_assignment_" + hashlib.sha256(bytes(folder)).hexdigest()[:12]


def format_author_error(error: BaseException, folder: Path) -> str:
    """The error, after the last line of the author's own files that it passed through."""
    if isinstance(error, QuizFileError):
        return str(error)
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    own = [f"{file}:{line}" for file, line in places if Path(file).is_relative_to(folder)]
    kind = "" if isinstance(error, AssignmentError) else f"{type(error).__name__}: "
    return f"{own[-1] if own else folder}: {kind}{error}{_import_hint(error, folder)}"


def _import_hint(error: BaseException, folder: Path) -> str:
    """The folder is a package, and is not on the path."""
    if not (isinstance(error, ModuleNotFoundError) and error.name):
        return ""
    if error.name == "files" or (folder / "files" / f"{error.name}.py").exists():
        return ". Write `from .files import NAME`"
    return f". Write `from . import {error.name}`" if (folder / f"{error.name}.py").exists() else ""
