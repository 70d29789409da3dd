"""learning-feasibility: its figures, its keys against brute force, and its odds of unfairness."""

import functools
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.stats import binom

from genassignments.learning_feasibility import cases, reference, scenarios
from genassignments.learning_feasibility.assignment import assignment
from gengrader import Instance
from gengrader.assignments.issuing import issue
from gengrader.assignments.key import Key
from gengrader.core.tolerance import is_near
from support.work import checks_for


def lowest_count_chances(coins, flips):
    reaching = binom.sf(np.arange(-1, flips + 1), flips, 0.5) ** coins
    return -np.diff(reaching)


def chances_of_sum(chances, runs):
    """Direct convolution adds only positive terms, so the far tails keep their digits."""
    if runs == 1:
        return chances
    half = chances_of_sum(chances, runs // 2)
    doubled = np.convolve(half, half)
    return np.convolve(doubled, chances) if runs % 2 else doubled


@functools.cache
def chance_of_straying(coins, flips, runs, standard_errors):
    chances = chances_of_sum(lowest_count_chances(coins, flips), runs)
    assert chances.sum() == pytest.approx(1)
    case = (None, coins, flips, runs)
    estimates = np.arange(len(chances)) / (flips * runs)
    distances = np.abs(estimates - reference.simulate_min_frequency(*case))
    # An estimate on the very edge could fall either way by rounding, so it counts as refused.
    error = cases.allowed_distance(*case) / cases.STANDARD_ERRORS
    return chances[distances > standard_errors * error - 1e-9].sum()


def false_rejection_bound():
    """The union bound over a submission's cases, each at the worst parameters that it can draw."""
    experiments = [
        [(*pair, runs) for pair in itertools.product(coins, flips)]
        for coins, flips, runs in cases.EXPERIMENTS
    ]
    too_far = sum(
        max(chance_of_straying(*case, cases.STANDARD_ERRORS) for case in choices)
        for choices in experiments
    )
    too_near = math.prod(
        max(1 - chance_of_straying(*case, cases.LEAST_STRAYING + 1e-6) for case in choices)
        for choices in experiments
    )
    return too_far + too_near


def test_an_honest_simulation_fails_under_one_submission_in_a_million():
    assert 0 < false_rejection_bound() < 1e-6


EXACT = """
from math import comb
def exact(coins, flips):
    reaching = [sum(comb(flips, k) for k in range(h, flips + 1)) for h in range(1, flips + 1)]
    return sum((count / 2**flips) ** coins for count in reaching) / flips
def simulate_min_frequency(rng, coins, flips, runs):
    flipped = rng.binomial(flips, 0.5, (runs, coins)).min(axis=1) / flips
    return """


@pytest.mark.parametrize(
    ("returned", "verdict"),
    [
        ("exact(coins, flips)", "wrong"),
        ("round(exact(coins, flips), 3)", "wrong"),
        ("round(exact(coins, flips) * flips * runs) / (flips * runs)", "wrong"),
        ("exact(coins, flips) + rng.normal() * 1e-4", "wrong"),
        ("exact(coins, flips) + rng.normal() * flipped.std() / runs**0.5", "wrong"),
        ("flipped.mean()", "correct"),
        ("[flipped.mean()]", "correct"),
        ("flipped.astype('float32').mean()", "correct"),
        ("round(flipped.mean(), 2)", "correct"),
        ("round(flipped.mean(), 4)", "correct"),
    ],
)
def test_only_a_simulation_passes(sandbox, returned, verdict):
    files = {"solution.py": (EXACT + returned).encode()}
    check = checks_for("learning-feasibility", files, sandbox)["simulate_min_frequency"]
    assert check.verdict == verdict
    assert verdict == "correct" or "Flip the coins" in check.message.en


def test_coin_cases_stay_within_the_range_that_was_proved():
    states = set()
    for seed in range(50):
        drawn = cases.coin_cases(np.random.default_rng(seed))
        for (rng, coins, flips, runs), allowed in zip(drawn, cases.EXPERIMENTS, strict=True):
            assert coins in allowed[0] and flips in allowed[1] and runs == allowed[2]
            states.add(rng.random())
    assert len(states) == 50 * len(cases.EXPERIMENTS)


def test_coin_cases_are_small_enough_for_a_loop_over_single_flips():
    assert sum(max(c) * max(f) * runs for c, f, runs in cases.EXPERIMENTS) < 350_000


@pytest.mark.parametrize(("coins", "flips"), [(1, 1), (1, 4), (3, 1), (2, 3), (3, 4), (6, 2)])
def test_the_expectation_and_standard_error_match_every_sequence_of_flips(coins, flips):
    outcomes = np.array(list(itertools.product([0, 1], repeat=coins * flips)))
    lowest = outcomes.reshape(-1, coins, flips).mean(axis=2).min(axis=1)
    case = (None, coins, flips, 100)
    assert reference.simulate_min_frequency(*case) == pytest.approx(lowest.mean())
    assert cases.allowed_distance(*case) == pytest.approx(6 * lowest.std() / 10)


def test_one_of_a_thousand_coins_shows_ten_heads_with_chance_62_4_percent():
    coins = Instance({"p_heads": 0.5, "flips": 10, "coins": 1000})
    chance = reference.solve_coins(coins)["any_all_heads"]
    assert round(chance, 3) == 0.624
    assert chance == pytest.approx(float(1 - Fraction(1023, 1024) ** 1000))
    (limit,) = (v for v in assignment.variants if v.mistake.id == "one-minus-one-over-e")
    mistaken = limit.apply_to(reference.solve_coins)(coins)["any_all_heads"]
    assert round(mistaken, 2) == 0.63
    assert not is_near(mistaken, chance) and not is_near(0.63, chance)


def separating_weights(X, y):
    return linprog(np.zeros(X.shape[1]), -y[:, None] * X, -np.ones(len(y)), bounds=(None, None)).x


@pytest.mark.parametrize("seed", range(5))
def test_perceptron_cases_end_within_400_updates_and_many_need_a_bias(seed):
    needing_bias = 0
    for X, y in cases.perceptron_cases(np.random.default_rng(seed)):
        signed = y[:, None] * X
        # Any one direction gives a lower bound on the margin; this seeks a good one.
        w = np.zeros(X.shape[1])
        for _ in range(3000):
            w += signed[np.argmin(signed @ w)]
        margin = (signed @ w).min() / np.linalg.norm(w)
        assert margin > 0 and (X**2).sum(axis=1).max() / margin**2 < 400
        needing_bias += separating_weights(X[:, 1:], y) is None
    assert needing_bias >= 9


def test_only_strict_separation_is_accepted():
    X, y = np.array([[1.0, 1], [1, 3]]), np.array([-1.0, 1])
    assert cases.separates(np.array([-2e-9, 1e-9]), X, y)
    for w in ([0, 0], [-1, 1], [-3, 1], [2, -1]):
        assert not cases.separates(np.array(w), X, y)


@pytest.mark.parametrize(("seen", "misses"), [(3, 0), (5, 1), (6, 2)])
def test_boolean_keys_match_a_list_of_all_targets_for_every_hypothesis(seen, misses):
    claims = [{"letter": "a", "is_true": True}]
    key = reference.solve_boolean(
        Instance({"bits": 3, "seen": seen, "misses": misses, "_claims": claims})
    )
    functions = np.array(list(itertools.product([0, 1], repeat=8)))
    on_sample = (functions[:, :seen] != [1, 0, 0, 1, 1, 0][:seen]).sum(axis=1)
    targets = functions[on_sample == 0]
    assert key["targets_agreeing"] == len(targets)
    for h in functions[on_sample == misses]:
        assert key["mean_error"] == pytest.approx((targets != h).mean())
    assert {(targets != h)[:, seen:].mean() for h in functions} == {0.5}


@pytest.mark.parametrize("seed", range(5))
def test_keys_match_brute_force(seed):
    instance = issue(assignment, seed)
    key = Key(assignment, instance).values

    reds = np.bitwise_count(np.arange(2**instance.draws)).astype(int)
    chances = instance.mu**reds * (1 - instance.mu) ** (instance.draws - reds)
    assert key["bin_exact"] == pytest.approx(chances[reds <= instance.reds].sum())
    assert key["bin_exact"] < key["bin_bound"] < 1

    x = (np.arange(1000) + 0.5) / 1000
    f = np.where((instance.f_low < x) & (x < instance.f_high), 1, -1)
    h = np.where((instance.h_low < x) & (x < instance.h_high), 1, -1)
    flips = np.where(np.arange(100) < round(100 * instance.noise), -1, 1)
    assert key["e_out"] == pytest.approx((f != h).mean())
    assert key["noisy_error"] == pytest.approx((np.outer(flips, f) != h).mean())
    assert math.isclose(key["any_all_heads"], binom.sf(0, instance.coins, key["one_all_heads"]))


def test_practice_shares_no_task_with_grading():
    tasks = scenarios.GRADED + scenarios.PRACTICE
    for field in ("id", "en", "ko"):
        assert len({getattr(task, field) for task in tasks}) == len(tasks)
    assert sum(claim.is_true for claim in scenarios.CLAIMS) == 1
