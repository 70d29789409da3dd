"""Rewriting the syntax of a newer Python for this one. Every line keeps its number."""

import ast
from collections.abc import Sequence

import libcst as cst

from gengrader.runtime.script.cells import Cell, python_lines, without_magics

_code = cst.Module([]).code_for_node


def parse_newer(cell: Cell, refusal: SyntaxError) -> list[ast.stmt]:
    """`refusal` is what this Python said. It stands unless newer syntax explains it."""
    lines = python_lines(cell)
    for each in (lines, without_magics(lines)):
        try:
            older = rewritten("\n".join(each))
        except cst.ParserSyntaxError as error:
            line = error.raw_line
        except Exception:  # Its checks of the tree raise several kinds.
            raise refusal from None
        else:
            return ast.parse(older, cell.label).body
    # If a newer Python reads past the refused line, the student's mistake lies further on.
    if line > (refusal.lineno or 0) and _is_newer(lines[: refusal.lineno][-1]):
        raise SyntaxError("invalid syntax, on this line or just before", (cell.label, line, 0, ""))
    raise refusal


def rewritten(text: str) -> str:
    return cst.parse_module(text).visit(_Rewriter()).code


def _is_newer(line: str) -> bool:
    statement = line.strip() + (" pass" if line.rstrip().endswith(":") else "")
    try:
        return rewritten(statement) != statement
    except Exception:
        return False


class _Rewriter(cst.CSTTransformer):
    """Annotations are never evaluated, so type parameters and aliases can simply go."""

    def on_visit(self, node: cst.CSTNode) -> bool:
        return not isinstance(node, cst.FormattedString | cst.ConcatenatedString)

    def on_leave(self, original_node: cst.CSTNodeT, updated_node: cst.CSTNodeT) -> cst.CSTNodeT:
        return self._older(updated_node)  # type: ignore[return-value]

    def _older(self, node: cst.CSTNode) -> cst.CSTNode:
        match node:
            case cst.FormattedString() | cst.ConcatenatedString() if not _is_readable(node):
                return _in_place_of(node, self._string(node))
            case cst.FunctionDef() | cst.ClassDef() if node.type_parameters:
                breaks = "\\\n" * _code(node.type_parameters).count("\n")
                after_name = cst.SimpleWhitespace(breaks)
                return node.with_changes(type_parameters=None, whitespace_after_name=after_name)
            case cst.TypeAlias():
                return cst.Assign([cst.AssignTarget(node.name)], _in_place_of(node, "object"))
            case (
                cst.ExceptHandler(type=cst.Tuple(lpar=[]) as kinds)
                | cst.ExceptStarHandler(type=cst.Tuple(lpar=[]) as kinds)
            ):
                return node.with_changes(type=_in_place_of(kinds, _code(kinds)))
        return node

    def _string(self, node: cst.BaseString) -> str:
        """`f"a{x["b"]}"` becomes `(lambda _0: f"a{_0}")((x["b"]))`."""
        if isinstance(node, cst.ConcatenatedString):
            return f"{self._string(node.left)} + {self._string(node.right)}"
        if not isinstance(node, cst.FormattedString):
            return _code(node)
        values: list[str] = []
        template = node.start + self._template(node.parts, values) + node.end
        names = ", ".join(f"_{index}" for index in range(len(values)))
        return f"(lambda {names}: {template})({', '.join(values)})"

    def _template(self, parts: Sequence[cst.BaseFormattedStringContent], values: list[str]) -> str:
        def name_for(value: str) -> str:
            values.append(f"({value})")
            return f"_{len(values) - 1}"

        template = ""
        for part in parts:
            if not isinstance(part, cst.FormattedStringExpression):
                template += _code(part)
                continue
            conversion = part.conversion
            if part.equal:
                shown = part.with_changes(conversion=None, format_spec=None)
                template += "{" + name_for(repr(_code(shown)[1:-1])) + "}"
                conversion = conversion or ("r" if part.format_spec is None else None)
            expression = part.expression.visit(self)
            assert isinstance(expression, cst.CSTNode)
            template += "{" + name_for(_code(expression)) + (f"!{conversion}" if conversion else "")
            if part.format_spec is not None:
                template += ":" + self._template(part.format_spec, values)
            template += "}"
        return template


def _is_readable(string: cst.CSTNode) -> bool:
    try:
        ast.parse(f"({_code(string)})")
    except SyntaxError:
        return False
    return True


def _in_place_of(node: cst.CSTNode, expression: str) -> cst.BaseExpression:
    breaks = "\n" * (_code(node).count("\n") - expression.count("\n"))
    return cst.parse_expression(f"({expression}{breaks})")
