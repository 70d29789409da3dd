"""One file that stands alone, made of some of our functions and all of ours that they need.

So the example tests read a student's code with the grader's own logic, and cannot drift from it.
"""

import ast
import functools
import importlib.util
from collections.abc import Iterator
from pathlib import Path

from gengrader.runtime.script.cells import Cell
from gengrader.runtime.script.names import classify
from gengrader.runtime.script.slicing import slice_for
from gengrader.runtime.script.statements import IMPORTS, Statement, statements_of

# A student's own Python is the one that their code was written for, and needs no second parser.
_IN_PLACE_OF = {"parse_any_version": "parse"}


@functools.cache
def bundled(module: str, *names: str) -> str:
    parts = list(dict.fromkeys(_needed(module, names)))
    imports = {ast.unparse(part.node) for _, part in parts if isinstance(part.node, IMPORTS)}
    own = [(home, part) for home, part in parts if not isinstance(part.node, IMPORTS)]
    homes: dict[str, str] = {}
    for home, part in own:
        for name in [part.node.name] if isinstance(part.node, ast.ClassDef) else part.binds:
            if homes.setdefault(name, home) != home:
                raise ValueError(f"{name} is in both {home} and {homes[name]}: rename one")
    # What only annotations name is left out.
    header = "\n".join(["from __future__ import annotations\n", *sorted(imports)])
    return "\n\n\n".join([header, *(_text_of(home, part.node) for home, part in own)]) + "\n"


def _needed(module: str, names: tuple[str, ...]) -> Iterator[tuple[str, Statement]]:
    _, statements = _read(module)
    for part in slice_for(names, statements, classify(statements, {})).statements:
        node = part.node
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("gengrader."):
            yield from _needed(str(node.module), (node.names[0].name,))
        else:
            yield module, part


@functools.cache
def _read(module: str) -> tuple[list[str], list[Statement]]:
    spec = importlib.util.find_spec(module)
    assert spec and spec.origin
    text = Path(spec.origin).read_text("utf-8")
    return text.split("\n"), statements_of(Cell(module, 0, text), is_main=False)


def _text_of(module: str, node: ast.stmt) -> str:
    if isinstance(node, ast.FunctionDef) and node.name in _IN_PLACE_OF:
        return f"{node.name} = {_IN_PLACE_OF[node.name]}"
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    return "\n".join(_read(module)[0][first - 1 : node.end_lineno])
