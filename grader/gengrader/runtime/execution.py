"""Running the chosen statements one by one. One that fails is skipped, and remembered."""

import ast
import builtins
import dataclasses
import difflib
import importlib.abc
import importlib.machinery
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from types import FrameType, ModuleType
from typing import Any

from gengrader.runtime.environment.compatibility import fix_star_import
from gengrader.runtime.script.failures import Overran, Places
from gengrader.runtime.script.program import MAIN, Program
from gengrader.runtime.script.statements import DEFINITIONS, IMPORTS, Statement
from gengrader.sandbox.protocol import DOUBTFUL_SECONDS, Failure

_LEAST_SECONDS = 0.05


class Script(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """The student's program, and the importer of their helper modules."""

    def __init__(self, program: Program, places: Places, seconds: float) -> None:
        self._program = program
        self._places = places
        self._seconds_left = {False: seconds, True: DOUBTFUL_SECONDS}
        self._unbound: dict[str, Failure] = {}
        self._main = ModuleType(MAIN)
        self.skipped: list[Failure] = []

    def run(self, graded: Sequence[str]) -> None:
        for module in self._program.modules:
            if module not in sys.builtin_module_names and module != "numpy":
                sys.modules.pop(module, None)  # A script's own folder comes first on its path.
        sys.modules[MAIN] = self._main
        sys.meta_path.insert(0, self)
        for cell, failure in self._program.broken_cells:
            for name in re.findall(r"^(?:def |class )? *(\w+)", cell.text, re.MULTILINE):
                self._unbound[name] = dataclasses.replace(failure, at_top_level=True)
        signal.signal(signal.SIGPROF, _interrupt)
        # A pause in an experiment is for someone watching. Inside a graded function it is real.
        sleep, is_loading = time.sleep, True
        time.sleep = lambda seconds: None if is_loading else sleep(seconds)
        self._execute(self._main, graded)
        is_loading = False

    def function(self, name: str) -> Callable[..., Any] | Failure:
        found: Callable[..., Any] | None = vars(self._main).get(name)
        if callable(found):
            return found
        if name in self._unbound:
            return self._unbound[name]
        near = difflib.get_close_matches(name, self._program.names - {name}, n=1, cutoff=0.8)
        return Failure("undefined", code="".join(near))

    def explain(self, error: BaseException) -> Failure:
        """A name that is not defined is traced to the statement that should have defined it."""
        name = error.name if isinstance(error, NameError | AttributeError) else None
        is_global = isinstance(error, NameError) or isinstance(getattr(error, "obj", 0), ModuleType)
        if name in self._unbound and is_global:
            return self._unbound[name]
        star = self._unbound.get("*")
        if isinstance(error, NameError) and star and star.kind == "ruled_out":
            return star
        return self._places.of_error(error)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        return importlib.machinery.ModuleSpec(name, self) if name in self._program.modules else None

    def exec_module(self, module: ModuleType) -> None:
        self._execute(module, [])

    def _execute(self, module: ModuleType, graded: Sequence[str]) -> None:
        chosen = self._program.modules[module.__name__]
        if isinstance(chosen, Exception):
            raise chosen
        module.__file__ = "solution.py" if module is self._main else f"{module.__name__}.py"
        namespace = vars(module)
        called = {*graded, *_called_by_functions(chosen.statements)}
        callables = {name: vars(builtins)[name] for name in called & vars(builtins).keys()}
        for statement in chosen.statements:
            spared = {name: namespace[name] for name in statement.spares if name in namespace}
            try:
                self._run_timed(statement, namespace, doubtful=statement in chosen.doubtful)
            except BaseException as error:
                failure = dataclasses.replace(self.explain(error), at_top_level=True)
                self.skipped.append(failure)
                for name in statement.binds:
                    self._unbound.setdefault(name, failure)
            for name in statement.spares:
                namespace.pop(name, None)
            namespace |= spared
            if "*" in statement.binds:
                fix_star_import(namespace)
            bound = called if "*" in statement.binds else called & statement.binds
            callables |= {name: namespace[name] for name in bound if callable(namespace.get(name))}
        # Scripts often go on to say `variance = variance(...)`. The function is still meant.
        namespace |= {n: f for n, f in callables.items() if not callable(namespace.get(n, f))}

    def _run_timed(
        self, statement: Statement, namespace: dict[str, Any], *, doubtful: bool
    ) -> None:
        if isinstance(statement.node, IMPORTS + DEFINITIONS):
            exec(statement.code, namespace)
            return
        started = time.process_time()
        allowed = max(self._seconds_left[doubtful], _LEAST_SECONDS)
        # The timer repeats, in case a bare `except:` swallows the first interruption.
        outer = signal.setitimer(signal.ITIMER_PROF, allowed, _LEAST_SECONDS)
        try:
            exec(statement.code, namespace)
        finally:
            signal.setitimer(signal.ITIMER_PROF, *outer)
            self._seconds_left[doubtful] -= time.process_time() - started


def _called_by_functions(statements: list[Statement]) -> Iterator[str]:
    for statement in statements:
        calls = (node.func for node in statement.later if isinstance(node, ast.Call))
        yield from {call.id for call in calls if isinstance(call, ast.Name)} & statement.uses


def _interrupt(signal_number: int, frame: FrameType | None) -> None:
    raise Overran
