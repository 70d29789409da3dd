"""The arguments of one call to a graded function."""

import copy
from typing import Any

import numpy as np

Case = tuple[Any, ...]


def copied(argument: Any) -> Any:
    """A function may change its arguments in place, and cases may share them."""
    if isinstance(argument, np.ndarray) and not argument.dtype.hasobject:
        return argument.copy("K")
    return argument if isinstance(argument, (int, float)) else copy.deepcopy(argument)
