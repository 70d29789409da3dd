"""The banks of growth functions in scenarios.toml."""

import pkgutil
import tomllib
from math import comb
from typing import NamedTuple


class Growth(NamedTuple):
    id: str
    formula: str

    def value(self, n: int) -> int:
        """The most dichotomies of n points that the hypothesis set `id` can make."""
        match self.id.split("-"):
            case ["changes", k]:
                return 2 * sum(comb(n - 1, i) for i in range(int(k) + 1))
            case ["ones", k]:
                return sum(comb(n, i) for i in range(int(k) + 1))
            case ["intervals", k]:
                return sum(comb(n + 1, 2 * i) for i in range(int(k) + 1))
            case ["finite", k]:
                return min(1 << n, int(k))
            case ["all", *_]:
                return 1 << n
        raise ValueError(f"{self.id} names no hypothesis set")


_BANKS = tomllib.loads((pkgutil.get_data(__name__, "scenarios.toml") or b"").decode())
GRADED = [Growth(**each) for each in _BANKS["graded"]]
PRACTICE = [Growth(**each) for each in _BANKS["practice"]]
