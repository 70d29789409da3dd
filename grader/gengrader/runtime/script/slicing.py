"""Choosing the statements that some names depend on. When in doubt, a statement stays."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from gengrader.runtime.script.effects import FILES, INTERPRETER, RANDOM_STATE
from gengrader.runtime.script.names import Names
from gengrader.runtime.script.statements import Statement

# Code that uses these can read or write any global without naming it.
_DYNAMIC_WRITERS = {"exec", "globals"}
_DYNAMIC = {"eval", *_DYNAMIC_WRITERS}


@dataclass(frozen=True)
class Slice:
    statements: list[Statement]
    doubtful: set[Statement]  # Kept only because they might change something that is needed.


def slice_for(wanted: Iterable[str], statements: list[Statement], names: Names) -> Slice:
    search = _Search(statements, names)
    search.follow_bindings([*wanted, "*", INTERPRETER])
    certain = set(search.kept)
    search.follow_changes()
    if any(FILES in statement.uses for statement in search.kept):
        search.follow_writers([statement for statement in statements if statement.writes_files])
    if any(statement.uses & _DYNAMIC for statement in search.kept):
        search.kept.update(statements)
    return Slice([s for s in statements if s in search.kept], search.kept - certain)


class _Search:
    """Visits each name and statement once, so that its time is linear in the script's length."""

    def __init__(self, statements: list[Statement], names: Names) -> None:
        self.kept: set[Statement] = set()
        self._data = {*names.data, RANDOM_STATE}
        self._carriers = self._data | names.code
        self._needed: set[str] = set()
        # Names through which a needed, changeable value can be reached.
        self._exposed = [*_DYNAMIC_WRITERS]
        self._binders = defaultdict(list)
        self._users = defaultdict(list)
        for statement in statements:
            for name in statement.binds:
                self._binders[name].append(statement)
            for name in statement.uses:
                self._users[name].append(statement)

    def follow_bindings(self, names: Iterable[str]) -> None:
        pending = list(names)
        for name in pending:
            if name in self._needed:
                continue
            self._needed.add(name)
            if name in self._data:
                self._exposed.append(name)
            for statement in self._binders[name]:
                if statement not in self.kept:
                    self.kept.add(statement)
                    pending += statement.uses

    def follow_writers(self, writers: list[Statement]) -> None:
        """Whatever may write a file, itself or through a function, may write one that is read."""
        seen = set(writers)
        for statement in writers:
            self.kept.add(statement)
            self.follow_bindings(statement.uses)
            for name in statement.binds if statement.later else ():
                users = [user for user in self._users[name] if user not in seen]
                seen.update(users)
                writers += users
        self.follow_changes()

    def follow_changes(self) -> None:
        seen: set[str] = set()
        passed_on: set[Statement] = set()
        for name in self._exposed:
            if name in seen:
                continue
            seen.add(name)
            for statement in self._users[name]:
                if name in statement.acts_on and statement not in self.kept:
                    self.kept.add(statement)
                    self.follow_bindings(statement.uses)
                if statement not in passed_on:
                    passed_on.add(statement)
                    # It may store an alias in what it binds or acts on, or define a way to it.
                    self._exposed += (statement.binds | statement.acts_on) & self._carriers
