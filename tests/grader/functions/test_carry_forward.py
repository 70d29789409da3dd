"""One slip costs once: a function whose only fault is the one that it calls earns half."""

import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest

from gengrader.assignments.loading import load_assignment
from gengrader.core.errors import AssignmentError
from gengrader.functions.trials import draw_trials
from gengrader.sandbox.replies import OutOfSlice, Replies
from support.work import RIDGE, RIDGE_FOLDER, checks_for, ridge_checks

SLIP = RIDGE.replace("+ lam *", "+ 2 * lam *")


def verdicts(checks):
    return [check.verdict for check in checks.values()]


def test_right_code_on_a_wrong_function_earns_half_and_is_told_so(either_sandbox):
    checks = ridge_checks(SLIP, either_sandbox)
    assert verdicts(checks) == ["wrong", "partial", "correct", "correct"]
    assert checks["cv_error"].points == 20_000
    assert "calls your `ridge_fit`" in checks["cv_error"].message.en
    assert "`ridge_fit`" in checks["cv_error"].message.ko


@pytest.mark.parametrize(
    "source",
    [
        RIDGE.replace("@ A.T @ b", "@ A.T @ b[:, None]"),  # The wrong shape.
        RIDGE.replace("+ lam *", "+ lam * lam / lam *"),  # It raises where the penalty is 0.
        RIDGE.replace("+ lam *", "+ lam * np.float64(lam) / lam *"),  # And here it gives NaN.
        SLIP.replace("def ridge_fit", "import numba, pandas\n@numba.njit\ndef ridge_fit").replace(
            "return total", "return pandas.Series([total])"
        ),
        SLIP.replace(
            "def cv_error", "fit = lambda *given: ridge_fit(*given)\ndef cv_error"
        ).replace("w = ridge_fit", "w = fit"),
    ],
)
def test_other_slips_are_carried_too(sandbox, source):
    fit, cv, *_ = verdicts(ridge_checks(source, sandbox))
    assert fit in ("wrong", "crashed") and cv == "partial"


@pytest.mark.parametrize(
    "source",
    [
        SLIP.replace("total / k", "total"),  # A fault of its own as well.
        SLIP.replace("** 2)", "** 2) + (len(y) == 25)"),  # In the last case alone.
        RIDGE + "def ridge_fit(A, b, lam): return np.zeros(A.shape[1])",  # A placeholder.
        RIDGE + "def ridge_fit(A, b, lam): return np.array([0, 0, 1e-30])",
        RIDGE + "def ridge_fit(A, b, lam): return A[0]",
        # The same slip, written out a second time.
        SLIP.replace("w = ridge_fit", "w = own")
        + "def own(A, b, lam): return np.linalg.solve(A.T @ A + 2 * lam * np.eye(3), A.T @ b)",
    ],
)
def test_nothing_is_carried_to_a_function_with_a_fault_of_its_own(sandbox, source):
    assert verdicts(ridge_checks(source, sandbox))[:2] == ["wrong", "wrong"]


@pytest.mark.parametrize(
    "reaching",
    [
        {
            "def cv_error(X, y, penalty, folds):": "def cv_error(X, y, penalty, folds, ridge_fit=ridge_fit):"
        },
        {
            "X[held] @ ridge_fit(": "X[held] @ FITS[0](",
            "def steps": "FITS = [ridge_fit]\ndef steps",
        },
        {"def ridge_fit(": "from .other import ridge_fit\ndef unused("},
    ],
)
def test_it_holds_however_the_reference_reaches_its_helper(sandbox, tmp_path, reaching):
    file = shutil.copytree(RIDGE_FOLDER, tmp_path / "ridge") / "assignment.py"
    text = file.read_text()
    file.with_name("other.py").write_text(text.partition("def cv_error")[0])
    for old, new in reaching.items():
        assert old in text
        text = text.replace(old, new)
    file.write_text(text)
    assert ridge_checks(SLIP, sandbox, folder=file.parent)["cv_error"].verdict == "partial"


def test_a_way_that_names_no_graded_function_is_refused():
    assignment = load_assignment(RIDGE_FOLDER)
    fit, cv, *_ = assignment.functions
    with pytest.raises(AssignmentError, match="must first take another graded function"):
        replace(assignment, questions=[fit, replace(cv, follows=lambda fit, X: 0)])


def test_values_that_send_the_reference_into_a_loop_cost_only_the_student(sandbox):
    source = RIDGE + "def shrink(rate): return 1 + rate / 10**3"
    assert verdicts(ridge_checks(source, sandbox))[2:] == ["wrong", "wrong"]
    with pytest.raises(OutOfSlice):
        ridge_checks(source, sandbox, slice_seconds=0.3)


def test_a_child_that_dies_only_in_the_second_run_is_not_our_fault(sandbox):
    """The second run loads fewer functions, which a script can notice."""
    source = (
        SLIP
        + """
import ctypes
fatal = "steps" in vars() or ctypes.string_at(0)
own = cv_error
def cv_error(*case): return own(*case) * fatal
"""
    )
    assert verdicts(ridge_checks(source, sandbox)) == ["wrong", "wrong", "correct", "correct"]


def test_no_expected_value_enters_the_sandbox(sandbox, monkeypatch):
    sent, send = [], Replies.send
    monkeypatch.setattr(Replies, "send", lambda self, data: (sent.append(data), send(self, data)))
    assert ridge_checks(SLIP, sandbox)["cv_error"].verdict == "partial"
    arguments = [each for data in sent for each in pickle.loads(data)[1]]
    numbers = np.concatenate([np.ravel(each) for each in arguments])
    fits, errors, *_ = draw_trials(load_assignment(RIDGE_FOLDER), 0)
    given = np.concatenate([np.ravel(each) for case in errors.cases for each in case])
    given = np.concatenate([given, *(np.ravel(each) for case in fits.cases for each in case)])
    assert np.isin(numbers, [*given, *given * 0.9]).all() and len(sent) > 60
    assert not np.isin(np.concatenate([*fits.expected, errors.expected]), numbers).any()


BUILT_IN = {
    "bias-variance-decomposition": """
def fit_predict(x, y, degree, x_eval): return np.polyval(np.polyfit(x, y, degree)[::-1], x_eval)
def predict_all(xs, ys, d, x_eval): return [fit_predict(x, y, d, x_eval) for x, y in zip(xs, ys)]
def decompose(p, f, noise): return np.mean((np.mean(p, 0) - f) ** 2), np.var(p, 0).mean(), noise**2
def select_degree(xs, ys, degrees, x_eval, f):
    errors = [sum(decompose(predict_all(xs, ys, d, x_eval), f, 0.3)) for d in degrees]
    return degrees[np.argmin(errors)]
""",
    "hoeffding-bound": """
def confidence_width(n, delta, m=1): return (math.log(m / delta) / (2 * n)) ** 0.5
def sample_size(epsilon, delta, m=1):
    return next(n for n in range(1, 10**6) if confidence_width(n, delta, m) <= epsilon)
""",
    "vc-dimension": """
def vc_width(n, d, delta): return (8 / n * math.log(2 * ((2 * n) ** d + 1) / delta)) ** 0.5
def vc_sample_size(epsilon, d, delta):
    return next(n for n in range(1, 10**6) if vc_width(n, d, delta) <= epsilon)
""",
}


@pytest.mark.parametrize(
    ("id", "carried"),
    [
        ("bias-variance-decomposition", ["predict_all", "select_degree"]),
        ("hoeffding-bound", ["sample_size"]),
        ("vc-dimension", ["vc_sample_size"]),
    ],
)
def test_the_built_in_assignments_carry_errors(sandbox, id, carried):
    source = "import math, numpy as np" + BUILT_IN[id]
    checks = checks_for(id, {"solution.py": source.encode()}, sandbox)
    assert [check.id for check in checks.values() if check.verdict == "partial"] == carried
    assert checks[carried[0]].mistake


def test_placeholders_that_call_each_other_earn_nothing(sandbox):
    source = b"""
def fit_predict(x, y, degree, x_eval): return x_eval
def predict_all(xs, ys, degree, x_eval): return [fit_predict(0, 0, 0, x_eval)] * len(xs)
def decompose(predictions, f_eval, noise_std): return 0, 1, 2
def select_degree(xs, ys, degrees, x_eval, f_eval):
    decompose(predict_all(xs, ys, 1, x_eval), f_eval, 0)
    return degrees[0]
"""
    checks = checks_for("bias-variance-decomposition", {"solution.py": source}, sandbox)
    assert verdicts(checks)[:4] == ["wrong"] * 4
