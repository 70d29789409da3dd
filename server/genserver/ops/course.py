"""Opening the course that the settings point at, as the server and every command do."""

from pathlib import Path

from gengrader.core.text import Text
from genserver.core.errors import invalid
from genserver.core.settings import Settings, load_settings
from genserver.core.validation import parse_change
from genserver.db.connect import connect
from genserver.db.database import Database
from genserver.db.saved_settings import load_course_folder, load_setting
from genserver.features.catalog import is_course
from genserver.features.grades.stored import refresh_after_upgrade
from genserver.features.policy_changes.course_details import DetailsChange, change_details

_COURSE_IS_GONE = Text(
    "{folder}, the course folder that was last served, is gone or holds no assignment. Put it back, "
    "or give `genserver serve` another with --course. A folder with only an empty course.toml "
    "serves the built-in assignments alone.",
    "마지막으로 사용한 강의 폴더({folder})가 없거나 그 안에 과제가 없습니다. 폴더를 되돌려 놓거나 "
    "`genserver serve`에 --course로 다른 폴더를 지정하세요. 빈 course.toml만 든 폴더를 지정하면 기본 "
    "과제만 제공합니다.",
)


def open_upgraded(settings: Settings) -> Database:
    """With its tables, and the grades that are derived from them, brought up to this version."""
    database = connect(settings)
    refresh_after_upgrade(database)
    return database


def adopt_timezone(database: Database) -> None:
    """GENSERVER_TIMEZONE is stored, so that the server and every command count days alike."""
    if timezone := load_settings().timezone:
        change_details(database, None, parse_change(DetailsChange, {"timezone": timezone}))


def public_address(database: Database) -> str:
    address = load_settings().public_url or load_setting(database, "address")
    return (address or "http://127.0.0.1:8000").rstrip("/")


def course_folder(database: Database, given: Path | None = None) -> Path | None:
    """The instructor's own course folder: the one given, or else the one that was last served."""
    recorded = None if given else load_course_folder(database)
    if recorded and not is_course(recorded):
        raise invalid(_COURSE_IS_GONE.format(folder=recorded))
    return given or recorded
