"""Independent answers, drawn from the ways that the text files here list."""

import ast
import functools
import random
import re
import textwrap
from pathlib import Path

_CHOICE = re.compile(r"\{([^{}]*)\}")
_ASIDES = {
    "en": "also often usually indeed here just in fact of course actually sometimes still".split(),
    "ko": "또 흔히 대개 실제로 여기서 단지 물론 때로는 여전히 바로 결과적으로 오히려".split(),
}
_OPENINGS = (
    "{0} = np.asarray({0})",
    "assert {0} is not None",
    "if np.any(np.isnan({0})):\n    raise ValueError('not a number')",
    "if np.size({0}) == 0:\n    return None",
    "assert np.all(np.isfinite({0})), 'bad input'",
    "{0} = np.array({0}, copy=True)",
)
_LOYALTY = 0.9  # How often a textbook student takes the usual way.


@functools.cache
def _parts(name: str) -> dict[str, list[str]]:
    parts = Path(__file__).with_name(f"{name}.txt").read_text().rstrip().split("\n== ")[1:]
    return {heading: ways for heading, *ways in (part.split("\n--\n") for part in parts)}


def _written(ways: list[str], rng: random.Random, is_textbook: bool) -> str:
    def pick(options: list[str]) -> str:
        if is_textbook and rng.random() < _LOYALTY:
            return options[0]
        return rng.choices(options, [(at + 1) ** -0.5 for at in range(len(options))])[0]

    text = pick(ways)
    while _CHOICE.search(text):
        text = _CHOICE.sub(lambda found: pick(found[1].split("|")), text)
    return text


def write_code(assignment: str, starter: str, rng: random.Random, is_textbook: bool) -> str:
    parts, code = _parts(assignment), "import math\nimport numpy as np\n"
    for heading, ways in parts.items():
        if heading.startswith("def "):
            code += f"\n{heading}\n{textwrap.indent(_written(ways, rng, is_textbook), '    ')}\n"
    code += "\n" + starter[starter.index("if __name__") :]
    extras = [parts["main"]] * (rng.random() < 0.8)
    extras += [[way] for way in parts["check"] if not is_textbook and rng.random() < 0.2]
    for ways in extras:
        code += textwrap.indent(_written(ways, rng, is_textbook), "    ") + "\n"
    return code


def with_habits(source: str, rng: random.Random) -> str:
    """Each writer has their own leaning to order operands, name parts and check arguments."""
    swaps, names, checks = (rng.uniform(0, most) for most in (0.5, 0.6, 0.3))
    tree = ast.parse(source)
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Mult):
            if rng.random() < swaps:
                node.left, node.right = node.right, node.left
        elif isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If):
            node.body = with_named_parts(node.body, rng, names)
        if isinstance(node, ast.FunctionDef) and rng.random() < checks:
            node.body[:0] = ast.parse(rng.choice(_OPENINGS).format(node.args.args[0].arg)).body
    return ast.unparse(tree) + "\n"


def with_named_parts(body: list[ast.stmt], rng: random.Random, share: float) -> list[ast.stmt]:
    changed: list[ast.stmt] = []
    for statement in body:
        value, name = getattr(statement, "value", None), f"part{rng.randrange(10**6)}"
        if isinstance(value, ast.BinOp) and rng.random() < share:
            side = rng.choice(["left", "right"])
            changed += ast.parse(f"{name} = {ast.unparse(getattr(value, side))}").body
            setattr(value, side, ast.Name(name))
        elif isinstance(value, ast.Call) and value.args and rng.random() < share:
            at = rng.randrange(len(value.args))
            changed += ast.parse(f"{name} = {ast.unparse(value.args[at])}").body
            value.args[at] = ast.Name(name)
        changed.append(statement)
    return changed


def with_asides(text: str, language: str, rng: random.Random) -> str:
    """Each writer has their own leaning to put in small words."""
    share = rng.uniform(0, 0.2)
    words = text.split()
    return " ".join(
        f"{rng.choice(_ASIDES[language])} {it}" if rng.random() < share else it for it in words
    )


def write_paragraph(language: str, rng: random.Random, is_textbook: bool) -> str:
    parts = _parts(f"paragraph.{language}").values()
    return " ".join(_written(ways, rng, is_textbook) for ways in parts)
