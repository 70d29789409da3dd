"""The rule that gives letters, and reading a scheme as people type it."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from genserver.core.errors import AppError
from genserver.features.final_grades.schemes import (
    NewScheme,
    as_typed,
    read_hand_letter,
    read_scheme,
)
from genserver.features.syllabus.letters import Scheme, Step, Tie, compute_letters
from support.gradebook_model import letters_by_hand

pytestmark = pytest.mark.not_about_sql

NAMES = "ABCF"
tens = st.integers(0, 10).map(lambda n: n * 10_000)
classes = st.lists(st.none() | tens | st.integers(0, 110_000), max_size=25).map(
    lambda it: dict(enumerate(it))
)
by_hand = st.dictionaries(st.integers(0, 30), st.sampled_from("ABFI"), max_size=4)


@st.composite
def schemes(draw, per_letter=None):
    minimums, quotas = (sorted(draw(st.lists(tens, min_size=3, max_size=3))) for _ in range(2))
    steps = [*map(Step, NAMES, reversed(minimums), quotas), Step("F")]
    return Scheme(steps, draw(st.booleans()) if per_letter is None else per_letter)


def scheme(cutoffs="", quota="", per_letter=False):
    return read_scheme(NewScheme(cutoffs=cutoffs, quota=quota, per_letter=per_letter))


def letters(of, *percents, **hand):
    found = compute_letters(
        of, {n: round(1000 * it) for n, it in enumerate(percents)}, hand.get("hand", {})
    )
    return "".join(found.letters[n] for n in range(len(percents))), found.ties


@given(schemes(), classes, by_hand, st.randoms(use_true_random=False))
def test_letters_are_monotone_keep_ties_and_fit_in_any_order(scheme, percents, hand, random):
    found = compute_letters(scheme, percents, hand).letters
    shuffled = dict(random.sample(list(percents.items()), len(percents)))
    assert compute_letters(scheme, shuffled, hand).letters == found
    own = {who: it for who, it in hand.items() if who in percents}
    ranked = {who: it for who, it in percents.items() if it is not None and who not in own}
    assert found.keys() == ranked.keys() | own.keys() and found.items() >= own.items()
    for who, percent in ranked.items():
        assert percent >= (scheme.steps[NAMES.index(found[who])].minimum or 0)
        assert all(found[who] <= found[other] for other, it in ranked.items() if percent >= it)
    size = sum(letter != "I" for letter in found.values())
    for at, step in enumerate(scheme.steps[:-1]):
        covered = step.letter if scheme.is_per_letter else NAMES[: at + 1]
        count, set_by_hand = (sum(it in covered for it in each.values()) for each in (found, own))
        assert count * 100_000 <= size * step.quota or count == set_by_hand


@given(schemes(per_letter=False), classes)
def test_each_student_gets_the_best_letter_that_their_rank_allows(scheme, percents):
    steps = [(it.letter, it.minimum, it.quota // 1000) for it in scheme.steps[:-1]]
    expected = {who: it for who, it in letters_by_hand(percents, steps).items() if it}
    assert compute_letters(scheme, percents, {}).letters == expected


def test_a_student_on_a_cutoff_gets_its_letter():
    assert letters(scheme("A=89.99,B=80"), 104, 89.99, 89.98, 80, 79.99)[0] == "AABBF"


def test_a_tie_that_does_not_fit_goes_down_whole_and_no_one_fails_for_lack_of_room():
    korean = scheme("C=50", "A=30,B=70,C")
    assert letters(korean, 99, 95, 90, 90, 80, 70, 60, 55, 50, 49) == (
        "AABBBBBCCF",
        [Tie(90_000, 2, "A", 1)],
    )
    assert letters(korean, *[100] * 10)[0] == "C" * 10
    assert letters(korean, 49, 3, 2, 1)[0] == "FFFF"
    assert Counter(letters(scheme(quota="A=30,B=40,C", per_letter=True), *range(9))[0]) == {
        "A": 2,
        "B": 3,
        "C": 4,
    }


def test_cutoffs_place_a_letter_above_one_with_a_quota():
    assert letters(scheme("S=95,A=90,B=80", "A=50"), 99, 92, 91, 70)[0] == "SABF"


def test_a_letter_set_by_hand_is_spelt_as_in_the_scheme():
    assert read_hand_letter("a", scheme(quota="A+=10,A0=30,B")) == "A0"
    assert read_hand_letter("pass", scheme("Pass=70,Fail")) == "Pass"
    assert read_hand_letter("a+", scheme("A=90")) == "A+"


def test_a_letter_set_by_hand_takes_a_place_or_leaves_the_class():
    half = scheme(quota="A=50,B")
    assert letters(half, 4, 3, 2, 1, hand={3: "A"})[0] == "ABBA"
    assert letters(half, 4, 3, 2, 1, hand={3: "I"})[0] == "ABBI"


@pytest.mark.parametrize(
    ("typed", "order", "cutoffs"),
    [
        (" b = 80 %, A=90%; ", "A B F", "A=90 B=80"),
        ("A0 90, A+ 95, A- 87.5", "A+ A0 A- F", "A+=95 A0=90 A-=87.5"),
        ("Ａ：９０，Ｂ≥８０ F=0", "A B F", "A=90 B=80"),
        ("우=80 수=90 가", "수 우 가", "수=90 우=80"),
        ("NP,P>=70", "P NP", "P=70"),
        ("4.0=90 3.5=85", "4.0 3.5 F", "4.0=90 3.5=85"),
    ],
)
def test_cutoffs_are_read_as_people_type_them(typed, order, cutoffs):
    read = as_typed(scheme(typed))
    assert (read["letters"], read["cutoffs"]) == (order.split(), cutoffs.split())


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"cutoffs": " "}, "from 1 to 20"),
        ({"cutoffs": "A=90,a=80"}, "twice"),
        ({"cutoffs": "A=80,B=90"}, "higher cutoff"),
        ({"cutoffs": "A=80,B=80"}, "higher cutoff"),
        ({"cutoffs": "A=89,5"}, "`5` cannot be read"),
        ({"cutoffs": "A=nan"}, "cannot be read"),
        ({"cutoffs": "A=89.995"}, "two decimals"),
        ({"cutoffs": "A=900"}, "over 100"),
        ({"cutoffs": "=90"}, "no letter"),
        ({"cutoffs": "A=90,F=50"}, "no cutoff of its own"),
        ({"cutoffs": "A,B=80"}, "neither"),
        ({"cutoffs": "A=0.9,B=0.8"}, "percents"),
        ({"quota": "A=0.3,B=0.7,C"}, "percents"),
        ({"quota": "A=30,B", "cutoffs": "A+=95,A0=90"}, "same letter"),
        ({"quota": "A=30,B=70"}, "with no quota after `B`"),
        ({"quota": "A=40,B=30,C"}, "--per-letter"),
    ],
)
def test_a_slip_in_a_scheme_is_named(typed, cause):
    with pytest.raises(AppError, match=cause):
        scheme(**typed)
