"""The commands for more than one machine."""

import contextlib
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gengrader.text import Text
from genserver.cli.context import open_database
from genserver.cli.options import course_option, data_option, unsafe_option
from genserver.cli.terminal import show_error, show_note, show_table
from genserver.core.language import say
from genserver.core.settings import load_settings
from genserver.ops.course import own_course
from genserver.ops.sandbox_mode import refuse_exposed, require_safe_mode

if TYPE_CHECKING:
    from genserver.workers.pool import Pool
    from genserver.workers.scheduler import Queue

_MOVED = Text(
    "The course is in PostgreSQL, and every row was read back and compared. The old file is kept as "
    "{file}. Keep GENSERVER_DATABASE_URL set from now on.",
    "강의를 PostgreSQL로 옮겼고, 모든 행을 다시 읽어 원본과 같은지 확인했습니다. 이전 파일은 {file}에 "
    "보관했습니다. 앞으로는 GENSERVER_DATABASE_URL을 항상 설정하세요.",
)


@click.command(
    help=say(
        "Grade for a server whose GENSERVER_DATABASE_URL is PostgreSQL.",
        "GENSERVER_DATABASE_URL로 PostgreSQL을 쓰는 서버의 제출물을 채점합니다.",
    )
)
@course_option
@unsafe_option
@data_option
def worker(course: Path | None, unsafe_no_sandbox: bool) -> None:
    import asyncio

    from genserver.app.queue import queue_for
    from genserver.core.logs import start_logging
    from genserver.db.connect import require_url
    from genserver.features.catalog import checked_catalog, course_folders, faults_in
    from genserver.workers.pool import Pool, default_size

    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, lambda *_: sys.exit(0))
    require_url(settings := load_settings())
    database = open_database()
    start_logging(settings.log_level)
    folders = course_folders(own_course(database, course))
    refuse_exposed([settings.data, *folders])
    catalog = checked_catalog(folders)
    for fault in faults_in(catalog):
        show_error(fault)
    mode = "unsafe" if unsafe_no_sandbox else require_safe_mode(settings)
    working = [listing.folder for listing in catalog.values() if not listing.fault]
    pool = Pool(settings.workers or default_size(), mode, working, settings.preload)
    queue = queue_for(database, pool, catalog, "worker")
    asyncio.run(_work(pool, queue, mode))


async def _work(pool: "Pool", queue: "Queue", mode: str) -> None:
    """Whatever is being graded at a stop stays queued, and another worker takes it."""
    import asyncio

    from genserver.app.shutdown import stop

    await pool.start()
    spared, is_over = asyncio.all_tasks(), asyncio.Event()
    running = asyncio.create_task(queue.run())
    running.add_done_callback(lambda _: is_over.set())
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, is_over.set)
    ready = say("Grading with {} processes (sandbox: {})", "프로세스 {}개로 채점 중(샌드박스: {})")
    click.echo(ready.format(pool.size, mode))
    try:
        await is_over.wait()
        await stop([running], spared)
        with contextlib.suppress(asyncio.CancelledError):
            running.result()
    finally:
        pool.stop()


@click.command(
    help=say(
        "Move the course from the data folder to the empty database at GENSERVER_DATABASE_URL, and "
        "check the copy. Stop the server first.",
        "데이터 폴더의 강의를 GENSERVER_DATABASE_URL의 빈 데이터베이스로 옮기고 복사본을 검증합니다. "
        "서버를 먼저 종료하세요.",
    )
)
@data_option
def move_to_postgres() -> None:
    from genserver.db.connect import connect_to_postgres
    from genserver.db.data_folder import MOVED_NAME

    settings = load_settings()
    with contextlib.closing(connect_to_postgres(settings)) as target:
        from genserver.ops.move_to_postgres import move

        counts = move(settings.data, target)
    show_table([(say("table", "테이블"), say("rows", "행")), *counts.items()], numbers_from=1)
    show_note(_MOVED.format(file=settings.data / MOVED_NAME))
