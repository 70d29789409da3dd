"""What every command shares: the settings, the database and the course."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from gengrader.text import Text
from genserver.cli.terminal import say
from genserver.core.errors import invalid

if TYPE_CHECKING:
    from genserver.core.settings import Settings
    from genserver.core.validation import Change
    from genserver.db.database import Database
    from genserver.features.catalog import Catalog

SomeChange = TypeVar("SomeChange", bound="Change")

_COURSE_IS_GONE = Text(
    "{folder}, the course folder that was last served, is gone or holds no assignment. Put it back, "
    "or give `genserver serve` another with --course. A folder with only an empty course.toml "
    "serves the built-in assignments alone.",
    "마지막으로 사용한 강의 폴더({folder})가 없거나 그 안에 과제가 없습니다. 폴더를 되돌려 놓거나 "
    "`genserver serve`에 --course로 다른 폴더를 지정하세요. 빈 course.toml만 든 폴더를 지정하면 기본 "
    "과제만 제공합니다.",
)


def _use_data_folder(context: click.Context, option: click.Parameter, folder: str | None) -> None:
    if folder:
        os.environ["GENSERVER_DATA"] = folder


# Accepted before and after a command's name.
data_option = click.option(
    "--data",
    metavar="DIR",
    expose_value=False,
    callback=_use_data_folder,
    help=say("The data folder (or GENSERVER_DATA).", "데이터 폴더(또는 GENSERVER_DATA)."),
)
course_option = click.option(
    "--course",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help=say("A folder of your own assignments.", "직접 만든 과제가 든 폴더."),
)
json_option = click.option(
    "--json", "wants_json", is_flag=True, help=say("Print JSON.", "JSON으로 출력합니다.")
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help=say("Only show the changes.", "바뀔 내용만 보여 줍니다.")
)
output_option = click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help=say("Write to this file.", "이 파일에 저장합니다."),
)
unsafe_option = click.option(
    "--unsafe-no-sandbox",
    is_flag=True,
    help=say("Run student code unconfined.", "학생 코드를 격리하지 않고 실행합니다."),
)
reason_option = click.option(
    "--reason", help=say("Why, for the audit log.", "변경 기록에 남길 사유.")
)


def change_from(kind: type[SomeChange], options: Mapping[str, Any]) -> SomeChange:
    """As in `inputs`, which is slow to import."""
    from genserver.core import validation

    return validation.change_from(kind, options)


def load_settings() -> "Settings":
    from pydantic import ValidationError

    from genserver.core.settings import Settings

    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise invalid(Text(f"GENSERVER_{str(first['loc'][0]).upper()}: {first['msg']}")) from None


def open_database() -> "Database":
    from genserver.db.connect import connect
    from genserver.features.grades.stored import refresh_after_upgrade

    database = connect(load_settings())
    click.get_current_context().call_on_close(database.close)
    refresh_after_upgrade(database)
    return database


def open_course() -> tuple["Database", "Catalog"]:
    from genserver.features.catalog import course_folders, load_catalog

    database = open_database()
    return database, load_catalog(course_folders(own_course(database)))


def adopt_timezone(database: "Database") -> None:
    """GENSERVER_TIMEZONE is stored, so that the server and every command count days alike."""
    from genserver.features.policy_changes.course_details import DetailsChange, change_details

    if timezone := load_settings().timezone:
        change_details(database, None, change_from(DetailsChange, {"timezone": timezone}))


def public_address(database: "Database") -> str:
    from genserver.db.saved_settings import load_setting

    address = load_settings().public_url or load_setting(database, "address")
    return (address or "http://127.0.0.1:8000").rstrip("/")


def own_course(database: "Database", given: Path | None = None) -> Path | None:
    from genserver.db.saved_settings import load_course_folder
    from genserver.features.catalog import is_course

    recorded = None if given else load_course_folder(database)
    if recorded and not is_course(recorded):
        raise invalid(_COURSE_IS_GONE.format(folder=recorded))
    return given or recorded
