"""The one rule that turns a class's percents into letters. It is pure.

Percents, minimums and quotas are whole thousandths of a percent.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

_WHOLE = 100_000


class Step(NamedTuple):
    letter: str
    minimum: int | None = None  # The least percent that earns it, or any letter above it.
    quota: int | None = None  # The largest share of the class that may have it.


class Scheme(NamedTuple):
    steps: Sequence[Step]  # Best first. The last has neither a minimum nor a quota.
    is_per_letter: bool = False  # Else a quota covers its letter and all above it.


class Tie(NamedTuple):
    """Students with one percent, only some of whom a letter had room for. None of them got it."""

    percent: int
    size: int
    letter: str
    room: int


class Letters(NamedTuple):
    letters: dict[int, str]  # By student. One with no percent has none, unless it is set by hand.
    ties: list[Tie]


class Limit(NamedTuple):
    letters: list[str]  # The last is the one whose quota this is.
    places: int


def compute_letters(
    scheme: Scheme, percents: Mapping[int, int | None], by_hand: Mapping[int, str]
) -> Letters:
    """A letter that is set by hand takes its place in the quota first."""
    letters = {who: letter for who, letter in by_hand.items() if who in percents}
    tied = defaultdict(list)
    for who, percent in percents.items():
        if percent is not None and who not in letters:
            tied[percent].append(who)
    size = class_size(scheme, letters.values()) + sum(map(len, tied.values()))
    limits, given = limits_of(scheme, size), Counter(letters.values())
    ties, at = [], 0
    for percent, group in sorted(tied.items(), reverse=True):
        # Once a group has gone down, no one below it comes back up.
        while at < len(scheme.steps) - 1:
            letter = scheme.steps[at].letter
            rooms = (it.places - taken(it, given) for it in limits if letter in it.letters)
            room = min(rooms, default=size)
            if all(percent >= (step.minimum or 0) for step in scheme.steps[at:]):
                if len(group) <= room:
                    break
                if room > 0:
                    ties.append(Tie(percent, len(group), letter, room))
            at += 1
        letters |= dict.fromkeys(group, scheme.steps[at].letter)
        given[scheme.steps[at].letter] += len(group)
    return Letters(letters, ties)


def class_size(scheme: Scheme, letters: Collection[str | None]) -> int:
    """What a quota is a share of. A letter outside the scheme, such as I, is not part of it."""
    known = {step.letter for step in scheme.steps}
    return sum(letter in known for letter in letters)


def limits_of(scheme: Scheme, size: int) -> list[Limit]:
    names = [step.letter for step in scheme.steps]
    return [
        Limit(names[at if scheme.is_per_letter else 0 : at + 1], size * step.quota // _WHOLE)
        for at, step in enumerate(scheme.steps)
        if step.quota is not None
    ]


def taken(limit: Limit, given: Mapping[str, int]) -> int:
    return sum(given.get(letter, 0) for letter in limit.letters)


def exceeded(scheme: Scheme, letters: Collection[str | None]) -> list[Limit]:
    """Only letters that were set by hand, or frozen at different times, can do that."""
    given = Counter(filter(None, letters))
    limits = limits_of(scheme, class_size(scheme, letters))
    return [limit for limit in limits if taken(limit, given) > limit.places]
