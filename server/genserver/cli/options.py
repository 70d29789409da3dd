"""The options that several commands share."""

import os
from pathlib import Path

import click

from genserver.core.language import say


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
