"""Refusing a person who runs too often."""

from gengrader.core.text import Text
from genserver.core.limits import MAX_RUNS_PER_MINUTE
from genserver.core.rates import PerMinute

_RUNS = PerMinute(MAX_RUNS_PER_MINUTE, Text("{count} runs a minute", "1분에 실행 {count}번"))


def check_rate(person_id: int) -> None:
    _RUNS.require_room(person_id)
    _RUNS.count(person_id)
