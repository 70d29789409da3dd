"""The exercise that every peer grades, and how one is installed and run."""

import importlib.metadata
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.stage import COURSE, HOEFFDING
from gengrader.functions.trials import draw_trials

VENVS = Path(sys.prefix) / "peers"

RIGHT = """import math
import numpy as np

def tail_bound(n, epsilon, m=1):
    return min(1.0, 2 * m * np.exp(-2 * n * epsilon**2))

def confidence_width(n, delta, m=1):
    return np.sqrt(np.log(2 * m / delta) / (2 * n))

def sample_size(epsilon, delta, m=1):
    return math.ceil(math.log(2 * m / delta) / (2 * epsilon**2))
"""
_WRONG = RIGHT.replace("math.ceil", "math.floor")

# By function: expressions that are True for a right solution.
CHECKS = {
    trial.function.id: [
        f"bool(abs({trial.function.id}{case} / {float(expected)!r} - 1) < 1e-9)"
        for case, expected in zip(trial.cases, trial.expected, strict=True)
    ]
    for trial in draw_trials(COURSE[HOEFFDING], 0)[:3]
}

Run = Callable[[str], str]  # Runs the peer with these arguments, and gives what it printed.


@dataclass(frozen=True)
class Peer:
    package: str
    version: str
    program: str
    set_up: Callable[[Path, Run], object]
    hand_in: Callable[[Path, str], object]
    arguments: str
    has_full_marks: Callable[[Path, str], bool]


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def write_solution(folder: Path, source: str) -> None:
    write(folder / "solution.py", source)


def prepared(peer: Peer, scratch: Path) -> Path:
    """A folder that is ready to grade in, once the peer has shown that it can fail a solution."""
    venv = VENVS / f"{peer.package}-{peer.version}"
    if not (venv / "bin" / peer.program).exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        wanted = [
            f"{peer.package}=={peer.version}",
            f"numpy=={importlib.metadata.version('numpy')}",
        ]
        subprocess.run([venv / "bin/pip", "install", "--quiet", *wanted, "ipykernel"], check=True)
    folder = scratch / peer.package
    folder.mkdir()
    peer.set_up(folder, lambda arguments: _run(peer, folder, arguments))
    peer.hand_in(folder, _WRONG)
    if peer.has_full_marks(folder, _run(peer, folder, peer.arguments)):
        raise SystemExit(f"{peer.package} passed a wrong solution")
    return folder


def verdict_seconds(peer: Peer, ready: Path) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(ready, Path(scratch) / "course"))
        peer.hand_in(folder, f"{RIGHT}# {secrets.token_hex(8)}\n")
        started = time.perf_counter()
        printed = _run(peer, folder, peer.arguments)
        seconds = time.perf_counter() - started
        if not peer.has_full_marks(folder, printed):
            raise SystemExit(f"{peer.package} did not pass a right solution:\n{printed}")
    return seconds


def _run(peer: Peer, folder: Path, arguments: str) -> str:
    programs = VENVS / f"{peer.package}-{peer.version}" / "bin"
    environment = {"PATH": f"{programs}:{os.defpath}", "HOME": str(folder), "LANG": "C.UTF-8"}
    command = [str(programs / peer.program), *arguments.split()]
    finished = subprocess.run(
        command,
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )
    return finished.stdout + finished.stderr
