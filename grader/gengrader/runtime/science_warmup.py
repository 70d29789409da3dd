"""Using each large library once, so that what it loads on first use is loaded before any fork."""

import numpy as np
import pandas
import scipy.linalg
import sympy
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import pairwise_distances_argmin
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

from gengrader.runtime.script.newer_syntax import rewritten


def use_each_library() -> None:
    # BLAS takes its buffers on first use, which must not count against a student's memory.
    square = np.random.default_rng(0).random((200, 200))
    scipy.linalg.solve(square, square)
    # scikit-learn looks for its thread pools on first need, in /proc, which no child can read.
    pairwise_distances_argmin(square[:2], square[:2])
    table = pandas.DataFrame(square[:20, :2], columns=["x", "y"])
    for model in (LinearRegression(), Ridge()):
        cross_val_score(make_pipeline(PolynomialFeatures(2), model), table[["x"]], table["y"], cv=2)
    str(table.groupby(table["x"] > 0.5).mean())
    n = sympy.Symbol("n", positive=True)
    float(sympy.solve(sympy.sqrt(sympy.log(40) / n) - 0.1, n)[0])
    sympy.lambdify(n, sympy.exp(-n).diff(n))(1.0)
    rewritten('f"{"a"}"')
