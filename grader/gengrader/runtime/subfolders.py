"""Importing the student's modules from their subfolders, as in `from utils.maths import f`.

These run whole, as they do at home: only the files beside the solution are sliced.
"""

import importlib.abc
import importlib.machinery
from collections.abc import Mapping, Sequence
from types import ModuleType

from gengrader.runtime.script.cells import cells_of
from gengrader.runtime.script.failures import Places
from gengrader.runtime.script.statements import compiled, parse_any_version
from gengrader.sandbox.installed import is_standard
from gengrader.sandbox.packages import SCIENCE


class Subfolders(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, sources: Mapping[str, str | None], places: Places) -> None:
        self._sources, self._places = sources, places

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        package, folder = name.partition(".")[0], name.replace(".", "/")
        if is_standard(package) or package in SCIENCE:
            return None
        is_package = any(file.startswith(f"{folder}/") for file in self._sources)
        own = f"{folder}/__init__.py" if is_package else f"{folder}.py"
        # The script may have added a subfolder to `sys.path`.
        files = [own] if is_package or own in self._sources else self._named(own)
        if len(files) != 1:
            return None
        return importlib.machinery.ModuleSpec(name, self, origin=files[0], is_package=is_package)

    def _named(self, ending: str) -> list[str]:
        return [file for file in self._sources if file.endswith(f"/{ending}")]

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        file = module.__file__ = module.__spec__.origin
        (cell,) = cells_of(file, self._sources.get(file, ""))
        self._places.add([cell])
        exec(compiled(parse_any_version(cell), cell), vars(module))
