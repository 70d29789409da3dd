"""The job that finds what a submission's wrong answers may share with those of others."""

import logging
from dataclasses import dataclass

from gengrader.assignments.assignment import Assignment
from gengrader.core.instance import StoredInstance
from gengrader.core.traits import Finding
from gengrader.grading.examining import examine
from gengrader.sandbox.protocol import SandboxError
from gengrader.sandbox.replies import OutOfSlice
from gengrader.sandbox.runner import Sandbox
from genserver.workers.versions import Version

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ExamineJob:
    version: Version
    instance: StoredInstance
    files: dict[str, bytes]
    ids: list[str]
    seed: int
    slice_seconds: float | None = None
    is_hurried: bool = False  # A verdict waits for it.

    def run(self, assignment: Assignment, sandbox: Sandbox) -> dict[str, Finding] | None:
        """None if the code needs more than its slice."""
        given = (self.instance, self.files, self.ids, self.seed, sandbox, self.slice_seconds)
        try:
            return examine(assignment, *given, self.is_hurried)
        except OutOfSlice:
            return None
        except SandboxError:
            raise
        except Exception:  # No grade rests on it, so staff are not told that grading has failed.
            log.exception("wrong answers to %s could not be examined", self.version.id)
            return {}
