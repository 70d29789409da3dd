"""Deciding each import: the real package, a stand-in, another zygote, or none."""

import importlib.abc
import importlib.machinery
from collections.abc import Callable, Collection, Sequence
from types import ModuleType

from gengrader.runtime.environment import stubs
from gengrader.sandbox.installed import is_standard


class ImportGate(importlib.abc.MetaPathFinder):
    """Makes other packages look not installed, as libraries expect of optional ones."""

    def __init__(self, here: Collection[str], *, has_stubs: bool = True) -> None:
        self._here = here
        self._stubs = stubs.PACKAGES if has_stubs else frozenset()
        self._elsewhere: Collection[str] = ()
        self._move: Callable[[], object] = object

    def move_for(self, packages: Collection[str], move: Callable[[], object]) -> None:
        """`move` is called for a package that only another zygote has."""
        self._elsewhere, self._move = packages, move

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        package = name.partition(".")[0]
        if package in self._here or is_standard(package):
            return None
        if package in self._elsewhere:
            self._move()
        if package in self._stubs:
            return stubs.StubLoader().spec_for(name)
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
