"""Names that the student's copy of Python or of a library has, and ours lacks."""

import builtins
import ctypes
import functools
import gc
import itertools
import math
import operator
import random
import typing
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

_NUMPY_1: dict[str, Any] = {
    **dict.fromkeys(("NaN", "NAN"), np.nan),
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), np.inf),
    **dict.fromkeys(("complex_", "cfloat"), np.complex128),
    "NINF": -np.inf,
    "PZERO": 0.0,
    "NZERO": -0.0,
    "float_": np.float64,
    "longfloat": np.longdouble,
    "int0": np.intp,
    "bool8": np.bool_,
    "string_": np.bytes_,
    "unicode_": np.str_,
    "product": np.prod,
    "cumproduct": np.cumprod,
    "alltrue": np.all,
    "sometrue": np.any,
    "round_": np.round,
    "mat": np.asmatrix,
    "msort": functools.partial(np.sort, axis=0),
    "asfarray": lambda a, dtype=np.float64: np.asarray(a, dtype=dtype),
    "asscalar": lambda a: a.item(),
    "math": math,
    **{name: vars(np.exceptions)[name] for name in np.exceptions.__all__},
    "RankWarning": np.exceptions.RankWarning,
}


def add_missing(owner: Any, **members: Any) -> None:
    for name in members.keys() - vars(owner).keys():
        setattr(owner, name, members[name])


def restore_names() -> None:
    add_missing(np, **_NUMPY_1, float=float, int=int, complex=complex, object=object, str=str)
    np.__all__ += list(_NUMPY_1)
    add_methods(
        np.ndarray,
        ptp=lambda *args, **options: np.ptp(*args, **options),
        itemset=_itemset,
        tostring=lambda array: array.tobytes(),
    )

    # From Python 3.12 on.
    add_missing(itertools, batched=_batched)
    add_missing(math, sumprod=_sumprod, fma=_fma)
    add_missing(random.Random, binomialvariate=_binomialvariate)
    add_missing(random, binomialvariate=functools.partial(_binomialvariate, random))
    add_missing(typing, override=lambda method: method)
    if not hasattr(int, "is_integer"):
        add_methods(int, is_integer=lambda number: True)


def add_methods(kind: type, **methods: Callable[..., Any]) -> None:
    """A type that is written in C refuses `setattr`, so this goes to the dict behind its proxy."""
    gc.get_referents(vars(kind))[0].update(methods)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))


def _itemset(array: Any, *given: Any) -> None:
    *index, value = given
    if len(index) == 1 and not isinstance(index[0], tuple):
        array.flat[index[0]] = value
    else:
        array[index[0] if len(index) == 1 else tuple(index)] = value


def _batched(iterable: Iterable[Any], n: int, *, strict: bool = False) -> Iterator[Any]:
    items = iter(iterable)
    return iter(lambda: tuple(itertools.islice(items, n)), ())


def _sumprod(p: Iterable[Any], q: Iterable[Any]) -> Any:
    return sum(itertools.starmap(operator.mul, zip(p, q, strict=True)))


def _fma(x: float, y: float, z: float) -> float:
    return float(Fraction(x) * Fraction(y) + Fraction(z))


def _binomialvariate(generator: Any, n: int = 1, p: float = 0.5) -> int:
    return sum(generator.random() < p for _ in range(n))


def fix_star_import(namespace: dict[str, Any]) -> None:
    """`from numpy import *` replaces `min` and `max` in NumPy 2 alone. Either may be meant."""
    for name in ("min", "max"):
        if namespace.get(name) is vars(np)[name]:
            namespace[name] = functools.partial(_extreme, name)


def _extreme(name: str, first: Any, *others: Any, **options: Any) -> Any:
    is_array = isinstance(first, np.ndarray) or "axis" in options
    has_axis = all(isinstance(other, int) for other in others)
    is_numpys = is_array and has_axis and not options.keys() & {"key", "default"}
    return vars(np if is_numpys else builtins)[name](first, *others, **options)
