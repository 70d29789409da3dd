"""Carrying an error forward: is a function right, given the wrong function that it calls?

The reference is run out here with the student's wrong function in place of its own, and must then
give the student's results. So the sandbox gets only more inputs, and never a right value.
"""

import dataclasses
from collections.abc import Mapping

import numpy as np

from gengrader.functions.calling import Trial
from gengrader.functions.following import follows_from, may_rest_on
from gengrader.result import Check
from gengrader.sandbox.conversation import Conversation, NeedsScience, Stopped
from gengrader.sandbox.protocol import Job, Outcome
from gengrader.sandbox.runner import Sandbox
from gengrader.sandbox.values import Other, Value

_FAULTY = ("wrong", "crashed")


def causes_of_faults(
    trials: list[Trial],
    checks: list[Check],
    outcomes: Mapping[str, Outcome],
    job: Job,
    sandbox: Sandbox,
    slice_seconds: float | None,
) -> dict[str, list[str]]:
    """For each function that is right but for those that it calls, the ids of those."""
    faulty = {check.id for check in checks if check.verdict in _FAULTY}
    by_id = {trial.function.id: trial for trial in trials}
    attempts = [id for id in by_id if id in faulty and _is_an_attempt(outcomes[id].values)]
    causes = {}
    for id in (id for id in by_id if id in faulty):
        suspects = [each for each in attempts if each in may_rest_on(id, by_id)]
        if not suspects:
            continue
        involved = [id, *suspects]
        calls = [
            dataclasses.replace(each, cases=(), without=())
            for each in job.calls
            if each.name in involved
        ]
        needs_science = any(outcomes[each].kit == "science" for each in involved)
        with sandbox.conversation(
            dataclasses.replace(job, calls=calls),
            "science" if needs_science else "plain",
            slice_seconds,
        ) as conversation:
            try:
                loaded = conversation.outcomes().get(id)
                if loaded is None or loaded.failure:
                    continue
                conversation.allow(2 * sum(each.seconds for each in calls))
                causes[id] = _causes(id, suspects, by_id, conversation, slice_seconds)
            except (Stopped, NeedsScience):
                continue
    return {id: called for id, called in causes.items() if called}


def _causes(
    id: str,
    suspects: list[str],
    trials: Mapping[str, Trial],
    conversation: Conversation,
    slice_seconds: float | None,
) -> list[str]:
    # Its results are fixed before the sandbox sees anything that the reference has worked out.
    results = [conversation.call(id, case, suspects) for case in trials[id].cases]
    called = [each for each in suspects if any(each in result.reached for result in results)]
    values = [result.value for result in results if not result.raised]
    varies = _is_an_attempt(values) or not _is_an_attempt(trials[id].expected)
    if not called or not varies or 2 * len(values) < len(results):
        return []
    does_follow = follows_from(id, called, trials, results, conversation, slice_seconds)
    return called if does_follow else []


def _is_an_attempt(values: list[Value]) -> bool:
    """A placeholder, such as a constant or an array of zeros, carries nothing."""
    seen: set[float] = set()
    pending = list(values)
    for value in pending:
        if isinstance(value, list | tuple):
            pending += value
        elif value is not None and not isinstance(value, Other):
            numbers = np.asarray(value, dtype=np.float64)
            seen.update(np.unique(numbers[np.isfinite(numbers)])[:2].tolist())
    return len(seen) > 1
