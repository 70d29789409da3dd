"""The worked answers that a practice result shows."""

import functools
import inspect
from collections.abc import Set
from typing import TYPE_CHECKING, Any

import numpy as np

from gengrader.answers.key import Grid, Key, Value
from gengrader.questions import Answer, Pick, Table
from gengrader.text import LANGUAGES, Text, as_text, join

if TYPE_CHECKING:
    import jinja2

_ANSWER = Text("Answer: {value}", "정답: {value}")


def explanations(key: Key, withheld: Set[str] = frozenset()) -> dict[str, Text]:
    """The answers in `withheld` get none, and another's working is left out if it uses theirs."""
    solved = {name: v.best if isinstance(v, Pick) else v for name, v in key.solved.items()}
    values = vars(key.instance) | solved
    # `draw` and `solve` may hold the same value under a further name.
    unseen = [name for name in values if name in solved or name.startswith("_")]
    varying = {answer.id for answer in key.assignment.answers} - withheld
    secret = {
        name
        for name in unseen
        if name not in varying and any(_is_same(values[name], solved[id]) for id in withheld)
    }
    return {
        answer.id: join(
            [
                _working(answer, values, {*secret, *withheld}),
                _ANSWER.format(value=_shown(answer, key.values[answer.id])),
            ]
        )
        for answer in key.assignment.answers
        if answer.id in varying
    }


def _is_same(one: Any, other: Any) -> bool:
    is_plain = isinstance(one, str | int | float | np.generic) and np.isscalar(other)
    return bool(one == other) if is_plain else repr(one) == repr(other)


def _working(answer: Answer, values: dict[str, Any], secret: Set[str]) -> Text | None:
    if not answer.explain:
        return None
    templates = [_template(as_text(answer.explain).pick(language)) for language in LANGUAGES]
    if any(names & secret for _, names in templates):
        return None
    return Text(*(template.render(values).strip() for template, _ in templates))


@functools.cache
def _template(source: str) -> tuple["jinja2.Template", set[str]]:
    """With the names that it uses."""
    import jinja2.meta  # A graded submission never needs it.

    templates = jinja2.Environment(
        trim_blocks=True, undefined=jinja2.StrictUndefined, finalize=_short
    )
    parsed = templates.parse(inspect.cleandoc(source))
    return templates.from_string(parsed), jinja2.meta.find_undeclared_variables(parsed)


def _short(value: Any) -> Any:
    if not isinstance(value, float | np.floating):
        return value
    return (
        f"{value:.2f}".removesuffix(".00") if 1000 <= abs(float(value)) < 1e15 else f"{value:.4g}"
    )


def _shown(answer: Answer, value: Value) -> str:
    if isinstance(answer, Table) and isinstance(value, Grid):
        lines: list[list[object]] = [[answer.row_name, *map(_short, answer.columns)]]
        for label, row in zip(answer.rows, value.cells, strict=True):
            lines.append([_short(label), *("-" if cell is None else _short(cell) for cell in row)])
        return "".join("\n" + "".join(f"{cell:>10}" for cell in line) for line in lines)
    return ", ".join(value) if isinstance(value, tuple) else str(_short(value))
