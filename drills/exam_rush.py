"""A class starts an exam within seconds, and the server is killed as it hands their drafts in."""

import contextlib
import io
import json
import re
import statistics
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

from drills.checks import require, wait_until
from drills.ledger import settle
from drills.stage import Stage, serving

_EXAM, _CODE, _MINUTES = "/assignments/midterm", "sample", 60
_SOURCES = ("steady", "hoeffding-bound:tail_bound,tail", "bias-variance-decomposition:bias2")
_POLL_SECONDS = 5  # As the page's script.
_SCORES = """
    SELECT login, score / 1000 FROM standing JOIN person ON person.id = person_id
    WHERE assignment = 'midterm'
"""


class _Sitter:
    """One student at a browser."""

    def __init__(self, stage: Stage, login: str) -> None:
        self.login, self._token, self._page = login, stage.tokens[login], ""
        self._http = httpx.Client(
            base_url=stage.http.base_url,
            timeout=300,
            trust_env=False,
            follow_redirects=True,
            verify=False,  # There is no TLS, and loading certificates for each student is slow.
            limits=httpx.Limits(max_keepalive_connections=0),
        )
        self._http.post("/sign-in", data={"token": self._token, "next": _EXAM}).raise_for_status()
        self.waited = self.lost = (
            0.0  # Before their clock started; from then until their page came.
        )
        self.scores = {40}  # Those that they may get.

    def start(
        self, moment: float, has_started: threading.Semaphore, all_in: threading.Event
    ) -> None:
        time.sleep(max(moment - time.monotonic(), 0))
        pressed = datetime.now(UTC)
        try:
            self._page = self._post(f"{_EXAM}/start", {"code": _CODE}).text
        finally:
            has_started.release()
        ready = datetime.now(UTC)
        require("Your data" in self._page, "the workspace came without its statement")
        while not all_in.wait(_POLL_SECONDS):
            self._http.get(f"{_EXAM}/clock").raise_for_status()
        clock = self._http.get(f"{_EXAM}/clock").raise_for_status().json()
        started, ends = (datetime.fromisoformat(clock[it]) for it in ("started_at", "ends_at"))
        require(ends - started == timedelta(minutes=_MINUTES), f"{self.login} got {ends - started}")
        self.waited, self.lost = (
            (started - pressed).total_seconds(),
            (ready - started).total_seconds(),
        )

    def answer_the_number(self, by_client: bool) -> None:
        headers = {"Authorization": f"Bearer {self._token}"}
        handout = self._http.get(f"/api/v1{_EXAM}/handout", headers=headers).raise_for_status()
        x = json.loads(zipfile.ZipFile(io.BytesIO(handout.content)).read("instance.json"))["x"]
        if by_client:
            sheet = {"files": ("answers.yaml", f"twice: {2 * x}")}
            sent = self._http.post(f"/api/v1{_EXAM}/submissions", files=sheet, headers=headers)
            sent.raise_for_status()
        else:
            self._type("twice", str(2 * x))

    def write_the_function(self, moment: float) -> None:
        """At the last moment. If it is confirmed it must count, and otherwise it may."""
        time.sleep(max(moment - time.monotonic(), 0))
        self.scores = {40, 100}
        with contextlib.suppress(httpx.TransportError, httpx.HTTPStatusError):
            self._type("solution.py", f"def double(x):\n    return x + x  # {self.login}\n")
            self.scores = {100}

    def _type(self, name: str, text: str) -> None:
        form = {field: self._field(field) for field in ("instance", f"shown:{name}")}
        saved = self._post(f"{_EXAM}/draft", form | {f"typed:{name}": text})
        require(not saved.json()["newer"], "a draft was not saved")

    def _post(self, path: str, form: dict[str, str]) -> httpx.Response:
        return self._http.post(path, data=form).raise_for_status()

    def _field(self, name: str) -> str:
        found: list[str] = re.findall(rf'name="{re.escape(name)}" value="([^"]*)"', self._page)
        require(found, f"the workspace has no field {name}")
        return found[0]


def drill(folder: Path, short: bool) -> str:
    size, seconds = (16, 2) if short else (300, 10)
    with serving(folder, size) as (stage, students), ThreadPoolExecutor(size) as threads:
        sources = [word for it in _SOURCES[: 1 if short else None] for word in ("--from", it)]
        stage.command("exam", "create", "midterm", *sources, "--minutes", _MINUTES, "--code", _CODE)
        stage.as_instructor("PATCH", f"{_EXAM}/policy", json={"hidden": False})
        sitters = [_Sitter(stage, login) for login in students]
        drawn = "SELECT count(*) FROM instance"
        wait_until(lambda: stage.query(drawn) == [(size,)], "the start pages drew their instances")

        def spread() -> list[tuple[_Sitter, float]]:
            first = time.monotonic()
            return [(each, first + seconds * n / size) for n, each in enumerate(sitters)]

        has_started, all_in = threading.Semaphore(0), threading.Event()
        starts = [threads.submit(it.start, at, has_started, all_in) for it, at in spread()]
        for _ in sitters:
            has_started.acquire()
        all_in.set()
        for each in starts:
            each.result()
        list(threads.map(_Sitter.answer_the_number, sitters, [n % 2 == 1 for n in range(size)]))
        closes = datetime.now(UTC) + timedelta(seconds=seconds + 0.5)
        stage.as_instructor("PATCH", f"{_EXAM}/policy", json={"closes": closes.isoformat()})
        typing = [threads.submit(it.write_the_function, at) for it, at in spread()]
        killed_at, recovery = _kill_at_the_end(stage)
        for each in typing:
            each.result()
        _audit(stage, sitters)
    lost = [each.lost for each in sitters]
    return (
        f"{size} students pressed Start within {seconds} s, and waited at most "
        f"{max(each.waited for each in sitters):.1f} s for their clock to start; their page came "
        f"{statistics.median(lost):.2f} s later (median), and {max(lost):.2f} s at worst; "
        f"{sum(it.scores == {100} for it in sitters)} drafts of the last {seconds} s were confirmed; "
        f"killed with {killed_at} handed in, and all were graded {recovery:.0f} s later"
    )


def _kill_at_the_end(stage: Stage) -> tuple[int, float]:
    """How many drafts had been handed in by then, and how long the restart and the rest took."""
    handed_in, still_open = (
        "SELECT id FROM submission WHERE is_hand_in",
        "SELECT id FROM sitting WHERE is_open",
    )
    wait_until(lambda: stage.query(handed_in), "a draft was handed in")
    stage.stop(kill=True)
    count, killed = len(stage.query(handed_in)), time.monotonic()
    require(stage.query(still_open), "the kill came after all drafts were handed in")
    stage.start()
    wait_until(lambda: not stage.query(still_open), "all drafts were handed in")
    settle(stage)
    return count, time.monotonic() - killed


def _audit(stage: Stage, sitters: list[_Sitter]) -> None:
    stage.require_sound_storage()
    require(len(stage.query("SELECT DISTINCT ended_at FROM sitting")) == 1, "they ended apart")
    scores = dict(stage.query(_SCORES))
    wrong = [
        (it.login, scores.get(it.login)) for it in sitters if scores.get(it.login) not in it.scores
    ]
    require(not wrong, f"{len(wrong)} grades are not what was saved, such as {wrong[:3]}")
    require(not stage.query("SELECT 1 FROM draft"), "a draft was left behind")
    twice = "SELECT 1 FROM submission GROUP BY instance_id, digest HAVING count(*) > 1"
    require(not stage.query(twice), "a draft was handed in twice")
