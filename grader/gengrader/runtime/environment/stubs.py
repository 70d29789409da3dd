"""Modules that only speed code up, decorate it or show things. Here they let it run as it is."""

import importlib.abc
import importlib.machinery
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from gengrader.core.instance import DATA_FILES
from gengrader.runtime.environment import jit

PACKAGES = frozenset(
    """
    IPython alive_progress beartype colorama fastprogress google icecream ipywidgets
    japanize_matplotlib koreanize_matplotlib line_profiler loguru matplotlib_inline memory_profiler
    numba plotly prettytable progressbar rich tabulate termcolor typeguard
    """.split()
)
_BARS = {"ProgressBar", "alive_it", "master_bar", "progress_bar", "progressbar", "track"}


class Inert:
    """Takes any use without complaint. As a decorator, it leaves the function as it is."""

    def __call__(self, first: Any = None, /, *others: Any, **options: Any) -> Any:
        return first if callable(first) else self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return _Bar() if name in _BARS else _USEFUL.get(name, self)

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __repr__(self, layout: str = "") -> str:
        return ""

    def __exit__(self, *error: object) -> None:
        pass

    def __add__(self, text: Any) -> Any:  # As in `Fore.RED + "text"`.
        return text

    __format__ = __repr__
    __radd__ = __add__
    __getitem__ = __enter__ = __call__


INERT = Inert()


class _Bar(Inert):
    """Goes through what it was given."""

    def __init__(self, items: Iterable[Any] = ()) -> None:
        self._items = items

    def __call__(self, first: Any = None, /, *others: Any, **options: Any) -> Any:
        given = [first, *map(options.get, ("sequence", "iterator", "it", "gen"))]
        return next((_Bar(each) for each in given if isinstance(each, Iterable)), self)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)


def _as_text(first: Any = "", /, *others: Any, **options: Any) -> str:
    return str(first)


# Those whose result the code goes on to use.
_USEFUL = {
    "colored": _as_text,
    "tabulate": _as_text,
    "ic": lambda *given: given[0] if len(given) == 1 else given,
    "upload": lambda *given: {name: Path(name).read_bytes() for name in DATA_FILES},
}


class StubLoader(importlib.abc.Loader):
    def spec_for(self, name: str) -> importlib.machinery.ModuleSpec:
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        package = module.__name__.partition(".")[0]
        # Libraries ask for these, to learn whether they run in a notebook.
        known = {"get_ipython": lambda: None, "version_info": (9, 0), "__version__": "9.0"}
        known |= {"print": print} if package == "rich" else {}
        known |= jit.NAMES if package == "numba" else {}
        public = [name for name in known if package == "numba" and not name.startswith("_")]
        vars(module).update(known, __all__=public, __getattr__=INERT.__getattr__)
        if package == "numba":
            vars(module).update(dict.fromkeys(("core", "experimental", "typed", "types"), module))
