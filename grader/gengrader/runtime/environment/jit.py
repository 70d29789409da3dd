"""Numba's names, for plain Python. Compiling would take longer than any graded function runs."""

import functools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

Decorator = Callable[[Any], Any]


class _Type:
    """`float64`, as it appears in a signature, a cast or a `dtype=`."""

    def __init__(self, name: str) -> None:
        self.dtype = np.dtype(name)

    def __getitem__(self, layout: Any) -> "_Type":
        return self

    def __call__(self, *given: Any) -> Any:
        is_cast = len(given) == 1 and isinstance(given[0], int | float | np.generic)
        return self.dtype.type(given[0]) if is_cast else (*given, self)


class _List(list[Any]):
    @classmethod
    def empty_list(cls, *types: Any, **options: Any) -> "_List":
        return cls()


class _Dict(dict[Any, Any]):
    @classmethod
    def empty(cls, *types: Any, **options: Any) -> "_Dict":
        return cls()


def _with_or_without_options(decorate: Decorator) -> Callable[..., Any]:
    def decorator(first: Any = None, *others: Any, **options: Any) -> Any:
        return decorate(first) if callable(first) else decorate

    return decorator


def _unchanged(function: Any) -> Any:
    function.py_func = function
    return function


def _elementwise(function: Any) -> Any:
    # Lists first: `np.vectorize` alone would cut every result to the type of the first.
    each = np.vectorize(function, otypes=[object])
    return functools.wraps(function)(lambda *given: np.array(each(*given).tolist())[()])


def _guvectorize(types: Any, layout: str = "", **options: Any) -> Decorator:
    """The function fills its last arguments, whose shapes `layout` gives, as in `(n),()->(n)`."""
    layout = (layout or types).replace(" ", "")
    inputs, outputs = (
        [re.findall(r"\w+", axes) for axes in re.findall(r"\(.*?\)", side)]
        for side in layout.split("->")
    )

    def decorate(function: Any) -> Any:
        def once(*given: Any) -> Any:
            sizes = {
                axis: size
                for axes, argument in zip(inputs, given, strict=True)
                for axis, size in zip(axes, np.shape(argument), strict=True)
            }
            filled = [np.zeros([sizes[axis] for axis in axes] or 1) for axes in outputs]
            function(*given, *filled)
            results = [
                each if axes else each[0] for axes, each in zip(outputs, filled, strict=True)
            ]
            return results[0] if len(results) == 1 else tuple(results)

        def whole(*given: Any) -> Any:
            result = np.vectorize(once, signature=layout)(*given[: len(inputs)])
            for target, value in zip(
                given[len(inputs) :], result if len(outputs) > 1 else [result], strict=False
            ):
                target[...] = value
            return result

        return functools.wraps(function)(whole)

    return decorate


_TYPES = """
    float32 float64 f4 f8 double int8 int16 int32 int64 i4 i8 intp int_ uint8 uint32 uint64 bool_
    b1 complex128
"""
NAMES: dict[str, Any] = {
    **{name: _Type(name) for name in _TYPES.split()},
    **dict.fromkeys(("jit", "njit", "jitclass"), _with_or_without_options(_unchanged)),
    "boolean": _Type("bool"),
    "void": _Type("object"),
    "vectorize": _with_or_without_options(_elementwise),
    "guvectorize": _guvectorize,
    "prange": range,
    "get_num_threads": lambda: 1,
    "get_thread_id": lambda: 0,
    "List": _List,
    "Dict": _Dict,
}
