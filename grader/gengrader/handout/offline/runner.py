"""Running the statements that the server would run, with limits that every system can keep."""

import _thread
import ast
import contextlib
import importlib.abc
import importlib.machinery
import math
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from gengrader.runtime.script.failures import Overran, Places
from gengrader.runtime.script.program import Program
from gengrader.runtime.script.statements import DEFINITIONS, IMPORTS, Statement
from gengrader.sandbox.protocol import DOUBTFUL_SECONDS, Failure

_NEEDED_SECONDS = 10.0
_TICK_SECONDS = 0.05


class Runner(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Runs the main file, and imports the student's other files in the same way."""

    def __init__(self, program: Program, places: Places, folder: Path) -> None:
        self._program, self._places, self._folder = program, places, folder
        self._seconds_left = {False: _NEEDED_SECONDS, True: DOUBTFUL_SECONDS}
        self._deadline = math.inf
        self.skipped: list[Failure] = [failure for _, failure in program.broken_cells]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        return importlib.machinery.ModuleSpec(name, self) if name in self._program.modules else None

    def exec_module(self, module: ModuleType) -> None:
        chosen = self._program.modules[module.__name__]
        if isinstance(chosen, Exception):
            raise chosen
        module.__file__ = str(self._folder / "solution.py")
        namespace, functions = vars(module), {}
        namespace["display"] = print
        for statement in chosen.statements:
            spared = {name: namespace[name] for name in statement.spares if name in namespace}
            try:
                self._run_in_time(statement, namespace, statement in chosen.doubtful)
            except (Exception, SystemExit, Overran) as error:
                self.skipped.append(self._places.of_error(error))
            for name in statement.spares:
                namespace.pop(name, None)
            namespace |= spared
            if isinstance(statement.node, DEFINITIONS) and statement.node.name in namespace:
                functions[statement.node.name] = namespace[statement.node.name]
        # Scripts often go on to say `variance = variance(...)`. The function is still meant.
        namespace |= {n: f for n, f in functions.items() if not callable(namespace.get(n, f))}

    def _run_in_time(self, statement: Statement, namespace: dict[str, Any], doubtful: bool) -> None:
        started, outer = time.process_time(), self._deadline
        is_timed = not isinstance(statement.node, (*IMPORTS, *DEFINITIONS, ast.ClassDef))
        allowed = max(self._seconds_left[doubtful], _TICK_SECONDS)
        try:
            self._deadline = started + allowed if is_timed else math.inf
            exec(statement.code, namespace)
        finally:
            self._deadline = outer
            self._seconds_left[doubtful] -= is_timed * (time.process_time() - started)

    @contextlib.contextmanager
    def watching_the_time(self) -> Iterator[None]:
        """Windows has no timer signal, so a thread plays one."""
        is_over = threading.Event()

        def tick() -> None:
            while not is_over.wait(_TICK_SECONDS):
                _thread.interrupt_main(signal.SIGABRT)

        def check(number: int, frame: FrameType | None) -> None:
            is_ours = frame is not None and frame.f_globals is globals()
            if time.process_time() > self._deadline and not is_ours:
                raise Overran

        before = signal.signal(signal.SIGABRT, check)
        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield
        finally:
            is_over.set()
            ticker.join()
            signal.signal(signal.SIGABRT, before or signal.SIG_DFL)
