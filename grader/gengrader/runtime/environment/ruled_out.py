"""Keeping the student's own lines from what a question asks them to write themselves.

Libraries still use it among themselves. This is a rule of the exercise, which a determined student
can get round, and no guard.
"""

import builtins
import importlib
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NoReturn

from gengrader.runtime.script.failures import RuledOut


class _Tripwire:
    """Raises only when it is used, so that `from numpy import *` still works."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *args: Any, **options: Any) -> NoReturn:
        raise RuledOut(self._name)

    __getattr__ = __mro_entries__ = __call__


def rule_out(names: Sequence[str], is_students: Callable[[str], bool]) -> None:
    """Each name is a package, or something in one. `is_students` is asked about a code's file."""

    def by_student() -> bool:
        return is_students(sys._getframe(2).f_code.co_filename)

    def refuse(module: str) -> None:
        for name in names:
            if f"{module}.".startswith(f"{name}."):
                raise RuledOut(name)

    class Watched(ModuleType):
        def __getattribute__(self, attribute: str) -> Any:
            name = f"{super().__getattribute__('__name__')}.{attribute}"
            is_caught = name in names and by_student()
            return _Tripwire(name) if is_caught else super().__getattribute__(attribute)

    def checking(real_import: Callable[..., Any]) -> Callable[..., Any]:
        def checked_import(module: str, *args: Any, **options: Any) -> Any:
            if not by_student():
                return real_import(module, *args, **options)
            refuse(module)
            imported = real_import(module, *args, **options)
            for parent in {name.rpartition(".")[0] for name in names} & sys.modules.keys():
                sys.modules[parent].__class__ = Watched
            return imported

        return checked_import

    builtins.__import__ = checking(builtins.__import__)
    importlib.import_module = checking(importlib.import_module)
