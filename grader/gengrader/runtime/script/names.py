"""What a script's global names stand for, as far as its text tells."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass

from gengrader.runtime.script.statements import (
    DEFINITIONS,
    Statement,
    bound_by,
    dotted,
    imports_in,
    root_of,
)

_SCALAR_FUNCTIONS = {"abs", "ceil", "exp", "float", "floor", "int", "log", "log2", "log10", "sqrt"}
_SCALAR_CONSTANTS = {"e", "inf", "pi", "tau"}
_STATELESS_DECORATORS = {"staticmethod", "classmethod", "property", "dataclass"}
_STATELESS_DECORATORS |= {"jit", "njit", "vectorize", "guvectorize", "profile"}


@dataclass
class Names:
    libraries: dict[str, list[str]]  # Imported names, each with its full dotted path.
    code: set[str]  # Functions and classes that keep no state of their own.
    data: set[str]  # Anything whose value a later statement could change without naming it.
    # The remaining names are numbers, strings and the like, which only rebinding changes.


def classify(statements: list[Statement], helpers: Mapping[str, Names]) -> Names:
    """`helpers` holds what each of the student's other modules offers."""
    names = Names({}, set(), set())
    constants: set[str] = set()
    for statement in statements:
        for node in statement.later:
            if isinstance(node, ast.Global):
                names.data.update(node.names)
    for statement in statements:
        node = statement.node
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            if _is_constant(node.value, constants - names.data, names):
                constants |= statement.binds
                continue
            if isinstance(node.value, ast.Lambda) and _is_stateless(node.value, names):
                names.code |= statement.binds
                continue
        _classify_bindings(statement, helpers, names)
    for statement in statements:
        for target in statement.now + statement.later:
            if isinstance(target, ast.Attribute) and not isinstance(target.ctx, ast.Load):
                names.data |= {root_of(target) or ""} & names.code
    for name in names.data | names.code:
        names.libraries.pop(name, None)
    return names


def _classify_bindings(statement: Statement, helpers: Mapping[str, Names], names: Names) -> None:
    for node in statement.now:
        for package, alias in imports_in([node]):
            name = bound_by(alias) or ""
            if package in helpers:
                _import_own(alias, isinstance(node, ast.Import), helpers[package], names)
            else:
                module = node.module or "" if isinstance(node, ast.ImportFrom) else ""
                names.libraries[name] = f"{module}.{alias.name}".strip(".").split(".")
        if not isinstance(node, ast.alias) and (bound := bound_by(node)) in statement.binds:
            (names.code if _is_stateless(node, names) else names.data).add(bound)


def _import_own(alias: ast.alias, is_module: bool, offered: Names, names: Names) -> None:
    if alias.name == "*":
        names.data |= offered.data
        names.code |= offered.code
    else:
        is_data = bool(offered.data) if is_module else alias.name in offered.data
        (names.data if is_data else names.code).add(bound_by(alias) or "")


def _is_constant(value: ast.AST, constants: set[str], names: Names) -> bool:
    parts = [value]
    for part in parts:
        match part:
            case ast.Constant():
                pass
            case ast.Name(id=name) if name in constants and name not in names.code:
                pass
            case ast.Attribute(attr=attr) if attr in _SCALAR_CONSTANTS:
                if root_of(part) not in names.libraries:
                    return False
            case ast.BinOp(left=left, right=right):
                parts += [left, right]
            case ast.UnaryOp(operand=operand):
                parts.append(operand)
            case ast.Tuple(elts=elements):
                parts += elements
            case ast.Call(func=func, args=args, keywords=[]) if _is_scalar_function(func, names):
                parts += args
            case _:
                return False
    return True


def _is_scalar_function(func: ast.AST, names: Names) -> bool:
    path = dotted(func)
    is_own = bool(path) and (path[0] in names.code or path[0] in names.data)
    return bool(path) and not is_own and path[-1] in _SCALAR_FUNCTIONS


def _is_stateless(node: ast.AST, names: Names) -> bool:
    if not isinstance(node, (*DEFINITIONS, ast.Lambda, ast.ClassDef)):
        return False
    decorators = [] if isinstance(node, ast.Lambda) else node.decorator_list
    paths = [dotted(each.func if isinstance(each, ast.Call) else each) for each in decorators]
    if not all(path and path[-1] in _STATELESS_DECORATORS for path in paths):
        return False
    if isinstance(node, ast.ClassDef):
        # A class holds state in its attributes, and its methods can add some through `cls`.
        assigns = any(isinstance(member, ast.Assign) for member in node.body)
        reaches_itself = any(root_of(part) in ("cls", "type") for part in ast.walk(node))
        methods = [member for member in node.body if isinstance(member, DEFINITIONS)]
        return not assigns and not reaches_itself and all(_is_stateless(m, names) for m in methods)
    # A default that is a name shares that name's state, which is followed under the name.
    defaults = [d for d in [*node.args.defaults, *node.args.kw_defaults] if d]
    return all(isinstance(d, ast.Name) or _is_constant(d, set(), names) for d in defaults)
