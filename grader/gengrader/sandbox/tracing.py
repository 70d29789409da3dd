"""Seeing which of some functions a call reaches, under whatever name or decorator."""

import contextlib
import inspect
import sys
from collections.abc import Iterator, Mapping
from types import FrameType
from typing import Any


@contextlib.contextmanager
def calls_to(functions: Mapping[str, Any]) -> Iterator[set[str]]:
    called: set[str] = set()
    inner = {name: inspect.unwrap(getattr(f, "func", f)) for name, f in functions.items()}
    codes = {getattr(function, "__code__", None): name for name, function in inner.items()}

    def note(frame: FrameType, event: str, argument: Any) -> None:
        # A decorator need not say what it wraps.
        name = codes.get(frame.f_code, frame.f_code.co_qualname)
        if name in functions:
            called.add(name)

    before = sys.gettrace()
    sys.settrace(note if functions else None)
    try:
        yield called
    finally:
        sys.settrace(before)
