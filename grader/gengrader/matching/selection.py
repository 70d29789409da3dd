"""Choosing among the files that could be one part of the work, or finding that we must ask."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from gengrader.core.filenames import name_of
from gengrader.core.files import CHOSEN, NOTEBOOK, Files


@dataclass(frozen=True)
class Match:
    path: str | None = None
    rivals: list[str] = field(default_factory=list)  # With no path, the student must choose.
    is_shared: bool = False  # Whether a rival could be another part too.

    @property
    def is_in_doubt(self) -> bool:
        return self.path is None and bool(self.rivals)

    @property
    def paths(self) -> list[str]:
        return [self.path, *self.rivals] if self.path else self.rivals

    def choices(self, part: str) -> list[str]:
        """What the student may answer."""
        prefix = f"{part}=" if self.is_shared else ""
        return [prefix + path for path in self.rivals] if self.is_in_doubt else []


def chosen_in(files: Files) -> list[str]:
    """Each is a path, or `part=path`."""
    return files.get(CHOSEN, b"").decode(errors="replace").splitlines()


def with_chosen(files: Files, chosen: Sequence[str]) -> dict[str, bytes]:
    lines = "".join(f"{each}\n" for each in sorted(set(chosen)))
    return {**files, CHOSEN: lines.encode()}


def picked(files: Files, part: str, paths: Sequence[str]) -> list[str]:
    chosen = set(chosen_in(files))
    return [path for path in paths if path in chosen or f"{part}={path}" in chosen]


def resolve(
    files: Files,
    paths: Sequence[str],
    names: Sequence[str],
    is_alike: Callable[[str], bool],
    answered: Mapping[str, set[str]] | None = None,
) -> Match:
    """`paths` all hold work. One with the very name that was asked for is meant, unless another is
    alike in name: of `solution.py` and `solution (2).py`, either may be the newer. Nor is it
    meant for sure if another has `answered` a question that it has not: it may be a first try.

    A submission without the record of choices was never asked, so there the very name decides.
    """
    exact = {name.lower() + added for name in names for added in ("", ".txt")}
    by_content: dict[bytes, str] = {}
    for path in sorted(
        sorted(paths), key=lambda it: (it.lower() not in exact, it not in names, len(it))
    ):
        by_content.setdefault(files[path].replace(b"\r\n", b"\n").strip(), path)
    distinct = list(by_content.values())
    named = [path for path in distinct if path.lower() in exact]
    if named and CHOSEN not in files:
        left = named if NOTEBOOK in names else named[:1]
    elif named or any(_has_name(path, names) for path in distinct):
        left = [path for path in distinct if is_alike(path) or path in named]
        if answered:
            proper = [answered[path] for path in left if path in named or _has_name(path, names)]
            left += [
                p for p in distinct if p not in left and any(answered[p] - it for it in proper)
            ]
    else:
        left = distinct
    if len(left) == 1:
        return Match(left[0], sorted(set(distinct) - set(left)))
    return Match(None, sorted(left))


def _has_name(path: str, names: Sequence[str]) -> bool:
    return name_of(path).lower() in {name_of(name).lower() for name in names}
