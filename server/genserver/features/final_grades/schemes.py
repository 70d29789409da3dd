"""Reading a scheme of letters as people type it."""

import itertools
import re
import unicodedata
from typing import Annotated

from pydantic import Field
from sqlmodel import Session

from gengrader.core.text import Text, quoted
from genserver.core.errors import invalid
from genserver.core.points import as_points, as_thousandths
from genserver.core.validation import Change
from genserver.db.models import LetterScheme
from genserver.features.syllabus.letters import Scheme, Step

MOST_LETTERS = 20
_FAIL = "F"
_LETTER = re.compile(r"[^\W_][\w+.\-]{0,9}")
_NUMBER = re.compile(r"\d{1,3}(\.\d{0,2})?")
_USUAL = re.compile(r"([A-F])([+0O-]?)")

_BAD_PAIR = Text(
    "`{typed}` cannot be read. Write a letter and a percent with at most two decimals, as in "
    "A=90,B=82.5.",
    "`{typed}` 부분을 읽을 수 없습니다. A=90,B=82.5처럼 등급과 숫자(소수 둘째 자리까지)를 쓰세요.",
)
_BAD_LETTER = Text(
    "`{typed}` is no letter. Write up to 10 characters with no space, such as A+, B0 or P.",
    "`{typed}`: 등급으로 쓸 수 없습니다. A+, B0, P처럼 공백 없이 10자 이내로 쓰세요.",
)
_TWICE = Text("`{letter}` is there twice.", "`{letter}` 등급이 두 번 나옵니다.")
_COUNT = Text(
    "Give from 1 to {most} letters, as in A=90,B=80.",
    "A=90,B=80처럼 등급을 1개부터 {most}개까지 쓰세요.",
).format(most=MOST_LETTERS)
_OVER_100 = Text(
    "The number for `{letter}` is over 100.", "`{letter}` 등급의 숫자가 100을 넘습니다."
)
_CUTOFF_ORDER = Text(
    "`{high}` needs a higher cutoff than `{low}`.",
    "`{high}` 등급의 기준 점수는 `{low}` 등급보다 높아야 합니다.",
)
_QUOTA_ORDER = Text(
    "The quota for `{low}` includes `{high}`, so it cannot be smaller. Or choose quotas per letter "
    "(--per-letter).",
    "`{low}` 등급의 비율 상한은 `{high}` 등급까지 합한 누적 비율이므로 더 작을 수 없습니다. 등급마다 따로 "
    "정하려면 등급별 상한(--per-letter)을 고르세요.",
)
_NO_REST = Text(
    "Name a letter with no quota after `{letter}`, for everyone who does not fit, as in "
    "A=30,B=70,C. No one fails just for lack of room, unless you name F.",
    "`{letter}` 다음에 나머지 학생이 받을, 비율 상한이 없는 등급을 A=30,B=70,C처럼 쓰세요. F를 직접 쓰지 "
    "않는 한 자리가 없다는 이유로 F를 주지는 않습니다.",
)
_UNREACHABLE = Text(
    "`{letter}` has neither a cutoff nor a quota, so no one could get a letter below it.",
    "`{letter}` 등급에 기준 점수도 비율 상한도 없어 그 아래 등급은 아무도 받을 수 없습니다.",
)
_FAIL_LAST = Text(
    "Below the last cutoff is F, so F takes no cutoff of its own.",
    "마지막 기준 점수 아래가 F이므로 F에는 기준 점수를 쓰지 않습니다.",
)
_FRACTIONS = Text(
    "The numbers are percents, so write 90 and not 0.9.",
    "숫자는 백분율입니다. 0.9가 아니라 90처럼 쓰세요.",
)
_SAME_LETTER = Text(
    "`{one}` and `{other}` are the same letter. Write it one way in the cutoffs and the quotas. A "
    "quota for A0 also covers A+.",
    "`{one}`, `{other}` 등급은 같은 등급입니다. 기준 점수와 비율 상한에 한 가지로 쓰세요. A0의 비율 "
    "상한에는 A+도 포함됩니다.",
)
_PAST_THE_QUOTA = Text(
    "`{letter}` is not among the letters ({letters}), so no quota would count it. Choose one of "
    "them, or add it to them.",
    "`{letter}` 등급은 등급 기준({letters})에 없어 비율 상한에 잡히지 않습니다. 이 중에서 고르거나 등급 "
    "기준에 추가하세요.",
)
_NO_QUOTA = Text("Quotas per letter need a quota.", "등급별 상한을 쓰려면 비율 상한을 입력하세요.")

Typed = Annotated[str, Field(max_length=1000)]


class NewScheme(Change):
    """Each as `A=90,B=80`. With a quota, the cutoffs are the least that earns each letter."""

    cutoffs: Typed = ""
    quota: Typed = ""
    per_letter: bool = False  # Else a quota covers its letter and all above it.


def load_scheme(session: Session) -> Scheme | None:
    row = session.get(LetterScheme, 1)
    return Scheme([Step(*each) for each in row.steps], row.is_per_letter) if row else None


def read_scheme(new: NewScheme) -> Scheme:
    minimums, quotas = _pairs(new.cutoffs), _pairs(new.quota)
    if not 0 < len(quotas | minimums) <= MOST_LETTERS:
        raise invalid(_COUNT)
    for one, other in itertools.combinations(quotas | minimums, 2):
        if _meaning(one) == _meaning(other):
            raise invalid(_SAME_LETTER.format(one=one, other=other))
    steps = [
        Step(it, minimums.get(it) or None, None if quotas.get(it) == 100_000 else quotas.get(it))
        for it in quotas | minimums
    ]
    if new.per_letter and not quotas:
        raise invalid(_NO_QUOTA)
    steps = _in_order(steps, keeps_quotas=new.per_letter)
    last = steps[-1]
    if last.quota is not None:
        raise invalid(_NO_REST.format(letter=last.letter))
    if last.minimum:
        if any(step.letter == _FAIL for step in steps):
            raise invalid(_FAIL_LAST)
        steps.append(Step(_FAIL))
    _require_sound(steps, new.per_letter)
    return Scheme(steps, new.per_letter)


def read_letter(typed: str) -> str:
    letter = _plain(typed).strip()
    if not (_LETTER.fullmatch(letter) and letter.isprintable()):
        raise invalid(_BAD_LETTER.format(typed=quoted(typed, 30)))
    return letter.upper() if len(letter) <= 2 else letter


def read_hand_letter(typed: str, scheme: Scheme | None) -> str:
    """As the scheme spells it. An A+ beside a quota for A would get round that quota."""
    letter, steps = read_letter(typed), scheme.steps if scheme else ()
    if same := [it.letter for it in steps if _meaning(it.letter) == _meaning(letter)]:
        return same[0]
    usual = {it.letter[0] for it in steps if _USUAL.fullmatch(it.letter)}
    has_quota = any(it.quota is not None for it in steps)
    if has_quota and _USUAL.fullmatch(letter) and letter[0] in usual:
        letters = ", ".join(it.letter for it in steps)
        raise invalid(_PAST_THE_QUOTA.format(letter=letter, letters=letters))
    return letter


def as_typed(scheme: Scheme | None) -> dict[str, object]:
    """For the log."""
    steps = scheme.steps if scheme else ()
    return {
        "letters": [it.letter for it in steps],
        "cutoffs": [f"{it.letter}={as_points(it.minimum)}" for it in steps if it.minimum],
        "quota": [f"{it.letter}={as_points(it.quota)}" for it in steps if it.quota is not None],
        "per_letter": bool(scheme and scheme.is_per_letter),
    }


def _meaning(letter: str) -> str:
    """A, A0 and AO are one letter."""
    return (letter.rstrip("0O") if _USUAL.fullmatch(letter) else letter).casefold()


def _plain(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).replace("−", "-").replace("–", "-")


def _pairs(typed: str) -> dict[str, int | None]:
    """A letter may come without a number."""
    text = re.sub(r"\s*%", " ", _plain(typed))
    text = re.sub(r"\s*(?:[<>]?=|[:≥≤])\s*", "=", text)
    text = re.sub(r"(?<=[^\s,;=])\s+(?=[\d.]+(?:[,;\s]|$))", "=", text)
    found: dict[str, int | None] = {}
    for pair in filter(None, re.split(r"[\s,;、]+", text)):
        name, equals, number = pair.partition("=")
        # A number alone is the end of `89,5`.
        if not _NUMBER.fullmatch(number) if equals else name[0].isdigit():
            raise invalid(_BAD_PAIR.format(typed=quoted(pair, 30)))
        if (letter := read_letter(name)) in found:
            raise invalid(_TWICE.format(letter=letter))
        if equals and float(number) > 100:
            raise invalid(_OVER_100.format(letter=letter))
        found[letter] = as_thousandths(float(number)) if equals else None
    if 0 < max(filter(None, found.values()), default=0) < as_thousandths(1):
        raise invalid(_FRACTIONS)
    return found


def _in_order(steps: list[Step], *, keeps_quotas: bool) -> list[Step]:
    """A to F have an order of their own. Other letters follow their numbers, or else as typed."""
    usual = {step.letter: found for step in steps if (found := _USUAL.fullmatch(step.letter))}
    if len(usual) == len(steps):
        signs = {"+": 0, "-": 2}
        return sorted(steps, key=lambda it: (it.letter[0], signs.get(usual[it.letter][2], 1)))

    def place(step: Step) -> tuple[bool, int]:
        if step.quota is None:
            return True, -(step.minimum or 0)
        return False, 0 if keeps_quotas else step.quota

    steps = sorted(steps, key=place)
    # Cutoffs can also place a letter that has no quota above one that has.
    if all(it.minimum for it in steps if it.quota is not None):
        steps.sort(key=lambda it: -(it.minimum or 0))
    return steps


def _require_sound(steps: list[Step], is_per_letter: bool) -> None:
    for step in steps[:-1]:
        if step.minimum is None and step.quota is None:
            raise invalid(_UNREACHABLE.format(letter=step.letter))
    for high, low in itertools.pairwise(step for step in steps if step.minimum):
        is_above, is_level = (high.minimum or 0) > (low.minimum or 0), high.minimum == low.minimum
        if not (is_above or (is_level and high.quota is not None)):
            raise invalid(_CUTOFF_ORDER.format(high=high.letter, low=low.letter))
    for high, low in itertools.pairwise(step for step in steps if step.quota is not None):
        if not is_per_letter and (high.quota or 0) > (low.quota or 0):
            raise invalid(_QUOTA_ORDER.format(high=high.letter, low=low.letter))
