"""Comparing a returned value with the reference's: type, then shape, then values."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from gengrader.sandbox.values import Value

RELATIVE_TOLERANCE = 1e-5
# Rounding error around an expected zero, which has no magnitude to be relative to.
ABSOLUTE_TOLERANCE = 1e-12


@dataclass(frozen=True)
class Mismatch:
    kind: Literal["nothing", "type", "length", "shape", "nan", "value", "refused"]
    expected: Any
    got: Any
    part: int | None = None  # The element of a tuple that is at fault.


def as_arrays(expected: Any, got: Any) -> Any:
    """A value that has passed `compare`, in the reference's shape, whatever held its numbers."""
    if isinstance(expected, tuple):
        return tuple(map(as_arrays, expected, got))
    return np.asarray(got, dtype=np.float64).reshape(np.shape(expected))


def compare(
    expected: Any, got: Value, part: int | None = None, within: float = 0
) -> Mismatch | None:
    """The first difference, if any. With `part`, only that element of a tuple counts."""
    if got is None:
        return Mismatch("nothing", expected, got)
    if not isinstance(expected, tuple):
        return _compare_numbers(expected, got, None, within)
    is_sequence = isinstance(got, list) or (isinstance(got, np.ndarray) and got.ndim > 0)
    elements: Any = got
    if not is_sequence or len(elements) != len(expected):
        return Mismatch("length", expected, got)
    parts = range(len(expected)) if part is None else [part]
    mismatches = (_compare_numbers(expected[i], elements[i], i, within) for i in parts)
    return next(filter(None, mismatches), None)


def _compare_numbers(expected: Any, got: Value, part: int | None, within: float) -> Mismatch | None:
    if isinstance(expected, int | float) and type(got) is type(expected):
        # The usual case, without NumPy's overhead.
        allowed = 0 if isinstance(expected, int) else RELATIVE_TOLERANCE * abs(expected)
        if abs(got - expected) <= allowed:
            return None
    wanted, numbers = np.asarray(expected, dtype=np.float64), _as_numbers(got)
    if numbers is None:
        return Mismatch("type", expected, got, part)
    if wanted.ndim == 0 and numbers.size == 1:
        numbers = numbers.reshape(())
    if numbers.shape != wanted.shape:
        return Mismatch("shape", wanted, numbers, part)
    if not np.isfinite(numbers).all():
        return Mismatch("nan", expected, numbers, part)
    if isinstance(expected, int | np.integer):
        # Compared as Python numbers: a float64 cannot tell big counts apart.
        right = int(expected) == (got if isinstance(got, int) else float(numbers))
    else:
        allowed = max(
            RELATIVE_TOLERANCE * np.abs(wanted).max(initial=0), ABSOLUTE_TOLERANCE, within
        )
        right = bool((np.abs(numbers - wanted) <= allowed).all())
    return (
        None
        if right
        else Mismatch("value", expected, got if isinstance(got, int) else numbers, part)
    )


def _as_numbers(value: Value) -> NDArray[np.float64] | None:
    if not _is_numeric(value):
        return None
    try:
        return np.asarray(value, dtype=np.float64)
    except ValueError:  # Rows of different lengths.
        return None


def _is_numeric(value: Value) -> bool:
    if isinstance(value, list):
        return all(map(_is_numeric, value))
    return isinstance(value, int | float | np.ndarray)
