"""Returned values as plain, bounded JSON. No pickle ever comes out of the sandbox."""

import base64
import contextlib
import itertools
import math
import numbers
from collections.abc import Iterable, Iterator, Sequence, ValuesView
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

MAX_ELEMENTS = 20_000
MAX_DEPTH = 4
_MAX_INTEGER_BITS = 1000  # Anything smaller also fits a float.


@dataclass(frozen=True)
class Other:
    """Something that cannot be an answer, described."""

    description: str


Value = int | float | NDArray[np.float64] | Other | list["Value"] | None


class _TooLarge(Exception):
    pass


def encode(value: Any) -> Any:
    """Runs in the sandbox."""
    if type(value) is float:  # The usual case, without the slow abstract classes below.
        return value
    try:
        return _encode(value, MAX_DEPTH, [MAX_ELEMENTS])
    except _TooLarge:
        shape = f" of shape {value.shape}" if isinstance(value, np.ndarray) else ""
        limits = f"over {MAX_ELEMENTS:,} numbers or {MAX_DEPTH} levels"
        return {"other": f"{limits}: {type(value).__name__}{shape}"}


def _encode(value: Any, depth: int, budget: list[int]) -> Any:
    _spend(budget, depth, value.size if isinstance(value, np.ndarray) else 1)
    if value is None:
        return None
    if isinstance(value, float):  # By far the commonest, and the tests below are slow.
        return float(value)
    if isinstance(value, np.ndarray):
        if value.ndim > MAX_DEPTH:
            raise _TooLarge
        if value.ndim == 0 or value.dtype.kind not in "biuf":
            return _encode(value.tolist(), depth, budget)
        floats = np.ma.filled(value.astype("<f8"), np.nan) if hasattr(value, "mask") else value
        data = np.asarray(floats, dtype="<f8").tobytes()
        return {"shape": list(value.shape), "data": base64.b64encode(data).decode()}
    if isinstance(value, numbers.Integral | np.bool_):
        return int(value) if int(value).bit_length() <= _MAX_INTEGER_BITS else math.inf
    if isinstance(value, numbers.Number) and (number := complex(value)).imag == 0:  # type: ignore[call-overload]
        return number.real
    if hasattr(value, "toarray"):  # A sparse matrix.
        return _encode(value.toarray(), depth, budget)
    if hasattr(value, "__array__") and not isinstance(value, np.generic | type):  # A data frame.
        return _encode(np.asarray(value), depth, budget)
    if type(value).__module__.partition(".")[0] in ("sympy", "mpmath"):
        with contextlib.suppress(TypeError):  # It still holds a symbol.
            return _encode(_from_symbolic(value), depth, budget)
    if isinstance(value, Sequence | Iterator | ValuesView) and not isinstance(value, str | bytes):
        items = itertools.islice(value, MAX_ELEMENTS + 1)
        return [_encode(item, depth - 1, budget) for item in items]
    shown = repr(value[:60]) if isinstance(value, str) else ""
    return {"other": f"{type(value).__name__} {shown}".strip()}


def _from_symbolic(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if getattr(value, "is_Boolean", False):
        return bool(value)
    return list(value) if isinstance(value, Iterable) else complex(value)


def decode(data: Any) -> Value:
    """Runs outside, on hostile data: raises ValueError for anything that `encode` cannot give."""
    try:
        return _decode(data, MAX_DEPTH, [MAX_ELEMENTS])
    except _TooLarge:
        raise ValueError("the value is too large") from None


def _decode(data: Any, depth: int, budget: list[int]) -> Value:
    match data:
        case {"shape": [*shape], "data": str(text)} if _is_shape(shape):
            _spend(budget, depth, math.prod(shape))
            return np.frombuffer(base64.b64decode(text), dtype="<f8").reshape(shape)
    _spend(budget, depth, 1)
    match data:
        case None | float():
            return data
        case int() if data.bit_length() <= _MAX_INTEGER_BITS:
            return int(data)
        case list():
            return [_decode(item, depth - 1, budget) for item in data]
        case {"other": str(description)}:
            return Other(description[:200])
    raise ValueError("not a plain value")


def _is_shape(shape: list[Any]) -> bool:
    sizes_fit = all(type(size) is int and 0 <= size <= MAX_ELEMENTS for size in shape)
    # An empty array holds nothing, yet its other sizes still cost whoever lists its rows.
    return sizes_fit and len(shape) <= MAX_DEPTH and math.prod(filter(None, shape)) <= MAX_ELEMENTS


def _spend(budget: list[int], depth: int, elements: int) -> None:
    budget[0] -= max(elements, 1)
    if budget[0] < 0 or depth < 0:
        raise _TooLarge
