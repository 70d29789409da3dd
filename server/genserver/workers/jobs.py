"""What a grading process can be asked to do."""

from dataclasses import dataclass
from typing import Protocol, TypeVar

from gengrader.assignments.assignment import Assignment
from gengrader.assignments.issuing import fair_key
from gengrader.assignments.key import Key
from gengrader.core.instance import StoredInstance, restore, store
from gengrader.core.result import Result
from gengrader.grading.submission import grade
from gengrader.sandbox.replies import OutOfSlice
from gengrader.sandbox.runner import Sandbox

Output_co = TypeVar("Output_co", covariant=True)
Drawn = tuple[StoredInstance, dict[str, float]]  # With its key.


class Job(Protocol[Output_co]):
    @property
    def assignment(self) -> str: ...

    def run(self, assignment: Assignment, sandbox: Sandbox) -> Output_co: ...


@dataclass(frozen=True)
class DrawJob:
    assignment: str
    seed: int
    practice_for: StoredInstance | None = None

    def run(self, assignment: Assignment, sandbox: Sandbox) -> Drawn:

        graded = restore(self.practice_for) if self.practice_for else None
        key = fair_key(assignment, self.seed, graded)
        return store(key.instance, is_practice=graded is not None), key.precise_numbers()


@dataclass(frozen=True)
class SolveJob:
    assignment: str
    instance: StoredInstance

    def run(self, assignment: Assignment, sandbox: Sandbox) -> dict[str, float]:

        return Key(assignment, restore(self.instance)).precise_numbers()


@dataclass(frozen=True)
class HandoutJob:
    assignment: str
    instance: StoredInstance
    language: str

    def run(self, assignment: Assignment, sandbox: Sandbox) -> dict[str, bytes]:
        # Here, so that the web process does not hold the Markdown libraries in memory.
        from gengrader.handout.files import handout_files

        return handout_files(assignment, self.instance, self.language)


@dataclass(frozen=True)
class GradeJob:
    assignment: str
    instance: StoredInstance
    files: dict[str, bytes]
    seed: int
    slice_seconds: float | None = None

    def run(self, assignment: Assignment, sandbox: Sandbox) -> Result | None:
        """None if the code needs more than its slice."""

        try:
            return grade(
                assignment, self.instance, self.files, self.seed, sandbox, self.slice_seconds
            )
        except OutOfSlice:
            return None
