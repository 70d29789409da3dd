"""An assignment's code and data as it was at one moment, whatever happens to its files afterwards."""

import contextlib
import hashlib
import importlib.abc
import importlib.machinery
import importlib.util
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import CodeType, ModuleType

Sources = Mapping[str, bytes]  # By file name.


def sources_in(folder: Path) -> dict[str, bytes]:
    """Its modules, and the data that they read. Only `verify` reads `examples.toml`."""
    paths = sorted([*folder.glob("*.py"), *folder.glob("*.toml")])
    return {path.name: path.read_bytes() for path in paths if path.name != "examples.toml"}


def revision_of(sources: Sources) -> str:
    return hashlib.sha256(b"".join(sources.values())).hexdigest()[:12]


class KeptSources(importlib.abc.MetaPathFinder):
    """Steps in only once a file has changed, so that cached bytecode is used until then."""

    def __init__(self, package: str, folder: Path, sources: Sources) -> None:
        self._package, self._folder, self._sources = package, folder, sources

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        package, _, module = name.rpartition(".")
        file, sources = self._folder / f"{module}.py", self._sources
        if package != self._package or file.name not in sources:
            return None
        with contextlib.suppress(OSError):
            if sources_in(self._folder) == sources:
                return None

        class Loader(importlib.machinery.SourceFileLoader):
            def get_code(self, fullname: str) -> CodeType:
                return self.source_to_code(sources[file.name], str(file))

            def get_data(self, path: str) -> bytes:
                """What `pkgutil.get_data` calls."""
                is_kept = Path(path).parent == file.parent and Path(path).name in sources
                return sources[Path(path).name] if is_kept else super().get_data(path)

        return importlib.util.spec_from_file_location(name, file, loader=Loader(name, str(file)))
