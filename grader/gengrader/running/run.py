"""One run: assignment, instance, files and a target in, what the student sees out."""

import dataclasses
import functools
import itertools
from collections.abc import Callable
from typing import Literal

from gengrader.assignments.assignment import Assignment, deliverables_of
from gengrader.core.files import Files
from gengrader.core.instance import StoredInstance, restore
from gengrader.core.result import FailedCase
from gengrader.functions.sources import NoCode, choose_sources, readable_files, shipped_modules
from gengrader.running import hints
from gengrader.running.attempts import Attempt, again, examples_of
from gengrader.running.display import fault_of, output_of
from gengrader.running.fonts import fonts
from gengrader.running.result import RunFile, RunResult, Status, Tried
from gengrader.sandbox.protocol import FailureKind
from gengrader.sandbox.runner import Sandbox
from gengrader.sandbox.runs.protocol import CPU_SECONDS, Run
from gengrader.sandbox.runs.transcript import Outcome
from gengrader.sandbox.runs.watching import watch

Target = Literal["script", "examples"] | FailedCase

_STATUSES: dict[FailureKind, Status] = {
    "timeout": "timeout",
    "asleep": "timeout",
    "memory": "memory",
}


def run_code(
    assignment: Assignment,
    stored: StoredInstance,
    files: Files,
    sandbox: Sandbox,
    target: Target = "script",
    cpu_seconds: float = CPU_SECONDS,
    *,
    language: str = "en",
    is_stopped: Callable[[], bool] = bool,
) -> RunResult:
    """Whatever the student sent gives a RunResult; an exception is our fault or the author's.

    The code has the lowest priority. `is_stopped` is asked about forty times a second.
    Give runs a `Sandbox` of their own: where Linux groups processes by session, the zygote and all
    its later children get that priority too.
    """
    assignment = assignment.as_drawn(stored)
    deliverables = deliverables_of(assignment, stored)
    chosen = choose_sources(deliverables, files)
    if isinstance(chosen, NoCode):
        return RunResult(
            "crashed", hint=hints.NO_CODE if chosen.verdict == "missing" else chosen.reason
        )
    main, sources = chosen
    sources |= shipped_modules(assignment.folder, deliverables)
    instance = functools.cache(lambda: restore(stored))
    readers = readable_files(assignment.folder, deliverables, files, instance)
    lent = fonts(can_open_files=sandbox.mode != "seccomp")
    outputs = [name for names in deliverables.outputs.values() for name in names]
    run = Run(main, sources, list(readers), list(lent), assignment.packages, cpu_seconds, outputs)
    attempts: list[Attempt] = []
    if target != "script":
        is_case = isinstance(target, FailedCase)
        attempts = (
            [again(target)] if isinstance(target, FailedCase) else examples_of(assignment, language)
        )
        if not attempts:
            return RunResult("finished", hint=hints.NO_EXAMPLES, script=main)
        # A case is held to what its question rules out. The handout's examples are not.
        asked = [f for f in assignment.functions if is_case and f.id == attempts[0].name]
        run = dataclasses.replace(
            run,
            snippets=[attempt.snippet for attempt in attempts],
            functions=[function.id for function in assignment.functions],
            without=[name for function in asked for name in function.without],
        )
    readers |= {f"/{name}": read for name, read in lent.items()}
    transcript = watch(sandbox, run, readers, is_stopped)
    assert transcript.ending is not None
    failure = transcript.ending.failure
    status = _STATUSES.get(failure.kind, "crashed") if failure else "finished"
    return RunResult(
        "stopped" if transcript.is_stopped else status,
        output_of(transcript, run),
        *fault_of(transcript.ending, run),
        hint=hints.hint_for(transcript, run),
        figures=[RunFile(f"figure-{n}.png", png) for n, png in enumerate(transcript.figures, 1)],
        files=[RunFile(*each) for each in transcript.files.items() if target == "script"],
        tried=[_tried(*pair, run) for pair in itertools.zip_longest(attempts, transcript.outcomes)],
        script=main,
        seconds=transcript.seconds,
    )


def _tried(attempt: Attempt, outcome: Outcome | None, run: Run) -> Tried:
    tried = functools.partial(Tried, attempt.name, attempt.code, expected=attempt.expected)
    if outcome is None:
        return tried(False, hints.NOT_REACHED)
    if failure := outcome.failure:
        if failure.kind == "package" and not (attempt.snippet.function or failure.line):
            return tried(None, hints.NEEDS_PYTEST)
        message = hints.cause_of(failure, run) or hints.RAISED
        return tried(False, message, **fault_of(outcome, run)._asdict())
    passed, message, got = attempt.judge(outcome.value)
    return tried(passed, message, got=got)
