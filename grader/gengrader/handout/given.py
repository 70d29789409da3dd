"""What a handout lists as a student's data and files."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gengrader.core.instance import Instance, arrays_of, parameters_of, table_outlines


@dataclass(frozen=True)
class Given:
    parameters: Mapping[str, Any] = field(default_factory=dict)
    arrays: Mapping[str, Any] = field(default_factory=dict)
    tables: Mapping[str, tuple[int, list[str]]] = field(default_factory=dict)
    shipped: list[str] = field(default_factory=list)
    own_names: Mapping[str, str] = field(default_factory=dict)  # Of what an exam has renamed.


def given_in(instance: Instance, shipped: Iterable[str]) -> Given:
    tops = sorted({re.sub("/.*", "/", name) for name in shipped})
    return Given(parameters_of(instance), arrays_of(instance), table_outlines(instance), tops)
