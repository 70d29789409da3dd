"""A class starts an exam within seconds, and the server is killed as it hands their drafts in."""

import io
import json
import re
import statistics
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

from drills.checks import require, wait_until
from drills.ledger import settle
from drills.stage import Stage, serving

_EXAM, _CODE, _MINUTES = "/assignments/midterm", "sample", 60
_SOURCES = ("steady", "hoeffding-bound:tail_bound,tail", "bias-variance-decomposition:bias2")
_SCORES = """
    SELECT login, score / 1000, attempts_used FROM standing JOIN person ON person.id = person_id
    WHERE assignment = 'midterm'
"""


@dataclass
class _Sitter:
    login: str
    browser: httpx.Client
    waited: float = 0  # Before their clock started.
    lost: float = 0  # From then until they had the workspace and the statement.
    page: str = ""

    def field(self, name: str) -> str:
        found = re.search(rf'name="{re.escape(name)}" value="([^"]*)"', self.page)
        require(found, f"the workspace has no field {name}")
        return found[1] if found else ""


def drill(folder: Path, short: bool) -> str:
    size, seconds = (24, 1) if short else (300, 10)
    with serving(folder, size) as (stage, students), ThreadPoolExecutor(size) as threads:
        sources = [word for source in _SOURCES for word in ("--from", source)]
        stage.command("exam", "create", "midterm", *sources, "--minutes", _MINUTES, "--code", _CODE)
        stage.as_instructor("PATCH", f"{_EXAM}/policy", json={"hidden": False})
        sitters = [_take_a_seat(stage, login) for login in students]
        first = time.monotonic()
        moments = [first + seconds * number / size for number in range(size)]
        list(threads.map(_start, sitters, moments))
        list(threads.map(_work, [stage] * size, sitters, range(size)))
        killed_at, recovery = _end_together(stage)
        # Every other student had submitted a part, so the hand-in is their second submission.
        promised = {(login, 100, 1 + number % 2) for number, login in enumerate(students)}
        differing = promised ^ set(stage.query(_SCORES))
        require(not differing, f"{len(differing)} grades differ, such as {sorted(differing)[:3]}")
        require(not stage.query("SELECT 1 FROM draft"), "a draft was left behind")
        stage.require_sound_storage()
    lost = [each.lost for each in sitters]
    return (
        f"{size} students pressed Start within {seconds} s and waited at most "
        f"{max(each.waited for each in sitters):.1f} s for their clock; the exam was before them "
        f"{statistics.median(lost):.2f} s after it started, and {max(lost):.2f} s at worst; killed "
        f"with {killed_at} drafts handed in; all {size} were graded {recovery:.0f} s after the restart"
    )


def _take_a_seat(stage: Stage, login: str) -> _Sitter:
    """They sign in, and wait on the page that asks for the code."""
    browser = httpx.Client(
        base_url=stage.http.base_url,
        timeout=300,
        trust_env=False,
        verify=False,
        follow_redirects=True,
    )
    browser.post("/sign-in", data={"token": stage.tokens[login], "next": _EXAM}).raise_for_status()
    return _Sitter(login, browser)


def _start(sitter: _Sitter, moment: float) -> None:
    time.sleep(max(moment - time.monotonic(), 0))
    pressed = datetime.now(UTC)
    sitter.page = (
        sitter.browser.post(f"{_EXAM}/start", data={"code": _CODE}).raise_for_status().text
    )
    sitter.browser.get(_EXAM).raise_for_status()
    ready = datetime.now(UTC)
    clock = sitter.browser.get(f"{_EXAM}/clock").raise_for_status().json()
    started, ends = (datetime.fromisoformat(clock[name]) for name in ("started_at", "ends_at"))
    require(ends - started == timedelta(minutes=_MINUTES), f"{sitter.login} got {ends - started}")
    sitter.waited, sitter.lost = (
        (started - pressed).total_seconds(),
        (ready - started).total_seconds(),
    )


def _work(stage: Stage, sitter: _Sitter, number: int) -> None:
    handout = stage.request(sitter.login, "GET", f"{_EXAM}/handout").raise_for_status()
    x = json.loads(zipfile.ZipFile(io.BytesIO(handout.content)).read("instance.json"))["x"]
    typed = {"twice": str(2 * x), "solution.py": f"def double(x):\n    return x + x  # {number}\n"}
    if number % 2:
        sheet = {"files": ("answers.yaml", f"twice: {typed.pop('twice')}")}
        stage.request(sitter.login, "POST", f"{_EXAM}/submissions", files=sheet).raise_for_status()
    form = {f"typed:{name}": text for name, text in typed.items()}
    form |= {f"shown:{name}": sitter.field(f"shown:{name}") for name in typed}
    form["instance"] = sitter.field("instance")
    saved = sitter.browser.post(f"{_EXAM}/draft", data=form).raise_for_status()
    require(not saved.json()["newer"], "a draft was not saved")


def _end_together(stage: Stage) -> tuple[int, float]:
    """How many drafts had been handed in at the kill, and how long the rest then took."""
    handed_in = "SELECT id FROM submission WHERE is_hand_in"
    closes = datetime.now(UTC) + timedelta(seconds=1)
    stage.as_instructor("PATCH", f"{_EXAM}/policy", json={"closes": closes.isoformat()})
    wait_until(lambda: stage.query(handed_in), "a draft was handed in")
    stage.stop(kill=True)
    killed_at = len(stage.query(handed_in))
    require(stage.query("SELECT 1 FROM draft"), "the kill came after all drafts were handed in")
    restarted = time.monotonic()
    stage.start()
    wait_until(lambda: not stage.query("SELECT 1 FROM sitting WHERE is_open"), "all was handed in")
    settle(stage)
    require(len(stage.query("SELECT DISTINCT ended_at FROM sitting")) == 1, "they ended apart")
    return killed_at, time.monotonic() - restarted
