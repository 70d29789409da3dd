"""Installed packages: what they require, and which files a child must read to use them."""

import contextlib
import functools
import importlib.machinery
import importlib.metadata
import importlib.util
import pkgutil
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

_NOT_FOR_USE = {
    *("__main__", "_build_utils", "_precompute", "benchmarks", "conftest", "setup", "testing"),
    *("tests", "this"),
}


@functools.cache
def _distributions() -> dict[str, set[str]]:
    """For each name that can be imported, the distributions that install it."""
    found = importlib.metadata.packages_distributions()
    return {name: set(map(canonicalize_name, owners)) for name, owners in found.items()}


def distribution_of(package: str) -> str:
    return min(_distributions().get(package, ()), default="")


def with_requirements(packages: Iterable[str]) -> frozenset[str]:
    """The packages and all that they need, by the names under which they are imported."""
    names = set(packages)
    pending = [owner for name in names for owner in _distributions().get(name, ())]
    for distribution in pending:
        pending += _required_by(distribution) - set(pending)
    names |= {name for name, owners in _distributions().items() if owners.intersection(pending)}
    # Every lone module is compiled into the one `__pycache__`, whoever installed it.
    return frozenset(name for name in names if name.isidentifier() and name != "__pycache__")


def _required_by(distribution: str) -> set[str]:
    try:
        requirements = map(Requirement, importlib.metadata.requires(distribution) or ())
    except importlib.metadata.PackageNotFoundError:
        return set()
    return {
        canonicalize_name(each.name)
        for each in requirements
        if each.marker is None or each.marker.evaluate({"extra": ""})
    }


def is_standard(package: str) -> bool:
    return package in sys.stdlib_module_names or package.startswith("_sysconfigdata")


def import_whole(package: str) -> None:
    """Where a child can open no file, what is not imported beforehand is not there."""
    module = importlib.import_module(package)
    for found in pkgutil.iter_modules(getattr(module, "__path__", []), f"{package}."):
        if found.name.rpartition(".")[2] not in _NOT_FOR_USE:
            with contextlib.suppress(Exception):  # Some need a package that is not installed.
                import_whole(found.name)


def readable_paths(packages: Iterable[str]) -> list[Path]:
    """Each entry on its own: the references sit in site-packages, which may sit in the stdlib."""
    extensions = [Path(entry) for entry in sys.path if Path(entry).name == "lib-dynload"]
    library = [
        entry
        for entry in Path(sysconfig.get_path("stdlib")).iterdir()
        if entry.name == "__pycache__" or is_standard(entry.name.partition(".")[0])
    ]
    paths = _package_paths(packages)
    # Wheels keep their shared libraries beside the package, as in `numpy.libs`.
    folders = {path.parent for path in paths}
    bundled = [each for folder in folders for each in folder.glob("*.libs")]
    return [path.resolve() for path in extensions + library + paths + bundled if path.exists()]


def listable_folders(packages: Iterable[str]) -> set[Path]:
    """The importer lists a folder before it opens anything in it."""
    return {Path(sysconfig.get_path("stdlib")), *(path.parent for path in _package_paths(packages))}


def _package_paths(packages: Iterable[str]) -> list[Path]:
    # The path finder looks on disk alone, where `importlib.util` would ask what is imported.
    specs = filter(None, map(importlib.machinery.PathFinder.find_spec, packages))
    return [
        Path(location)
        for spec in specs
        for location in spec.submodule_search_locations or filter(None, [spec.origin])
    ]
