"""Web processes and workers that share one PostgreSQL, each with a data folder of its own."""

import contextlib
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from procrastinate import App, SyncPsycopgConnector
from procrastinate.manager import JobManager

from drills.checks import require, wait_until
from drills.cluster import Cluster, query, running_cluster
from drills.stage import COURSE, GENSERVER, Stage, enrol, lift_attempt_limits
from genserver.db.postgres.connection import JOBS_SCHEMA
from genserver.workers.postgres.jobs import as_entry


class SharedStage(Stage):
    """A web process that leaves all grading to workers."""

    def __init__(self, folder: Path, name: str, url: str) -> None:
        super().__init__(folder, name)
        self.url = url
        self._environment |= {"GENSERVER_DATABASE_URL": url, "GENSERVER_WEB_ONLY": "true"}

    def query(self, sql: str, *values: object) -> list[Any]:
        return query(self.url, sql, *values)

    def require_sound_storage(self) -> None:
        """PostgreSQL holds the constraints itself. No job may outlive its submission's verdict."""
        wait_until(lambda: not self.jobs(), "the last job was removed")

    def jobs(self) -> list[int]:
        """Each one's submission."""
        with job_manager(self.url) as manager:
            return [as_entry(job).submission_id for job in manager.list_jobs()]


@contextlib.contextmanager
def job_manager(url: str) -> Iterator[JobManager]:
    options = {"options": f"-c search_path={JOBS_SCHEMA}"}
    connector = SyncPsycopgConnector(conninfo=url, kwargs=options, min_size=1)
    with App(connector=connector).open() as app:
        yield app.job_manager


class Worker(SharedStage):
    def start(self, *arguments: object) -> None:
        self.launch(*arguments)
        self.wait_until_ready()

    def launch(self, *arguments: object) -> None:
        with self.log.open("a") as log:
            self._starts_before = self._starts()
            command = [*GENSERVER, "worker", *map(str, arguments)]
            self._process = subprocess.Popen(command, env=self._environment, stdout=log, stderr=log)

    def wait_until_ready(self) -> None:
        wait_until(
            lambda: not self.is_running or self._starts() > self._starts_before,
            "the worker started",
        )
        require(self.is_running, f"the worker did not start: see {self.log}")

    def _starts(self) -> int:
        return self.log.read_text().count("Grading with ")


@contextlib.contextmanager
def fleet(
    folder: Path, size: int
) -> Iterator[tuple[Cluster, SharedStage, list[Worker], list[str]]]:
    """PostgreSQL, a web process, two workers, and the students' ids."""
    with running_cluster() as cluster, contextlib.ExitStack() as running:
        url = cluster.new_database()
        stage = SharedStage(folder, "web", url)
        workers = [Worker(folder, f"worker-{number}", url) for number in (1, 2)]
        for each in (stage, *workers):
            running.callback(each.stop)
        students = enrol(stage, size)
        for worker in workers:
            worker.launch("--course", COURSE)
        stage.start("--course", COURSE)
        for worker in workers:
            worker.wait_until_ready()
        lift_attempt_limits(stage)
        yield cluster, stage, workers, students
