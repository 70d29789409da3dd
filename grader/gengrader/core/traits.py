"""What a wrong answer may have in common with those of other students, on other instances.

A label is a kind of relation, with any details after a colon: `twice`, `times:n`. Labels are
stored with hints, so their spelling must stay. None of this may reach a student: it gives the key.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from gengrader.core.text import Text, quoted
from gengrader.core.tolerance import TOLERANCE

RATIO = "ratio"
# How far apart two points may be. A ratio's is a logarithm, of numbers with three digits.
_WIDTHS = {RATIO: TOLERANCE}
_ROUNDING_NOISE = 1e-4

_WORDS = {
    "rounded": Text("The key, with too few digits", "정답을 너무 적은 자릿수로 반올림한 값"),
    "negative": Text("The negative of the key", "정답과 부호가 반대인 값"),
    "twice": Text("Twice the key", "정답의 2배"),
    "half": Text("Half the key", "정답의 절반"),
    "one_more": Text("One more than the key", "정답보다 1 큰 값"),
    "one_less": Text("One less than the key", "정답보다 1 작은 값"),
    "percent": Text("100 times the key, as in a percentage", "정답의 100배(백분율)"),
    "complement": Text("1 minus the key", "1에서 정답을 뺀 값"),
    "reciprocal": Text("1 divided by the key", "정답의 역수"),
    "square": Text("The square of the key", "정답의 제곱"),
    "root": Text("The square root of the key", "정답의 제곱근"),
    "transposed": Text("The key, transposed", "정답의 전치 행렬"),
    "times": Text("The key times {it}", "정답 × {it}"),
    "over": Text("The key divided by {it}", "정답 ÷ {it}"),
    "key_of": Text("The key of `{it}`", "`{it}` 문항의 정답"),
    "always": Text("{it}, whatever the key", "정답과 상관없이 {it}"),
    "same": Text("The answer {it}, for the same key", "정답이 같은 문제에 쓴 답: {it}"),
    "picked": Text("Picked: {it}", "고른 답: {it}"),
    RATIO: Text("About {it} times the key", "정답의 약 {it}배"),
    "returns": Text("Code that gives the same wrong results", "똑같이 틀린 결과를 내는 코드"),
    "raises": Text(
        "Code that raises {it} on the same input", "같은 입력에서 {it} 오류가 나는 코드"
    ),
    "unloaded": Text(
        "Code that raises {it} before it is called", "호출되기 전에 {it} 오류가 나는 코드"
    ),
}
_APART = "\n"  # What follows it in a label only tells groups apart.


@dataclass(frozen=True)
class Trait:
    """Two are alike if their labels are equal, and their points are close."""

    label: str
    point: Sequence[float] = ()

    @property
    def width(self) -> float:
        return _WIDTHS.get(self.label.partition(":")[0], _ROUNDING_NOISE)

    def is_like(self, other: "Trait") -> bool:
        pairs = zip(self.point, other.point, strict=False)
        return self.label == other.label and all(abs(a - b) <= self.width for a, b in pairs)

    @property
    def words(self) -> Text:
        kind, _, details = self.label.partition(_APART)[0].partition(":")
        if kind == RATIO:
            details += f"{math.exp(self.point[0]):.3g}"
        return _WORDS[kind].format(it=quoted(details, 300))


def label(kind: str, details: str = "", apart: str = "") -> str:
    return f"{kind}:{details.replace(_APART, ' ')}{_APART}{apart}"


@dataclass(frozen=True)
class Traits:
    """Those of one answer, in JSON's types."""

    # A choice, or how code behaves. Any two answers that share it make a group.
    exact: str = ""
    point: Sequence[float] = ()
    # Relations to the key that hold, simplest first, and those that it only comes near. Each has
    # the chance that an answer which comes that near for no reason would hit it.
    hits: dict[str, float] = field(default_factory=dict)
    misses: dict[str, float] = field(default_factory=dict)
    ratio: float | None = None  # To the key, if that is no constant with a name.

    @property
    def each(self) -> list[Trait]:
        """Simplest first."""
        found = [Trait(self.exact, tuple(self.point))] if self.exact else []
        found += map(Trait, self.hits)
        if self.ratio:
            found.append(Trait(f"{RATIO}:{'-' * (self.ratio < 0)}", (math.log(abs(self.ratio)),)))
        return found


@dataclass(frozen=True)
class Example:
    """For staff."""

    got: str
    expected: str
    call: str = ""
    code: str = ""


@dataclass(frozen=True)
class Finding:
    traits: Traits
    example: Example
