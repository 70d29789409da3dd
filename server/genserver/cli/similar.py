"""The command that lists similar work."""

import click

from genserver.app.comparing import find_similar
from genserver.cli.context import open_course
from genserver.cli.options import data_option, json_option, unsafe_option
from genserver.cli.terminal import show_json, show_table
from genserver.core.language import say
from genserver.core.settings import load_settings

_IN_JSON = {"students", "question", "file", "similarity"}


@click.command()
@click.argument("assignment")
@unsafe_option
@json_option
@data_option
def similar(assignment: str, unsafe_no_sandbox: bool, wants_json: bool) -> None:
    pairs = find_similar(load_settings(), *open_course(), assignment, is_unsafe=unsafe_no_sandbox)
    if wants_json:
        show_json([pair.model_dump(include=_IN_JSON, exclude_none=True) for pair in pairs])
        return
    if not pairs:
        click.echo(say("No pair is worth a look.", "살펴볼 만한 유사 답안이 없습니다."))
        return
    heading = say(
        "had it first,had it later,where,similarity", "먼저 낸 학생,나중에 낸 학생,위치,유사도"
    )
    rows = [
        [
            *(f"{id} {name}".strip() for id, name in zip(pair.students, pair.names, strict=True)),
            pair.question or pair.file,
            f"{pair.similarity:.0%}",
        ]
        for pair in pairs
    ]
    show_table([heading.split(","), *rows], numbers_from=3)
    click.echo(
        say(
            "\nA pair is a reason to talk, not a proof. See them side by side at /similar/{}.",
            "\n이야기해 볼 이유일 뿐 증거는 아닙니다. /similar/{} 페이지에서 나란히 볼 수 있습니다.",
        ).format(assignment)
    )
