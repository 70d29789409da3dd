"""Drawing described studies and methods from the banks in scenarios.toml."""

import pkgutil
import tomllib
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from gengrader import Text

STUDIES_ASKED = 5
METHODS_ASKED = 4


@dataclass(frozen=True)
class Scenario:
    id: str
    answer: str
    text: Text
    why: Text


def _bank(name: str) -> list[Scenario]:
    return [
        Scenario(each["id"], each["answer"], Text(**each["text"]), Text(**each["why"]))
        for each in _BANKS[name]
    ]


_BANKS = tomllib.loads((pkgutil.get_data(__name__, "scenarios.toml") or b"").decode())
GRADED_STUDIES = _bank("graded_studies")
PRACTICE_STUDIES = _bank("practice_studies")
GRADED_METHODS = _bank("graded_methods")
PRACTICE_METHODS = _bank("practice_methods")


def draw_scenarios(rng: np.random.Generator, practice: bool) -> dict[str, Any]:
    studies = _some(rng, PRACTICE_STUDIES if practice else GRADED_STUDIES, STUDIES_ASKED)
    methods = _some(rng, PRACTICE_METHODS if practice else GRADED_METHODS, METHODS_ASKED)
    return {
        "_scenarios": [scenario.id for scenario in [*studies, *methods]],
        "_studies": [_stored(study) for study in studies],
        "_methods": [_stored(method) for method in methods],
    }


def _some(rng: np.random.Generator, bank: list[Scenario], count: int) -> list[Scenario]:
    return [bank[position] for position in rng.permutation(len(bank))[:count]]


def _stored(scenario: Scenario) -> dict[str, Any]:
    return {"answer": scenario.answer, "why": asdict(scenario.why), **asdict(scenario.text)}
