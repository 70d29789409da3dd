"""A sample assignment whose functions rest on each other, with rules about packages."""

import numpy as np

from gengrader import Assignment, Function


def ridge_fit(X, y, penalty):
    return np.linalg.solve(X.T @ X + penalty * np.eye(X.shape[1]), X.T @ y)


def cv_error(X, y, penalty, folds):
    errors = []
    for held in np.array_split(np.arange(len(y)), folds):
        kept = np.setdiff1d(np.arange(len(y)), held)
        errors.append(
            np.mean((X[held] @ ridge_fit(X[kept], y[kept], penalty=penalty) - y[held]) ** 2)
        )
    return float(np.mean(errors))


def steps(rate):
    """How many halvings at `rate` take 1 below a thousandth."""
    count, left = 0, 1.0
    factor = shrink(rate)
    while left > 0.001:
        count, left = count + 1, left * factor
    return count


def shrink(rate):
    return 1 - rate / 2


def fits(rng):
    for rows in range(6, 26):
        yield rng.normal(size=(rows, 3)), rng.normal(size=rows), (rows % 7) / 2


def rates(rng):
    return [(rate,) for rate in rng.uniform(0.1, 0.9, 9)]


assignment = Assignment(
    title="Ridge (sample)",
    draw=lambda rng: {"unused": 1},
    solve=lambda instance: {},
    packages=["simpleeval"],
    questions=[
        Function(
            ridge_fit,
            40,
            "The weights.",
            cases=fits,
            without=["sklearn", "numpy.linalg.lstsq", "scipy.optimize"],
        ),
        Function(cv_error, 40, "The mean error.", cases=lambda rng: [(*c, 3) for c in fits(rng)]),
        Function(shrink, 10, "The factor.", cases=rates),
        Function(steps, 10, "The count.", cases=rates, seconds=1),
    ],
)
