"""Whether a draft's code has a syntax error that the code before it had not."""

from dataclasses import dataclass

from gengrader.assignments.assignment import Assignment
from gengrader.functions.sources import NoCode, choose_sources
from gengrader.matching.deliverables import Deliverables
from gengrader.sandbox.runner import Sandbox
from genserver.workers.versions import Version


@dataclass(frozen=True)
class BreaksCodeJob:
    version: Version
    deliverables: Deliverables
    before: dict[str, bytes]
    after: dict[str, bytes]

    def run(self, assignment: Assignment, sandbox: Sandbox) -> bool:
        def can_parse(files: dict[str, bytes]) -> bool:
            chosen = choose_sources(self.deliverables, files)
            return not isinstance(chosen, NoCode) and sandbox.can_parse(*chosen)

        return not can_parse(self.after) and can_parse(self.before)
