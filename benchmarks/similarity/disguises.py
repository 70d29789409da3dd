"""What a copier does. Each strength adds to the one before. The code here is our own, so it is parsed."""

import ast
import json
import random

from benchmarks.similarity.writing import with_named_parts

STRENGTHS = ("light", "medium", "heavy")
_WORDS = {
    "en": "really quite simply thus clearly basically actual typical overall certain".split(),
    "ko": "사실 결국 정말 대체로 분명히 특히 보통 상당히 아마 역시".split(),
}


def disguise_code(source: str, own: str, strength: str, rng: random.Random) -> dict[str, bytes]:
    """Light: new names, docstrings and layout, and the functions in another order.
    Medium: statements swapped, idle ones added, and a notebook or a helper module.
    Heavy: parts of expressions get names, and one function is replaced by the copier's `own`."""
    tree = ast.parse(source)
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    rest = [node for node in tree.body if node not in functions]
    if strength == "heavy":
        at = rng.randrange(len(functions))
        functions[at] = [it for it in ast.parse(own).body if isinstance(it, ast.FunctionDef)][at]
    rng.shuffle(functions)
    tree.body = [*rest[:-1], *functions, rest[-1]]
    _rename(tree, rng)
    for node in list(ast.walk(tree)) if strength != "light" else []:
        if isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If):
            node.body = _shuffled(node.body, rng, is_split=strength == "heavy")
    for function in functions:
        function.body.insert(0, ast.Expr(ast.Constant(f"My own work on {function.name}.")))
    pieces = [f"# Step {n}\n{ast.unparse(node)}\n" for n, node in enumerate(tree.body)]
    form = "script" if strength == "light" else rng.choice(["script", "notebook", "module"])
    if form == "notebook":
        cells = [{"cell_type": "code", "metadata": {}, "source": [it]} for it in pieces]
        return {"solution.ipynb": json.dumps({"cells": cells, "nbformat": 4}).encode()}
    if form == "module":
        main = "import math\nimport numpy as np\nfrom mine import *\n" + pieces[-1]
        return {"solution.py": main.encode(), "mine.py": "\n".join(pieces[:-1]).encode()}
    return {"solution.py": "\n".join(pieces).encode()}


def _names(node: ast.AST, kind: type = ast.expr_context) -> set[str]:
    return {it.id for it in ast.walk(node) if isinstance(it, ast.Name) and isinstance(it.ctx, kind)}


def _rename(tree: ast.Module, rng: random.Random) -> None:
    parameters = {it.arg for it in ast.walk(tree) if isinstance(it, ast.arg)}
    names = sorted(_names(tree, ast.Store) - parameters)
    new = {name: f"v{rng.randrange(100)}_{at}" for at, name in enumerate(names)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)


def _shuffled(body: list[ast.stmt], rng: random.Random, *, is_split: bool) -> list[ast.stmt]:
    for at in range(len(body) - 1):
        one, other = body[at : at + 2]
        is_free = not (
            _names(one, ast.Store) & _names(other) or _names(other, ast.Store) & _names(one)
        )
        if isinstance(one, ast.Assign) and isinstance(other, ast.Assign) and is_free:
            body[at : at + 2] = other, one
    changed: list[ast.stmt] = []
    for statement in body:
        if rng.random() < 0.1:
            changed += ast.parse(f"unused = {rng.randrange(99)} * {rng.randrange(99)}").body
        changed.append(statement)
    return with_named_parts(changed, rng, 0.5) if is_split else changed


def disguise_paragraph(text: str, language: str, strength: str, rng: random.Random) -> str:
    """The sentences are shuffled, and no word, one in 12 or one in 6 is replaced."""
    share = {"light": 0, "medium": 1 / 12, "heavy": 1 / 6}[strength]
    sentences = text.removesuffix(".").split(". ")
    rng.shuffle(sentences)
    return " ".join(
        " ".join(
            rng.choice(_WORDS[language]) if rng.random() < share else it for it in each.split()
        )
        + "."
        for each in sentences
    )
