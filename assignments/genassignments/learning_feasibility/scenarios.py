"""The banks of tasks and claims in scenarios.toml."""

import pkgutil
import tomllib
from dataclasses import dataclass


@dataclass(frozen=True)
class Task:
    kind: str
    id: str
    en: str
    ko: str
    why_en: str
    why_ko: str


@dataclass(frozen=True)
class Claim:
    is_true: bool
    en: str
    ko: str


_BANKS = tomllib.loads((pkgutil.get_data(__name__, "scenarios.toml") or b"").decode())
GRADED = [Task(**each) for each in _BANKS["graded"]]
PRACTICE = [Task(**each) for each in _BANKS["practice"]]
CLAIMS = [Claim(**each) for each in _BANKS["claims"]]
