"""The job that examines a submission's unexplained wrong answers, and the row that keeps what it found.

The row lies beside the result, so no result is changed and no regrade sees a difference.
"""

import dataclasses
from collections.abc import Collection, Mapping, Sequence

from gengrader.core.traits import Finding
from genserver.db.models import Examination
from genserver.features.hints.matching import Check, is_unexplained, name_of
from genserver.workers.examine_job import ExamineJob
from genserver.workers.jobs import GradeJob


def unexplained(checks: Sequence[Check]) -> dict[str, str]:
    """The questions' names, by the ids of their checks."""
    return {it["id"]: name_of(it) for it in checks if is_unexplained(it["verdict"], it["mistake"])}


def examine_job(graded: GradeJob, ids: Collection[str]) -> ExamineJob | None:
    """Without the questions that the student was asked in other words, whose key was another."""
    reworded = {id for each in graded.earlier for id in each.ids}
    if not (graded.fits and (left := [id for id in ids if id not in reworded])):
        return None
    return ExamineJob(graded.version, graded.instance, graded.files, left, graded.seed)


def new_examination(
    submission_id: int,
    result_id: int,
    basis: str,
    checks: Sequence[Check],
    found: Mapping[str, Finding],
    *,
    is_complete: bool,
) -> Examination:
    named = {name: found[id] for id, name in unexplained(checks).items() if id in found}
    return Examination(
        submission_id=submission_id,
        result_id=result_id,
        basis=basis,
        is_complete=is_complete,
        solved=[name_of(check) for check in checks if check["verdict"] == "correct"],
        traits={name: dataclasses.asdict(it.traits) for name, it in named.items()},
        examples={name: dataclasses.asdict(it.example) for name, it in named.items()},
    )
