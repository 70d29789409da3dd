"""Reading a student's files, and choosing the statements of each that must run."""

import ast
import builtins
from collections.abc import Mapping
from dataclasses import dataclass, field

from gengrader.runtime.script.cells import Cell, TooBig, cells_of, written_files
from gengrader.runtime.script.effects import add_effects
from gengrader.runtime.script.failures import Places
from gengrader.runtime.script.names import Names, classify
from gengrader.runtime.script.slicing import Slice, slice_for
from gengrader.runtime.script.statements import Statement, imports_in, statements_of
from gengrader.sandbox.protocol import Failure

MAIN = "__main__"


@dataclass
class Program:
    """Each module's slice, or the error that importing it should raise."""

    modules: dict[str, Slice | Exception] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)  # All that the main file binds.
    broken_cells: list[tuple[Cell, Failure]] = field(default_factory=list)


def read_program(
    main: str, sources: Mapping[str, str | None], wanted: list[str], places: Places
) -> Program:
    """Raises if the main file cannot be read; a broken helper costs only those who import it."""
    program = Program()
    files = dict(sources)
    cells = cells_of(main, files[main])
    written = written_files(cells)
    files |= written
    parsed = {MAIN: _read(cells, program, places, is_main=True)}
    if "solution.py" in written:
        # The notebook writes the solution as a file, and may never import it.
        prelude = Cell(main, 0, "from solution import *")
        parsed[MAIN] = statements_of(prelude, is_main=True) + parsed[MAIN]
    _spare_definitions(parsed[MAIN])
    program.names = {name for statement in parsed[MAIN] for name in statement.binds}
    unread = [MAIN]
    for module in unread:
        for helper in _imported_by(parsed[module]):
            file = f"{helper}.py"
            if file in files and helper not in parsed and helper not in program.modules:
                try:
                    parsed[helper] = _read(cells_of(file, files[file]), program, places)
                    unread.append(helper)
                except (SyntaxError, TooBig) as error:
                    program.modules[helper] = error
    program.modules |= _slices(parsed, wanted)
    return program


def _read(
    cells: list[Cell], program: Program, places: Places, *, is_main: bool = False
) -> list[Statement]:
    places.add(cells)
    statements = []
    for cell in cells:
        try:
            statements += statements_of(cell, is_main=is_main)
        except (RecursionError, MemoryError):
            raise TooBig from None
        except SyntaxError as error:
            if not cell.number:
                raise
            # As in Jupyter, the other cells still run.
            program.broken_cells.append((cell, places.of_error(error)))
    return statements


def _imported_by(statements: list[Statement]) -> set[str]:
    return {package for s in statements for package, _ in imports_in(s.now + s.later)}


def _slices(parsed: dict[str, list[Statement]], graded: list[str]) -> dict[str, Slice]:
    helpers = set(parsed) - {MAIN}
    offered = {helper: _offered_by(helper, parsed) for helper in helpers}
    names = {module: classify(statements, offered) for module, statements in parsed.items()}
    for module, statements in parsed.items():
        for statement in statements:
            add_effects(statement, names[module])
    wanted = {MAIN: set(graded)}
    slices = {}
    pending = [MAIN]
    while pending:
        module = pending.pop()
        slices[module] = slice_for(wanted[module], parsed[module], names[module])
        kept = slices[module].statements
        imported = _imported_by(kept) & helpers
        asked = _asked_of_helpers(kept, wanted[module]) if imported else set()
        for helper in imported:
            if helper not in wanted or not asked <= wanted[helper]:
                wanted[helper] = wanted.get(helper, set()) | asked
                pending.append(helper)
    return slices


def _offered_by(helper: str, parsed: dict[str, list[Statement]]) -> Names:
    """As seen from outside: its experiments' data is left out, since no one else names it."""
    statements = parsed[helper]
    own = classify(statements, {})
    keeps_state = any(statement.later and statement.uses & own.data for statement in statements)
    if keeps_state or _imported_by(statements) & parsed.keys():
        return Names({}, set(), own.data | own.code | own.libraries.keys())
    others = [statement for module in parsed.keys() - {helper} for statement in parsed[module]]
    return Names({}, own.code, own.data & _asked_of_helpers(others, set()))


def _spare_definitions(statements: list[Statement]) -> None:
    """Importing the file, as the example tests do, skips the main guard. So what stands under it
    may supply a name that is missing, but does not replace one."""
    defined = set(dir(builtins))
    for statement in statements:
        if not statement.is_guarded:
            defined |= statement.binds
        elif statement.binds != {"*"}:
            statement.spares = statement.binds & defined
            statement.binds -= defined


def _asked_of_helpers(kept: list[Statement], wanted: set[str]) -> set[str]:
    nodes = [node for statement in kept for node in statement.now + statement.later]
    asked = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    asked |= {alias.name for _, alias in imports_in(nodes)}
    return asked.union(wanted, *(statement.uses for statement in kept)) if "*" in asked else asked
