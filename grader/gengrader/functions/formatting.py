"""Writing values the way a student would type them into Python."""

from typing import Any

import numpy as np

from gengrader.core.text import quoted
from gengrader.functions.graded import GradedFunction
from gengrader.sandbox.cases import Case
from gengrader.sandbox.values import Other

_MAX_SHOWN_ELEMENTS = 64


def show_call(function: GradedFunction, case: Case) -> str:
    return f"{function.id}({', '.join(show_argument(argument) for argument in case)})"


def show_argument(argument: Any) -> str:
    """In full where it is small, so that the student can paste the call and run it."""
    if isinstance(argument, np.ndarray):
        if argument.size > _MAX_SHOWN_ELEMENTS:
            return f"<array of shape {argument.shape}>"
        return f"np.array({argument.tolist()})"
    if isinstance(argument, np.random.Generator):
        return "np.random.default_rng()"
    return repr(argument.item() if isinstance(argument, np.generic) else argument)


def show_value(value: Any) -> str:
    if isinstance(value, Other):
        return quoted(value.description, 80)
    if isinstance(value, np.ndarray | np.generic):
        return show_value(value.tolist())
    if isinstance(value, list | tuple):
        items = ", ".join([*map(show_value, value[:8]), *(["..."] if len(value) > 8 else [])])
        return quoted(f"({items})" if isinstance(value, tuple) else f"[{items}]", 400)
    return f"{value:.7g}" if isinstance(value, float) else quoted(repr(value), 80)
