"""Finding a key that changes from one run to the next, which would mark right answers wrong."""

import ast
import contextlib
import itertools
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from gengrader.assignments.key import Key
from gengrader.core.errors import AssignmentError
from gengrader.core.text import Text
from gengrader.sandbox.zygote_handle import ONE_BLAS_THREAD

# By question. A list must agree element by element, and a float but for rounding error.
Snapshot = dict[str, Any]
# What to solve, pickled, and for each thing in it the reading of every run.
Runs = tuple[bytes, list[list[Snapshot]]]

SECONDS_FOR_EACH = 5
_PROCESSES = 3
# A set of two strings has the same order in half of all processes.
_PROCESSES_FOR_SETS = 10
_AT_ONCE = 4
_RUNS_AGAIN = 8
_SECONDS_AGAIN = 0.005

_CHANGES = Text(
    "it is not deterministic. On the same input, the key of {ids} changes from one run to another, "
    "so right answers would be marked wrong. In solve() and the graded functions, use no unseeded "
    "random numbers, no clock, no hash() and no order of a set. Draw what is random in draw().",
    "실행할 때마다 결과가 달라집니다. 같은 입력에서도 {ids} 문항의 정답이 바뀌어 맞는 답이 오답으로 "
    "처리될 수 있습니다. solve()와 채점 대상 함수에서는 시드 없는 난수, 현재 시각, hash(), 집합의 "
    "순서를 쓰지 마세요. 무작위 값은 draw()에서 뽑으세요.",
)


class NotDeterministic(AssignmentError):
    """Grading again would only be another throw of the dice."""


def find_nondeterministic(folders: Sequence[Path]) -> dict[Path, Text]:
    """What is wrong with each assignment whose key differs between runs, processes or days.

    One that raises or hangs is not reported here: that marks no one wrong.
    """
    first = _run_process(0, dict.fromkeys(folders))
    samples = {folder: sample for folder, (sample, _) in first.items()}
    with_sets = {folder: sample for folder, sample in samples.items() if _uses_hashes(folder)}
    work = [samples if n < _PROCESSES else with_sets for n in range(1, _PROCESSES_FOR_SETS)]
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        others = list(threads.map(_run_process, itertools.count(1), work))
    faults = {}
    for folder, (_, expected) in first.items():
        changed = {
            id
            for process in (first, *others)
            if folder in process
            for (one, *_), readings in zip(expected, process[folder][1], strict=True)
            for other in readings
            for id in _changed(one, other)
        }
        if changed:
            faults[folder] = _CHANGES.format(ids=", ".join(sorted(changed)))
    return faults


def require_deterministic(key: Key) -> None:
    """The last guard, for an instance on which only now the key turns out to change."""
    one, until = snapshot_of(key), time.process_time() + _SECONDS_AGAIN
    for _ in range(_RUNS_AGAIN):
        if changed := _changed(one, snapshot_of(Key(key.assignment, key.instance))):
            raise NotDeterministic(_CHANGES.format(ids=", ".join(changed)).en)
        if time.process_time() > until:
            return


def snapshot_of(key: Key) -> Snapshot:
    return {
        answer.id: [answer.snapshot(value) for value in sorted(key.accepted(answer), key=repr)]
        for answer in key.assignment.answers
    }


def _changed(one: Snapshot, other: Snapshot) -> list[str]:
    return [id for id in one if not _agree(one[id], other[id])]


def _agree(one: Any, other: Any) -> bool:
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_agree, one, other))
    if isinstance(one, int | tuple):
        return bool(one == other)
    scale = np.abs(np.nan_to_num(one)).max(initial=0)
    return np.shape(one) == np.shape(other) and np.allclose(
        one, other, rtol=0, atol=1e-6 * scale + 1e-12, equal_nan=True
    )


def _uses_hashes(folder: Path) -> bool:
    for file in folder.glob("*.py"):
        with contextlib.suppress(SyntaxError, ValueError):  # A file that is never imported.
            for node in ast.walk(ast.parse(file.read_bytes())):
                name = node.id if isinstance(node, ast.Name) else ""
                if isinstance(node, ast.Set | ast.SetComp) or name in ("set", "frozenset", "hash"):
                    return True
    return False


def _run_process(number: int, samples: Mapping[Path, bytes | None]) -> dict[Path, Runs]:
    """Its number sets its hash seed and its clock, so that the same code gets the same verdict."""
    if not samples:
        return {}
    try:
        finished = subprocess.run(
            [sys.executable, "-P", "-m", "gengrader.assignments.determinism_probe", str(number)],
            input=pickle.dumps(samples),
            capture_output=True,
            env=os.environ | ONE_BLAS_THREAD | {"PYTHONHASHSEED": str(number)},
            timeout=60 + SECONDS_FOR_EACH * len(samples),
            check=True,
        )
    except subprocess.SubprocessError:
        return {}
    runs: dict[Path, Runs] = pickle.loads(finished.stdout)
    return runs
