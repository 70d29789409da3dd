"""How a wrong function behaves on probes: inputs that are the same for the whole class.

The probes run in a child of their own, and nothing of that run reaches the student.
"""

import dataclasses
import hashlib
import re
import zlib
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gengrader.core.files import Files
from gengrader.core.instance import Instance
from gengrader.core.text import quoted
from gengrader.core.traits import Example, Finding, Traits, label
from gengrader.functions.arguments import Packer
from gengrader.functions.excerpts import excerpt_of
from gengrader.functions.formatting import show_call
from gengrader.functions.graded import CodeAssignment, GradedFunction
from gengrader.functions.judge import job_for
from gengrader.functions.mismatches import show_value
from gengrader.functions.results import simplified, snapshot
from gengrader.functions.sources import NoCode, choose_sources
from gengrader.functions.trials import Trial
from gengrader.matching.deliverables import Deliverables
from gengrader.sandbox.protocol import FunctionRun
from gengrader.sandbox.runner import Sandbox
from gengrader.sandbox.values import Value

_DIMENSIONS = 4  # Of the point that stands for all its wrong results.
_TINY = 1e-9  # Below this, a result is rounding error around 0.
_MOST_SHOWN = 1000
_UNGROUPED = Finding(Traits(), Example("", ""))


def probe_functions(
    assignment: CodeAssignment,
    ids: Collection[str],
    instance: Callable[[], Instance],
    deliverables: Deliverables,
    files: Files,
    seed: int,
    sandbox: Sandbox,
    slice_seconds: float | None,
    is_hurried: bool,
) -> dict[str, Finding]:
    """Code that is right on every probe, or that differs between two runs, has no traits.

    In a hurry, only a crash is run again: chance hardly gives a group's results on every probe.
    """
    trials = [_probes(assignment, it) for it in assignment.functions if it.id in ids]
    if not trials or isinstance(chosen := choose_sources(deliverables, files), NoCode):
        return {}

    def run(trials: list[Trial], seed: int) -> dict[str, Finding]:
        job = job_for(assignment, trials, chosen, instance, deliverables, files, seed)
        runs = sandbox.run(job, slice_seconds, lambda: [it.expected for it in trials])
        return {it.function.id: _finding(it, runs[it.function.id]) for it in trials}

    found = run(trials, seed)
    doubted = "raises" if is_hurried else ("raises", "returns", "unloaded")
    again = [it for it in trials if found[it.function.id].traits.exact.startswith(doubted)]
    for id, second in run(again, seed + 1).items():
        if not any(map(found[id].traits.each[0].is_like, second.traits.each)):
            found[id] = _UNGROUPED
    return {
        id: Finding(it.traits, dataclasses.replace(it.example, code=excerpt_of(id, *chosen)))
        if it.traits.exact
        else it
        for id, it in found.items()
    }


def _probes(assignment: CodeAssignment, function: GradedFunction) -> Trial:
    """By its author's name for it, so that an exam has the probes of its source."""
    rng = np.random.default_rng(zlib.crc32(function.written.__name__.encode()))
    return Trial(function, rng, Packer(assignment, function))


def _finding(trial: Trial, run: FunctionRun) -> Finding:
    failure, function = run.failure, trial.function
    results = enumerate(zip(trial.cases, trial.expected, run.values, strict=False))
    wrong = [at for at, (case, right, got) in results if function.mismatch(case, right, got)]
    if (failure and failure.kind != "exception") or not (wrong or failure):
        return _UNGROUPED
    forms, numbers = [], []
    for at in wrong:
        form, features = _summary(trial.expected[at], run.values[at])
        forms.append((at, form))
        numbers += features
    digest = hashlib.sha256(repr((forms, len(run.values))).encode()).hexdigest()[:20]
    point = [round(_mixed(np.array(numbers), way), 7) for way in range(_DIMENSIONS)]
    if failure:
        at, got = len(run.values), failure.error
        error = quoted(re.split(r"[:\s]", got, maxsplit=1)[0], 60)
        exact = label("unloaded" if failure.at_top_level else "raises", error, digest)
    else:
        at, got = wrong[0], show_value(run.values[wrong[0]])
        exact = label("returns", apart=digest)
    setup, call = show_call(trial, trial.cases[at])
    expected = show_value(simplified(trial.expected[at]))
    shown = "\n".join(quoted(line, _MOST_SHOWN) for line in "\n".join([*setup, call]).split("\n"))
    example = Example(quoted(got, _MOST_SHOWN), quoted(expected, _MOST_SHOWN), shown)
    return Finding(Traits(exact, point), example)


def _summary(expected: Any, got: Value) -> tuple[Sequence[object], list[float]]:
    """What must be equal, and two numbers that rounding error hardly moves."""
    is_row = isinstance(got, list) or (isinstance(got, np.ndarray) and got.ndim > 0)
    parts: Any = got
    form: list[object] = []
    sizes, patterns = [], []
    for leaf in snapshot(tuple(parts) if is_row and isinstance(expected, tuple) else got):
        if isinstance(leaf, tuple):
            form.append(leaf)
            continue
        numbers = np.asarray(leaf, dtype=float)
        is_finite = np.isfinite(numbers)
        form.append((numbers.shape, np.flatnonzero(~is_finite).tolist()))
        finite = np.where(is_finite, numbers, 0).ravel()
        size = max(np.abs(finite).max(initial=0), _TINY)
        sizes.append(np.log(size))
        patterns.append(_mixed(finite / size, 0))
    return form, [_mixed(np.array(sizes), 1), _mixed(np.array(patterns), 2)]


def _mixed(numbers: NDArray[Any], way: int) -> float:
    """A sum with weights that follow no pattern, so that any real difference shows in it."""
    places = np.arange(1, numbers.size + 1)
    weights = np.sin(places * (places + way + 1.0) % 1009 + way)
    return float(numbers @ (weights + np.sign(weights) / 2) / np.sqrt(max(numbers.size, 1)))
