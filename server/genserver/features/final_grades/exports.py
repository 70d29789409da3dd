"""Final grades as a table for the registrar, and filled into an LMS's own export."""

from gengrader.core.text import Text
from genserver.core.errors import conflict
from genserver.db.database import Database
from genserver.features.catalog import Catalog
from genserver.features.final_grades.overview import Overview, get_overview
from genserver.features.people import accounts
from genserver.spreadsheets import lms_gradebook
from genserver.spreadsheets.writer import Cells

_NOT_RELEASED = Text(
    "An LMS shows students what it gets. Finalize and release the final grades first.",
    "LMS에 올린 성적은 학생에게 보입니다. 먼저 최종 성적을 확정하고 공개하세요.",
)


def registrar_cells(overview: Overview) -> Cells:
    rows = ([it.id, it.name, it.section, it.percent, it.letter] for it in overview.students)
    return [["id", "name", "section", "percent", "letter"], *rows]


def file_stem(overview: Overview) -> str:
    return "final-grades" if overview.finalized_at else "final-grades-draft"


def fill_lms_export(
    database: Database, catalog: Catalog, export: bytes
) -> lms_gradebook.FilledGradebook:
    overview = get_overview(database, catalog, "en")
    if not overview.released:
        raise conflict(_NOT_RELEASED)
    with database.reading() as session:
        students = [lms_gradebook.Student(it.login, it.email) for it in accounts.students(session)]
    percents = {row.id: row.percent for row in overview.students}
    column = lms_gradebook.GradeColumn("final", ["Final percent", "최종 환산 점수"], 100, percents)
    letters = {row.id: row.letter or "" for row in overview.students}
    return lms_gradebook.fill_grades(export, students, [column], letters=letters)
