"""Saving what can be read of a script whose time ran out in the middle of a line."""

import re
import textwrap
from dataclasses import dataclass

from gengrader.assignments.assignment import Assignment
from gengrader.core.files import SOLUTION
from gengrader.sandbox.runner import Sandbox
from genserver.workers.versions import Version

_MOST_PARTS = 60  # Each costs a look in the sandbox, since only that parses a student's code.
# With its decorators, and all that is indented below it.
_DEFINITION = re.compile(r"^((?:@.*\n){0,9}(?:def|class) .*\n(?:(?:[ \t#)].*)?\n)*)", re.MULTILINE)
_NAME = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class MendScriptJob:
    version: Version
    script: str
    earlier: str  # The one that they last submitted.

    def run(self, assignment: Assignment, sandbox: Sandbox) -> str | None:
        """None if it is sound. Otherwise each broken part is a comment, and a broken definition is
        as it was submitted. With too many parts, it is the earlier script."""

        def can_parse(code: str) -> bool:
            return not code.strip() or sandbox.can_parse(SOLUTION, {SOLUTION: code})

        def mended(part: str) -> str:
            if can_parse(part):
                return part
            before = submitted.get(_name_of(part), "")
            return textwrap.indent(part, "# ") + (before if can_parse(before) else "")

        if can_parse(self.script):
            return None
        submitted = {name: it for it in _parts(self.earlier) if (name := _name_of(it))}
        parts = _parts(self.script)
        return "".join(map(mended, parts)) if len(parts) <= _MOST_PARTS else self.earlier


def _parts(script: str) -> list[str]:
    """Each definition, and each stretch between two."""
    return [part for part in _DEFINITION.split(script.replace("\r\n", "\n") + "\n") if part]


def _name_of(part: str) -> str:
    return found[1] if (found := _NAME.search(part)) else ""
