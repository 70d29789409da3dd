"""The command that starts the server."""

import os
import tempfile
from pathlib import Path

import click

from genserver.app.listener import local_url, public_url
from genserver.app.server import open_server
from genserver.app.shutdown import exit_cleanly_on_signal
from genserver.cli.options import course_option, data_option, unsafe_option
from genserver.cli.terminal import show_error
from genserver.core.language import say
from genserver.core.settings import load_settings
from genserver.features.context import Server
from genserver.features.invitations.links import set_up_link
from genserver.http.server.run import serve_until_stopped
from genserver.ops.client_download import install_commands
from genserver.ops.demo.launch import sample_class


@click.command()
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help=say("Where to listen.", "접속을 받을 주소."),
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help=say("0 takes any free port.", "0이면 빈 포트를 고릅니다."),
)
@course_option
@click.option(
    "--demo", is_flag=True, help=say("Start with a sample class.", "예시 학급과 함께 시작합니다.")
)
@unsafe_option
@data_option
def serve(host: str, port: int, course: Path | None, demo: bool, unsafe_no_sandbox: bool) -> None:
    context = click.get_current_context()
    exit_cleanly_on_signal()
    if demo and not os.environ.get("GENSERVER_DATA"):
        os.environ.pop("GENSERVER_DATABASE_URL", None)  # A passing demo leaves nothing behind.
        os.environ["GENSERVER_DATA"] = context.with_resource(tempfile.TemporaryDirectory())
    settings = load_settings()
    server, listener = context.with_resource(
        open_server(
            settings,
            host,
            port,
            course,
            is_demo=demo,
            is_unsafe=unsafe_no_sandbox,
            on_fault=show_error,
        )
    )

    def on_ready() -> None:
        address = public_url(settings, listener)
        _show_address(server, address)
        if demo:
            context.with_resource(sample_class(local_url(listener)))
        else:
            _show_first_steps(server, address)

    serve_until_stopped(server, listener, on_ready)


def _show_address(server: Server, address: str) -> None:
    serving = say("Serving at {} (sandbox: {})", "{} 에서 실행 중(샌드박스: {})")
    click.echo(serving.format(address, server.mode))
    if server.mode == "unsafe":
        warning = say(
            "Warning: student code runs without a sandbox.",
            "경고: 학생 코드가 샌드박스 없이 실행됩니다.",
        )
        click.secho(warning, fg="red", err=True)


def _show_first_steps(server: Server, address: str) -> None:
    click.echo(
        say(
            "Students install (on Ubuntu, after `sudo apt install python3-venv`):",
            "학생용 설치 명령(Ubuntu에서는 `sudo apt install python3-venv` 후):",
        )
    )
    click.echo("\n".join(install_commands(address)))
    if link := set_up_link(server.database, address):
        click.echo(say("Create the first instructor: ", "첫 교수자 계정 만들기: ") + link)
