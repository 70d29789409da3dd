"""Every degree's fit to every training set, at every size, from one growing QR.

In the Legendre basis on [0, 1] the columns are nearly orthogonal, so this stays accurate where
powers of x do not. The fit of degree d is the first d + 1 columns of the same factorization.
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]

TERMS = 11
FITTED_SIZES = (15, 20, 30, 60, 120, 200, 480)


@dataclass(frozen=True)
class Fits:
    coefficients: Array  # By training set, degree and term.
    training_mse: Array  # By training set and degree.


_latest: list[tuple[Array, Array, dict[int, Fits]]] = []


def basis(x: Array) -> Array:
    return np.polynomial.legendre.legvander(2 * x - 1, TERMS - 1)


def fits_by_size(xs: Array, ys: Array) -> dict[int, Fits]:
    """Drawing, solving and each known mistake all ask for the same fits."""
    for fitted_xs, fitted_ys, fits in _latest:
        if np.array_equal(xs, fitted_xs) and np.array_equal(ys, fitted_ys):
            return fits
    _latest[:] = [(xs.copy(), ys.copy(), _fit(xs, ys))]
    return _latest[0][2]


def _fit(xs: Array, ys: Array) -> dict[int, Fits]:
    r: Array = np.empty((len(xs), 0, TERMS + 1))
    fits, used = {}, 0
    for size in FITTED_SIZES:
        rows = np.concatenate([basis(xs[:, used:size]), ys[:, used:size, None]], axis=2)
        r, used = _triangle(np.concatenate([r, rows], axis=1)), size
        projections = r[:, :, -1]
        # R's inverse is triangular too, so each further degree adds one of its columns.
        steps = np.linalg.inv(r[:, :TERMS, :TERMS]) * projections[:, None, :TERMS]
        unexplained = np.cumsum(projections[:, :0:-1] ** 2, axis=1)[:, ::-1]
        fits[size] = Fits(np.cumsum(steps, axis=2).swapaxes(1, 2), unexplained / size)
    return fits


def line_errors(xs: Array, ys: Array, grids: Array, targets: Array) -> list[tuple[float, float]]:
    """The straight lines' bias² and variance on each grid, at a small part of the QR's cost."""
    centred = xs - xs.mean(axis=1, keepdims=True)
    slopes = (centred * ys).sum(axis=1) / (centred**2).sum(axis=1)
    intercepts = ys.mean(axis=1) - slopes * xs.mean(axis=1)
    (of_intercept, joint), (_, of_slope) = np.cov(intercepts, slopes, ddof=0)
    bias2 = (intercepts.mean() + slopes.mean() * grids - targets) ** 2
    variance = of_intercept + 2 * joint * grids + of_slope * grids**2
    return list(zip(bias2.mean(axis=1), variance.mean(axis=1), strict=True))


def mean_squared_gaps(coefficients: Array, x: Array, y: Array) -> Array:
    """Each polynomial's MSE on the points, without evaluating it at every one of them."""
    r = _compressed(x.tobytes(), y.tobytes())
    gaps = coefficients @ r[:, :-1].T - r[:, -1]
    mse: Array = (gaps**2).sum(axis=-1) / len(x)
    return mse


@functools.lru_cache(maxsize=4)
def _compressed(x_bytes: bytes, y_bytes: bytes) -> Array:
    points = np.column_stack([basis(np.frombuffer(x_bytes)), np.frombuffer(y_bytes)])
    return _triangle(points)


def _triangle(matrices: Array) -> Array:
    return np.asarray(np.linalg.qr(matrices, mode="r"))
