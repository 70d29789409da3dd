"""What the server needs to know of each assignment."""

import importlib.util
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from gengrader.assignments.assignment import Assignment, deliverables_of
from gengrader.assignments.determinism import find_nondeterministic
from gengrader.assignments.loading import COURSE_FILE, ENTRY_FILE, Course, load_course
from gengrader.assignments.revisions import revision_of, sources_in
from gengrader.core.errors import AssignmentError
from gengrader.core.files import SOLUTION
from gengrader.core.result import max_points_of
from gengrader.core.text import Text, as_text, quoted
from gengrader.kinds.base.question import FormField, Preview, Question
from gengrader.matching.deliverables import Deliverables
from genserver.core.errors import AppError, invalid, not_found

_UNKNOWN = Text(
    "There is no assignment `{id}`. The assignments are: {ids}.",
    "`{id}` 과제는 없습니다. 과제 목록: {ids}",
)
_NOT_A_COURSE = Text(
    "{folder} holds no assignment. A course folder has one folder for each, with an {entry} in it.",
    "{folder}에 과제가 없습니다. 강의 폴더에는 과제마다 {entry} 파일이 든 폴더가 있어야 합니다.",
)
_OUT_OF_ORDER = Text(
    "`{id}` is out of order, and the staff can see why. Try again later.",
    "`{id}` 과제는 지금 오류로 이용할 수 없으며, 담당자가 원인을 확인할 수 있습니다. 나중에 다시 시도하세요.",
)
_NOT_MARKED = Text(
    "Staff mark no question `{id}` in {assignment}. They mark: {ids}.",
    "{assignment} 과제에서 직접 채점하는 문항이 아닙니다: `{id}`. 직접 채점하는 문항: {ids}",
)
_EDITED = Text(
    "The files of {id} have changed. The server grades as before until you restart it.",
    "{id} 과제의 파일이 바뀌었습니다. 서버를 다시 시작하기 전까지는 이전 내용으로 채점합니다.",
)
BROKEN = Text("The assignment {id} is broken: {fault}", "{id} 과제에 오류가 있습니다: {fault}")


@dataclass(frozen=True)
class QuestionListing:
    id: str
    prompt: Text
    max_points: int
    outcome: int | None
    outcome_title: Text
    field: FormField | None  # None if it is answered in the student's code.
    preview: Preview | None
    is_marked: bool


@dataclass(frozen=True)
class AssignmentListing:
    id: str
    title: Text
    questions: dict[str, QuestionListing] = field(default_factory=dict)
    hints: dict[str, Text] = field(default_factory=dict)  # By known mistake.
    deliverables: Deliverables = field(default_factory=Deliverables)
    sandbox_seconds: float = 0  # The most CPU time that one submission may take there.
    pictures: list[str] = field(default_factory=list)
    reference_figures: list[str] = field(default_factory=list)  # By question.
    folder: Path = Path()
    revision: str = ""
    fault: Text | str | None = None  # A broken assignment stays listed, so its grades stay too.

    @property
    def max_points(self) -> int:
        return sum(question.max_points for question in self.questions.values())

    @property
    def has_script(self) -> bool:
        return SOLUTION in self.deliverables.parts

    @property
    def functions(self) -> list[str]:
        return self.deliverables.functions

    @property
    def fields(self) -> dict[str, FormField]:
        return {id: question.field for id, question in self.questions.items() if question.field}

    @property
    def marked(self) -> dict[str, QuestionListing]:
        return {id: question for id, question in self.questions.items() if question.is_marked}


Catalog = dict[str, AssignmentListing]


def course_folders(own: Path | None) -> list[Path]:
    """The built-in course, then the instructor's own."""
    spec = importlib.util.find_spec("genassignments")
    built_in = [Path(folder) for folder in (spec and spec.submodule_search_locations) or []]
    return [*built_in, own] if own else built_in


def is_course(folder: Path) -> bool:
    return any(folder.glob(f"*/{ENTRY_FILE}")) or (folder / COURSE_FILE).exists()


def read_course(folders: list[Path]) -> Course:
    for folder in folders:
        if not is_course(folder):
            raise invalid(_NOT_A_COURSE.format(folder=folder, entry=ENTRY_FILE))
    try:
        return load_course(folders)
    except AssignmentError as error:
        raise invalid(Text(str(error))) from None


def load_catalog(folders: list[Path]) -> Catalog:
    course = read_course(folders)
    working = {id: _catalog_entry(each, course) for id, each in course.assignments.items()}
    return working | {
        id: AssignmentListing(id, Text(id), fault=fault) for id, fault in course.broken.items()
    }


def checked_catalog(folders: list[Path]) -> Catalog:
    """For whatever grades. An assignment whose key is not deterministic counts as broken.

    That takes a few processes, so the built-in ones, which the tests check, are left out.
    """
    catalog, built_in = load_catalog(folders), [each.resolve() for each in course_folders(None)]
    own = {
        listing.folder: id
        for id, listing in catalog.items()
        if not listing.fault and listing.folder.parent not in built_in
    }
    faults = {own[folder]: fault for folder, fault in find_nondeterministic(list(own)).items()}
    return catalog | {id: replace(catalog[id], fault=fault) for id, fault in faults.items()}


def _catalog_entry(assignment: Assignment, course: Course) -> AssignmentListing:
    return AssignmentListing(
        id=assignment.id,
        title=as_text(assignment.title),
        questions={
            each.id: _catalog_question(each, assignment, course) for each in assignment.questions
        },
        hints={mistake.id: mistake.hint for mistake in assignment.mistakes},
        deliverables=deliverables_of(assignment),
        sandbox_seconds=sum(question.sandbox_seconds for question in assignment.questions),
        pictures=list(assignment.pictures),
        reference_figures=[each.id for each in assignment.marked if each.draw_reference],
        folder=assignment.folder,
        revision=assignment.revision,
    )


def _catalog_question(
    question: Question, assignment: Assignment, course: Course
) -> QuestionListing:
    return QuestionListing(
        id=question.id,
        prompt=as_text(question.prompt),
        max_points=max_points_of(question),
        outcome=question.outcome,
        outcome_title=course.outcomes.get(question.outcome or 0, Text()),
        field=question.form_field,
        preview=question.preview,
        is_marked=any(each is question for each in assignment.marked),
    )


def faults_in(catalog: Catalog) -> list[Text]:
    """For staff only: a fault may quote the reference."""
    return [BROKEN.format(id=id, fault=each.fault) for id, each in catalog.items() if each.fault]


def edits_in(catalog: Catalog) -> list[Text]:
    """Of assignments whose files are no longer those that were loaded."""
    return [
        _EDITED.format(id=id)
        for id, each in catalog.items()
        if not each.fault and not _is_as_loaded(each)
    ]


def _is_as_loaded(listing: AssignmentListing) -> bool:
    try:
        return revision_of(sources_in(listing.folder)) == listing.revision
    except OSError:
        return False


def require_assignment(ids: Collection[str], id: str) -> None:
    if id not in ids:
        raise not_found(_UNKNOWN.format(id=quoted(id, 60), ids=", ".join(ids)))


def require_marked(catalog: Catalog, assignment: str, id: str) -> QuestionListing:
    marked = require_working(catalog, assignment).marked
    if id not in marked:
        ids = ", ".join(marked) or "-"
        raise not_found(_NOT_MARKED.format(id=quoted(id, 60), assignment=assignment, ids=ids))
    return marked[id]


def require_working(catalog: Catalog, id: str) -> AssignmentListing:
    require_assignment(catalog, id)
    if catalog[id].fault:
        raise AppError(409, "not_open", _OUT_OF_ORDER.format(id=id))
    return catalog[id]
