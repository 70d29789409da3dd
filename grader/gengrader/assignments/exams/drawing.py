"""An exam's instance: which questions a student gets, and a fair instance of each one's source."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gengrader.assignments.assignment import DRAWN, Part, Pool
from gengrader.assignments.exams.names import named_apart
from gengrader.assignments.issuing import issue
from gengrader.core.instance import Instance

_TRIES = 300

Waits = Mapping[str, Sequence[str]]  # What each question waits on.


@dataclass(frozen=True, eq=False)
class Drawer:
    parts: Sequence[Part]
    pools: Sequence[Pool]
    waits: Waits

    def __call__(self, rng: np.random.Generator, graded: Instance | None = None) -> dict[str, Any]:
        """Practice has the questions of `graded`, so that it shows none that only others had."""
        if graded:
            drawn = list(vars(graded)[DRAWN])
        else:
            drawn = [id for pool in self.pools for id in _some_of(pool, self.waits, rng)]
        others = {id for pool in self.pools for id in pool.ids}.difference(drawn)
        needed = [part for part in self.parts if set(part.borrowing.ids.values()) - others]
        return {DRAWN: drawn} | draw_parts(needed, rng, graded)


def draw_parts(
    parts: Sequence[Part],
    rng: np.random.Generator,
    graded: Instance | None = None,
) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for part in parts:
        borrowing = part.borrowing
        own_graded = borrowing.view(graded) if graded else None
        own = issue(part.assignment, int(rng.integers(2**63)), own_graded)
        # A table is a file of its name.
        taken = [*values, *(name[:-4] for name in part.other_files if name.endswith(".csv"))]
        given = [name for name in vars(own) if not name.startswith("_")]
        borrowing.add_values(own, values, named_apart(given, taken, part.number))
    return values


def _some_of(pool: Pool, waits: Waits, rng: np.random.Generator) -> list[str]:
    """Each choice that holds all that it waits on is as likely as another, unless those are rare."""

    def is_ready(id: str, chosen: Collection[str]) -> bool:
        return all(it in chosen or it not in pool.ids for it in waits[id])

    for _ in range(_TRIES):
        chosen = [pool.ids[at] for at in rng.permutation(len(pool.ids))[: pool.size]]
        if all(is_ready(id, chosen) for id in chosen):
            return chosen
    chosen = []
    while len(chosen) < pool.size:
        ready = [id for id in pool.ids if id not in chosen and is_ready(id, chosen)]
        chosen.append(ready[rng.integers(len(ready))])
    return chosen
