"""Risk and capacity: the course's figures, and the keys against independent working."""

import itertools
from collections import Counter

import numpy as np
import pytest

from genassignments.risk_and_capacity import cases, curves, reference, scenarios
from genassignments.risk_and_capacity.assignment import assignment
from gengrader import Instance
from gengrader.assignments.issuing import issue
from gengrader.assignments.key import Key
from gengrader.grading.explanations import explanations
from gengrader.verify.samples import judge_values


@pytest.fixture(scope="module")
def keys():
    return [Key(assignment, issue(assignment, seed)) for seed in range(30)]


def sample(rng, n):
    x = rng.uniform(0, 1, n)
    return x, np.sin(2 * np.pi * x) + 0.3 * rng.normal(size=n)


def verdicts(key, **typed):
    return {check.id: check.verdict for check in judge_values(key, key.values | typed)}


def test_fitting_flatters():
    rng = np.random.default_rng(0)
    x_population, y_population = sample(rng, 100_000)
    shared = {"x_population": x_population, "y_population": y_population, "fitted_degree": 7}
    fixed, fitted = [], []
    for _ in range(500):
        x, y = sample(rng, 15)
        instance = Instance(shared | {"x_train": x, "y_train": y})
        fixed.append(reference.risks_of(np.array([0, 6, -18, 12]), instance))
        fitted.append(reference.fitted_risks(instance))
    assert np.mean(fixed, axis=0) == pytest.approx([0.180, 0.180], abs=5e-4)
    assert np.mean(fitted, axis=0)[0] == pytest.approx(0.042, abs=5e-4)
    assert np.median(fitted, axis=0)[1] == pytest.approx(0.629, abs=5e-4)


def test_random_labels():
    rng = np.random.default_rng(1)
    labels = rng.choice([-1.0, 1.0], size=100)
    features = rng.normal(size=(1100, 200))[:100]
    widths = [5, 20, 50, 90, 100, 150]
    accuracies = [reference.random_label_accuracy(features[:, :p], labels) for p in widths]
    assert accuracies == [0.53, 0.68, 0.81, 1, 1, 1]


def test_the_counts_of_features_agree_with_one_fit_for_each_width(keys):
    for key in keys[:10]:
        features, labels = key.instance.features, key.instance.labels
        needed, enough = (int(key.number(id)) for id in ["features_needed", "features_enough"])
        fits = [features[:, :p] @ np.linalg.pinv(features[:, :p]) for p in range(1, enough + 1)]
        assert [all(fit @ labels * labels > 0) for fit in fits].index(True) + 1 == needed
        assert [np.allclose(fit, np.eye(len(labels))) for fit in fits].index(True) + 1 == enough


def test_the_complexity_agrees_with_a_search_over_weights_and_obeys_its_bound(keys):
    X = np.random.default_rng(0).normal(size=(7, 2))
    signs = np.array(list(itertools.product([-1.0, 1.0], repeat=7)))
    angles = np.linspace(0, 2 * np.pi, 5000)
    weights = 2.5 * np.array([np.cos(angles), np.sin(angles)])
    searched = (signs @ X @ weights / 7).max(axis=1).mean()
    assert reference.rademacher_linear(X, signs, 2.5) == pytest.approx(searched, rel=1e-5)
    assert all(key.number("rademacher") < key.number("rademacher_bound") for key in keys)


def test_label_cases_hang_on_no_rounding_and_include_wide_matrices():
    for seed in range(20):
        drawn = list(cases.label_cases(np.random.default_rng(seed)))
        assert {np.sign(X.shape[1] - X.shape[0]) for X, _ in drawn} == {-1, 0, 1}
        for X, labels in drawn:
            assert np.linalg.cond(X) < 30
            assert np.abs(X @ np.linalg.pinv(X) @ labels).min() > 0.009


@pytest.mark.parametrize("kind", curves.RANGES)
def test_the_statements_rule_reads_every_curve_by_a_wide_margin(kind):
    rng = np.random.default_rng(0)
    for _ in range(1000):
        curve = curves.draw_curve(rng, kind)
        training, validation, noise = curve["training"][-1], curve["validation"][-1], curve["noise"]
        parts = {"noise": noise, "bias": training - noise, "variance": validation - training}
        assert parts.pop(kind) > 2 * max(parts.values())


def test_the_risks_are_possible_and_every_verdict_occurs(keys):
    for key in keys:
        drawn = key.instance
        assert drawn.risk_bayes < drawn.risk_best < min(drawn.risk_erm, drawn.risk_returned)
    assert {key.number("optimization_error") > 0 for key in keys} == {True, False}
    assert all(len({key.values[id] for key in keys}) == 3 for id in ["remedy", "table_step"])


def test_a_higher_degree_does_help_where_the_table_calls_for_it():
    rng = np.random.default_rng(0)
    for _ in range(500):
        table = Instance(reference.draw_table(rng))
        totals = np.add(table.table_bias2, table.table_variance)
        row = table.table_degrees.index(table.table_degree)
        if reference.solve_table(table)["table_step"].best == "richer_model":
            assert totals[row + 1] < totals[row]


def test_errors_are_carried_forward(keys):
    for key in keys:
        gap = key.number("fitted_gap") + key.number("fitted_population")
        more = key.number("table_error_more_data") + key.number("table_error")
        doubled = {id: 2 * key.number(id) for id in ["fitted_population", "table_error"]}
        # As text, which keeps all the digits.
        typed = doubled | {"fitted_gap": gap, "table_error_more_data": more}
        found = verdicts(key, **{id: str(value) for id, value in typed.items()})
        assert found["fitted_gap"] == found["table_error_more_data"] == "partial"


def test_subtracting_from_a_rounded_answer_is_right(keys):
    for key in keys:
        error = float(f"{key.number('table_error'):.3g}")
        by_hand = reference.error_with_more_data(key.instance, error)
        assert verdicts(key, table_error_more_data=by_hand)["table_error_more_data"] == "correct"


def test_the_banks_are_balanced_and_share_nothing():
    options = {answer.id: set(getattr(answer, "options", [])) for answer in assignment.answers}
    banks = [
        (scenarios.GRADED_STUDIES, "broken_assumptions"),
        (scenarios.PRACTICE_STUDIES, "broken_assumptions"),
        (scenarios.GRADED_METHODS, "inductive_biases"),
        (scenarios.PRACTICE_METHODS, "inductive_biases"),
    ]
    ids = [scenario.id for bank, _ in banks for scenario in bank]
    assert len(set(ids)) == len(ids)
    for bank, question in banks:
        counts = Counter(scenario.answer for scenario in bank)
        assert set(counts) == options[question] and len(set(counts.values())) == 1


def test_feedback_can_be_shown_in_a_korean_terminal(keys):
    texts = [question.prompt for question in assignment.questions]
    texts += [mistake.hint for mistake in assignment.mistakes]
    texts += [text for key in keys for text in explanations(key).values()]
    texts += [each.why for each in scenarios.PRACTICE_STUDIES + scenarios.PRACTICE_METHODS]
    for text in texts:
        (text.en + text.ko).encode("cp949")
