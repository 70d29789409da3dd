"""Starting the server."""

import ipaddress
import os
import signal
import socket
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gengrader.text import Text
from genserver.cli.context import open_database
from genserver.cli.options import course_option, data_option, unsafe_option
from genserver.cli.terminal import show_error
from genserver.core.errors import invalid
from genserver.core.language import say
from genserver.core.settings import load_settings
from genserver.integrations.oidc.extra import require_extra
from genserver.ops.course import adopt_timezone, own_course
from genserver.ops.sandbox_mode import refuse_exposed, require_safe_mode, safe_mode

if TYPE_CHECKING:
    from gengrader.sandbox.protocol import Mode
    from genserver.core.settings import Settings

_CANNOT_LISTEN = Text(
    "Cannot listen on {host}:{port}: {why}. Choose another --host or --port.",
    "{host}:{port}에서 서버를 열 수 없습니다: {why}. 다른 --host나 --port를 지정하세요.",
)
_NO_ONE_WOULD_GRADE = Text(
    "GENSERVER_WEB_ONLY leaves grading to workers, which need GENSERVER_DATABASE_URL.",
    "GENSERVER_WEB_ONLY는 채점을 워커에 맡기므로 GENSERVER_DATABASE_URL이 필요합니다.",
)


@click.command(
    help=say("Serve the course and grade submissions.", "강의 서버를 열고 제출물을 채점합니다.")
)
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
    from genserver.app.queue import queue_for
    from genserver.core.logs import start_logging
    from genserver.db.folder_locks import serving
    from genserver.db.saved_settings import save_course_folder, save_setting
    from genserver.db.temp_folders import scratch_in
    from genserver.features.catalog import checked_catalog, course_folders, faults_in
    from genserver.features.context import Server
    from genserver.features.invitations.links import set_up_link
    from genserver.http.server.run import serve_until_stopped
    from genserver.ops.client_download import install_commands
    from genserver.ops.demo import launch
    from genserver.workers.pool import Pool, default_size

    context = click.get_current_context()
    # uvicorn raises the signal again after its clean stop; this lets our own clean-up run too.
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: sys.exit(0))
    if demo and not os.environ.get("GENSERVER_DATA"):
        os.environ.pop("GENSERVER_DATABASE_URL", None)  # A passing demo leaves nothing behind.
        os.environ["GENSERVER_DATA"] = context.with_resource(tempfile.TemporaryDirectory())
    settings = load_settings()
    # Before the database is opened, which may migrate it.
    context.with_resource(serving(settings.data, shared=bool(settings.database_url)))
    database = open_database()
    if settings.web_only and not settings.database_url:
        raise invalid(_NO_ONE_WOULD_GRADE)
    if settings.oidc_issuer:
        require_extra()
    start_logging(settings.log_level)
    adopt_timezone(database)
    folders = course_folders(own_course(database, course))
    refuse_exposed([settings.data, *folders])
    catalog = checked_catalog(folders)
    working = [listing.folder for listing in catalog.values() if not listing.fault]
    for fault in faults_in(catalog):
        show_error(fault)
    if demo:
        launch.refuse_real_course(database)
    listener = context.with_resource(_bound(host, port))
    # Large uploads spool to disk, and a container may have nothing else that is writable.
    scratch = context.with_resource(scratch_in(settings.data.resolve()))
    os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
    mode = "unsafe" if unsafe_no_sandbox else _mode(settings, listener, is_demo=demo)
    local_address = _address(listener)
    address = (settings.public_url or local_address).rstrip("/")
    save_setting(database, "address", address)
    if course:
        save_course_folder(database, course)

    def announce() -> None:
        listener.listen(2048)
        click.echo(
            say("Serving at {} (sandbox: {})", "{} 에서 실행 중(샌드박스: {})").format(
                address, mode
            )
        )
        if mode == "unsafe":
            warning = say(
                "Warning: student code runs without a sandbox.",
                "경고: 학생 코드가 샌드박스 없이 실행됩니다.",
            )
            click.secho(warning, fg="red", err=True)
        if demo:
            context.with_resource(launch.sample_class(local_address))
            return
        click.echo(
            say(
                "Students install (on Ubuntu, after `sudo apt install python3-venv`):",
                "학생용 설치 명령(Ubuntu에서는 `sudo apt install python3-venv` 후):",
            )
        )
        click.echo("\n".join(install_commands(address)))
        if link := set_up_link(database, address):
            click.echo(say("Create the first instructor: ", "첫 교수자 계정 만들기: ") + link)

    pool = Pool(
        settings.workers or default_size(),
        mode,
        working,
        settings.preload and not settings.web_only,
    )
    queue = queue_for(database, pool, catalog, "web" if settings.web_only else "web and worker")
    server = Server(database, catalog, pool, queue, mode, settings)
    serve_until_stopped(server, listener, announce)


def _bound(host: str, port: int) -> socket.socket:
    """Bound now, so that a busy port is an early, plain error; it listens once we can grade."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            host, port, type=socket.SOCK_STREAM
        )[0]
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError as error:
        raise invalid(_CANNOT_LISTEN.format(host=host, port=port, why=error.strerror)) from None
    return listener


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _mode(settings: "Settings", listener: socket.socket, *, is_demo: bool) -> "Mode":
    if is_demo and ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
        return safe_mode(settings) or "unsafe"
    return require_safe_mode(settings)
