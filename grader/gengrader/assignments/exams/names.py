"""Keeping two sources' names apart."""

import itertools
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath


def named_apart(
    wanted: Iterable[str],
    taken: Collection[str],
    number: int,
    earlier: Mapping[str, str] | None = None,
    *,
    are_files: bool = False,
) -> dict[str, str]:
    """Each name stays, unless it is taken: then it ends in the part's number, as in `n_2`.

    One that had a name `earlier` keeps that. Files and answers are found whatever their case.
    """
    wanted, earlier = list(wanted), earlier or {}
    theirs = {name.lower() if are_files else name for name in taken}
    used = {name.lower() for name in (*taken, *wanted, *earlier.values())}
    names = {}
    for own in wanted:
        if own in earlier or (own.lower() if are_files else own) not in theirs:
            names[own] = earlier.get(own, own)
            continue
        ending = PurePosixPath(own).suffix if are_files else ""
        others = (f"{own.removesuffix(ending)}_{n}{ending}" for n in itertools.count(number))
        names[own] = next(name for name in others if name.lower() not in used)
        used.add(names[own].lower())
    return names
