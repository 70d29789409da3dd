"""Marking figures and paragraphs from the terminal."""

from pathlib import Path, PurePosixPath
from typing import Any

import click

from genserver.cli.context import open_course, open_database
from genserver.cli.options import data_option, json_option
from genserver.cli.terminal import show_json, show_note, show_table
from genserver.core.language import say
from genserver.core.validation import parse_change
from genserver.features.marking import marks, rubrics
from genserver.features.marking.marks import get_mark, get_marked_file
from genserver.features.marking.worklist import worklists

_POINTS = say("points", "점수")


@click.command()
@click.argument("assignment")
@click.option(
    "--files",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help=say(
        "Write the unmarked files here, as QUESTION/SUBMISSION.",
        "채점할 파일을 이 폴더에 문항/제출번호 이름으로 저장합니다.",
    ),
)
@json_option
@data_option
def marking(assignment: str, files: Path | None, wants_json: bool) -> None:

    database, catalog = open_course()
    lists = worklists(database, catalog, assignment)
    tasks = [(question, task) for question, each in lists.items() for task in each]
    for question, task in tasks:
        if files and task.points is None:
            ending = PurePosixPath(get_mark(database, task.submission, question).file).suffix
            (files / question).mkdir(parents=True, exist_ok=True)
            content = get_marked_file(database, task.submission, question)
            (files / question / f"{task.submission}{ending}").write_bytes(content)
    if wants_json:
        show_json(lists)
        return
    heading = [
        say("question", "문항"),
        "id",
        say("name", "이름"),
        say("submission", "제출 번호"),
        _POINTS,
    ]
    rows = [[question, t.student, t.name, t.submission, t.points] for question, t in tasks]
    show_table([heading, *rows], numbers_from=3)


@click.command()
@click.argument("assignment")
@click.argument("question")
@click.option("--text", help=say("What the student reads.", "학생에게 보일 내용."))
@click.option("--points", type=float, help=say("Negative for a deduction.", "점수. 감점은 음수."))
@click.option("--item", type=int, metavar="N", help=say("The item to change.", "고칠 기준의 번호."))
@click.option(
    "--delete", type=int, metavar="N", help=say("The item to delete.", "삭제할 기준의 번호.")
)
@json_option
@data_option
def rubric(
    assignment: str,
    question: str,
    item: int | None,
    delete: int | None,
    wants_json: bool,
    **options: Any,
) -> None:

    database, catalog = open_course()
    own = [each.id for each in rubrics.get_rubric(database, catalog, assignment, question)]
    if not {item, delete} <= {None, *own}:
        raise click.UsageError(
            say("This rubric has no such item.", "이 문항에는 그런 기준이 없습니다.")
        )
    if item:
        rubrics.change_item(database, None, item, parse_change(rubrics.ItemChange, options))
    elif any(value is not None for value in options.values()):
        new = parse_change(rubrics.NewItem, options)
        rubrics.add_item(database, catalog, None, assignment, question, new)
    if delete:
        rubrics.delete_item(database, None, delete)
    items = rubrics.get_rubric(database, catalog, assignment, question)
    if wants_json:
        show_json(items)
        return
    heading = [say("item", "번호"), say("text", "내용"), _POINTS, say("marks", "적용 수")]
    show_table([heading, *([i.id, i.text, i.points, i.marks] for i in items)], numbers_from=2)


@click.command()
@click.argument("submission", type=int)
@click.argument("question")
@click.option(
    "--item",
    "items",
    type=int,
    multiple=True,
    metavar="N",
    help=say("A rubric item that applies.", "적용할 채점 기준."),
)
@click.option(
    "--points",
    "adjustment",
    type=float,
    help=say("Added to the items' points.", "채점 기준의 점수에 더할 점수."),
)
@click.option(
    "--from-full",
    is_flag=True,
    help=say(
        "Count down from full marks. A mark that only deducts always does.",
        "만점에서 시작합니다. 감점만 있는 채점은 항상 만점에서 시작합니다.",
    ),
)
@click.option("--comment", help=say("For the student.", "학생에게 남길 의견."))
@click.option(
    "--replace", is_flag=True, help=say("Replace an earlier mark.", "이미 한 채점을 바꿉니다.")
)
@data_option
def mark(submission: int, question: str, replace: bool, **options: Any) -> None:

    if not options["items"] and options["adjustment"] is None and not options["from_full"]:
        raise click.UsageError(say("Give --item or --points.", "--item이나 --points를 지정하세요."))
    database = open_database()
    options["version"] = (earlier := marks.get_mark(database, submission, question)).version
    if earlier.version and not replace:
        marked = say(
            "This has been given {} points already. Add --replace to change that.",
            "이미 {}점으로 채점했습니다. 바꾸려면 --replace를 덧붙이세요.",
        )
        raise click.ClickException(marked.format(earlier.points))
    saved = marks.save_mark(
        database, None, submission, question, parse_change(marks.NewMark, options)
    )
    click.echo(f"{saved.student}, {question}: {saved.points} / {saved.max_points}")
    if abs(saved.adjustment) > saved.max_points:
        slip = say(
            "--points is more than the question has. If that is a slip, mark again with --replace.",
            "--points가 문항 배점보다 큽니다. 잘못 입력했다면 --replace로 다시 채점하세요.",
        )
        show_note(slip)
