"""A real server on loopback, with a sample class, worked through its commands and its API."""

import contextlib
import json
import os
import socket
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx
import psutil

from drills.checks import require, wait_until

COURSE = Path(__file__).with_name("course")
GENSERVER = [sys.executable, "-m", "genserver"]
INSTRUCTOR = "sample-instructor"


class Stage:
    def __init__(self, folder: Path, name: str = "data") -> None:
        self.data, self.log = folder / name, folder / f"{name}.log"
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]
        self.http = httpx.Client(
            base_url=f"http://127.0.0.1:{self.port}", timeout=300, trust_env=False
        )
        self.tokens: dict[str, str] = {}
        self._environment = {
            name: value for name, value in os.environ.items() if not name.startswith("GENSERVER_")
        } | {
            "GENSERVER_DATA": str(self.data),
            "GENSERVER_WORKERS": "2",
            "GENSERVER_PRELOAD": "false",
            "GENSERVER_LANGUAGE": "en",
            "GENSERVER_LOG_LEVEL": "info",
        }
        self._process: subprocess.Popen[bytes] | None = None

    def command(self, *arguments: object, given: str = "") -> str:
        finished = subprocess.run(
            [*GENSERVER, *map(str, arguments)],
            env=self._environment,
            input=given,
            text=True,
            capture_output=True,
        )
        require(finished.returncode == 0, f"`genserver {arguments[0]}` failed: {finished.stderr}")
        return finished.stdout

    def start(self, *arguments: object) -> None:
        with self.log.open("a") as log:
            process = self._process = subprocess.Popen(
                [*GENSERVER, "serve", "--port", str(self.port), *map(str, arguments)],
                env=self._environment,
                stdout=log,
                stderr=log,
            )
        wait_until(lambda: process.poll() is not None or self.health() == "ok", "it was healthy")
        require(process.poll() is None, f"the server did not start: see {self.log}")

    def stop(self, *, kill: bool = False) -> None:
        if self._process:
            self._process.kill() if kill else self._process.terminate()
            self._process.wait()

    @property
    def exit_status(self) -> int | None:
        assert self._process is not None
        return self._process.poll()

    @property
    def is_running(self) -> bool:
        return self.exit_status is None

    @property
    def web_process(self) -> psutil.Process:
        assert self._process is not None
        return psutil.Process(self._process.pid)

    def health(self) -> str:
        try:
            reply = self.http.get("/healthz")
        except httpx.TransportError:
            return "down"
        status: str = reply.json()["status"]
        require(reply.is_success == (status == "ok"), f"/healthz: {reply.status_code} {status}")
        return status

    def request(self, person: str, method: str, path: str, **options: Any) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self.tokens[person]}"}
        return self.http.request(method, f"/api/v1{path}", headers=headers, **options)

    def as_instructor(self, method: str, path: str, **options: Any) -> Any:
        return self.request(INSTRUCTOR, method, path, **options).raise_for_status().json()

    def staff_are_told(self, *words: str) -> bool:
        told = self.as_instructor("GET", "/problems")
        return any(all(word in problem for word in words) for problem in told)

    def query(self, sql: str, *values: object) -> list[Any]:
        """Straight from the file, so that the server's own code does not vouch for itself."""
        address = f"{(self.data / 'course.sqlite3').as_uri()}?mode=ro"
        with contextlib.closing(sqlite3.connect(address, uri=True)) as connection:
            return connection.execute(sql, values).fetchall()

    def require_sound_storage(self) -> None:
        require(self.query("PRAGMA integrity_check") == [("ok",)], "the database is damaged")
        require(not self.query("PRAGMA foreign_key_check"), "a row has lost its parent")

    def logged(self, message: str) -> list[dict[str, Any]]:
        with self.log.open() as lines:
            entries = (
                json.loads(line) for line in lines if line.startswith("{") and line.endswith("}\n")
            )
            return [entry for entry in entries if entry["message"] == message]


def enrol(stage: Stage, size: int) -> list[str]:
    students = [f"sample-{number}" for number in range(size)]
    stage.command("roster", "import", "-", given="\n".join(["id", *students]))
    stage.command("staff", "add", INSTRUCTOR, "--name", "Sample", "--role", "instructor")
    people = [INSTRUCTOR, *students]
    stage.tokens = dict(zip(people, stage.command("token", *people).split(), strict=True))
    return students


def lift_attempt_limits(stage: Stage) -> None:
    for assignment in stage.as_instructor("GET", "/assignments"):
        policy = f"/assignments/{assignment['id']}/policy"
        stage.as_instructor("PATCH", policy, json={"attempts": 0})


@contextlib.contextmanager
def serving(folder: Path, size: int) -> Iterator[tuple[Stage, list[str]]]:
    """The server and its students' ids. Attempts have no limit."""
    stage = Stage(folder)
    students = enrol(stage, size)
    try:
        stage.start("--course", COURSE)
        lift_attempt_limits(stage)
        yield stage, students
    finally:
        stage.stop()
