"""Keeping two sources' names apart."""

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import PurePosixPath


def named_apart(
    wanted: Iterable[str],
    taken: Collection[str],
    number: int,
    earlier: Mapping[str, str] | None = None,
    *,
    spelling: Callable[[str], str] = str,
    are_files: bool = False,
) -> dict[str, str]:
    """Each name stays, unless it is taken: then it ends in the part's number, as in `n_2`.

    One that had a name `earlier` keeps that. Names with one `spelling` are taken for each other.
    """
    wanted, earlier = list(wanted), earlier or {}
    theirs = set(map(spelling, taken))
    used = theirs | set(map(spelling, [*wanted, *earlier.values()]))
    names = {}
    for own in wanted:
        if own in earlier or spelling(own) not in theirs:
            names[own] = earlier.get(own, own)
            continue
        ending = PurePosixPath(own).suffix if are_files else ""
        # On an answer sheet, `q1_2` is `q12`.
        marks = itertools.chain([number], (f"topic{n}" for n in itertools.count(number)))
        others = (f"{own.removesuffix(ending)}_{mark}{ending}" for mark in marks)
        names[own] = next(name for name in others if spelling(name) not in used)
        used.add(spelling(names[own]))
    return names
