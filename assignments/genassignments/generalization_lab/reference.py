"""The instance and the reference. Each small function is a place where a mistake can be made."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gengrader import Instance, any_of, largest

from .fitting import Array, basis, fits_by_size, line_errors, mean_squared_gaps

SIZES = [15, 30, 60, 120, 480]
DEGREES = list(range(11))
SETS = 100
CLEAR = 0.2  # The lead that `shrinks` must have.

Target = Callable[[Array], Array]

# Elsewhere honest methods differ by up to 100%, so only these cells are graded.
STABLE = np.array(
    [[d <= 6 or (d == 7 and n >= 30) or (d == 8 and n >= 120) for n in SIZES] for d in DEGREES]
)
STABLE_IN_TRAINING = STABLE & np.array([[(d, n) != (6, 15) for n in SIZES] for d in DEGREES])

# Stretches of x over which step 4 may ask about a straight line.
STRETCHES = [np.linspace(start, start + 0.2, 50).round(4) for start in np.linspace(0.05, 0.75, 15)]


def draw(rng: np.random.Generator) -> dict[str, Any] | None:
    # Over the whole range, variance always falls by more. Where a line misses the target widely,
    # a small change in bias² can outweigh it, so most instances look at such a stretch.
    shrinks = rng.choice(["bias", "variance", "any"], p=[0.55, 0.15, 0.3])
    while True:
        setting, target = draw_target(rng)
        xs, ys = sample(rng, target, setting["noise_std"], SETS, 200)
        grids = grids_where(shrinks, xs, ys, target)
        if grids:
            break
    more_xs, more_ys = sample(rng, target, setting["noise_std"], SETS, SIZES[-1] - 200)
    xs, ys = np.hstack([xs, more_xs]), np.hstack([ys, more_ys])
    x_eval = grids[rng.integers(len(grids))]
    x_val, y_val = sample(rng, target, setting["noise_std"], 2000)
    data = {"xs": xs, "ys": ys, "x_val": x_val, "y_val": y_val, "f_val": target(x_val)}
    data |= {"x_eval": x_eval, "f_eval": target(x_eval)}
    scenario = draw_scenario(rng, validation_table(Instance(data)))
    allowed = range(2, 6) if shrinks == "any" else [1]
    degrees = [d for d in allowed if is_clear_cut(Instance(data), d)]
    if scenario is None or not degrees:
        return None
    return {
        **data,
        **setting,
        "sizes": SIZES,
        "degrees": DEGREES,
        "decomposition_degree": rng.choice(degrees),
        "scenario_degree": scenario[0],
        "scenario_size": scenario[1],
        "_scenarios": [f"degree {scenario[0]} at {scenario[1]}"],
    }


def draw_target(rng: np.random.Generator) -> tuple[dict[str, float], Target]:
    amplitude, frequency = round(rng.uniform(0.8, 1.5), 2), round(rng.uniform(0.8, 1.3), 2)
    phase, noise_std = round(rng.uniform(0, 2 * np.pi), 2), round(rng.uniform(0.2, 0.4), 3)
    setting = {"amplitude": amplitude, "frequency": frequency, "phase": phase}
    return (
        setting | {"noise_std": noise_std},
        lambda x: amplitude * np.sin(2 * np.pi * frequency * x + phase),
    )


def sample(
    rng: np.random.Generator, target: Target, noise_std: float, *shape: int
) -> tuple[Array, Array]:
    x = rng.uniform(0, 1, size=shape).round(4)
    return x, (target(x) + noise_std * rng.normal(size=shape)).round(4) + 0.0


def grids_where(shrinks: str, xs: Array, ys: Array, target: Target) -> list[Array]:
    """The choices of `x_eval` on which that part of a line's error clearly falls by more."""
    if shrinks == "any":
        return [np.linspace(0.05, 0.95, 50).round(4)]
    x = np.array(STRETCHES)
    few, many = (line_errors(xs[:, :size], ys[:, :size], x, target(x)) for size in (20, 200))
    picks = (largest(falls_of(*pair)) for pair in zip(few, many, strict=True))
    return [grid for grid, p in zip(x, picks, strict=True) if p.best == shrinks and p.lead > CLEAR]


def draw_scenario(rng: np.random.Generator, validation: Array) -> tuple[int, int] | None:
    """A cell where one remedy removes at least three times what the other does. Both occur."""
    wanted, other = rng.permutation(["more_data", "change_model"])
    cells = [(d, n) for d in DEGREES[1:] for n in SIZES[:-1] if STABLE[d, SIZES.index(n)]]
    gains = {cell: remedies(validation, *cell) for cell in cells}
    clear = [cell for cell, gain in gains.items() if gain[wanted] >= max(3 * gain[other], 0.005)]
    return clear[rng.integers(len(clear))] if clear else None


def is_clear_cut(instance: Instance, degree: int) -> bool:
    """Checked while drawing, because another degree costs far less than another instance."""
    falls = falls_of(*(decompose(instance, degree, size) for size in (20, 200)))
    return largest(falls).lead > CLEAR


def solve(instance: Instance) -> dict[str, Any]:
    training, validation = error_tables(instance)
    approximation = {degree: approximation_error(instance, degree) for degree in (3, 7)}
    few, many = (decompose(instance, instance.decomposition_degree, size) for size in (20, 200))
    gains = remedies(validation, instance.scenario_degree, instance.scenario_size)
    unbiased = SETS / (SETS - 1)  # With this many sets, ddof=1 is too near to be told apart.
    return {
        "train_mse": np.where(STABLE_IN_TRAINING, training, np.nan),
        "val_mse": np.where(STABLE, validation, np.nan),
        **{f"best_degree_{n}": best_degrees(validation[:, i]) for i, n in enumerate(SIZES)},
        "approx_error_3": approximation[3],
        "approx_error_7": approximation[7],
        "plateau_3": plateau_3(instance, approximation[3]),
        "plateau_7": plateau_7(instance, approximation[7]),
        "bias2_20": few[0],
        "variance_20": any_of(few[1], few[1] * unbiased),
        "bias2_200": many[0],
        "variance_200": any_of(many[1], many[1] * unbiased),
        "shrinks": largest(falls_of(few, many)),
        "next_step": largest(gains),
        "gains": gains,
        "least_errors": dict(zip(SIZES, validation.min(axis=0), strict=True)),
    }


def over_sets(errors: Array) -> Array:
    typical: Array = np.median(errors, axis=0)
    return typical


def validation_targets(instance: Instance) -> Array:
    targets: Array = instance.y_val
    return targets


def training_table(instance: Instance) -> Array:
    fits = fits_by_size(instance.xs, instance.ys)
    return np.column_stack([over_sets(fits[size].training_mse) for size in SIZES])


def validation_table(instance: Instance) -> Array:
    fits, y = fits_by_size(instance.xs, instance.ys), validation_targets(instance)
    errors = (mean_squared_gaps(fits[size].coefficients, instance.x_val, y) for size in SIZES)
    return np.column_stack([over_sets(each) for each in errors])


def error_tables(instance: Instance) -> tuple[Array, Array]:
    return training_table(instance), validation_table(instance)


def best_degrees(errors: Array) -> Any:
    near = [
        degree for degree in np.argsort(errors).tolist() if errors[degree] <= 1.01 * errors.min()
    ]
    return any_of(*near)


def polynomials(instance: Instance, degree: int, size: int) -> Array:
    return fits_by_size(instance.xs, instance.ys)[size].coefficients[:, degree]


def squared_bias(coefficients: Array, x: Array, f: Array) -> float:
    return float(mean_squared_gaps(coefficients.mean(axis=0), x, f))


def approximation_error(instance: Instance, degree: int) -> float:
    return squared_bias(polynomials(instance, degree, SIZES[-1]), instance.x_val, instance.f_val)


def noise_variance(noise_std: float) -> float:
    return noise_std**2


def plateau_3(instance: Instance, approx_error_3: float) -> float:
    return noise_variance(instance.noise_std) + approx_error_3


def plateau_7(instance: Instance, approx_error_7: float) -> float:
    return noise_variance(instance.noise_std) + approx_error_7


def prediction_variance(predictions: Array) -> float:
    return float(predictions.var(axis=0).mean())


def decompose(instance: Instance, degree: int, size: int) -> tuple[float, float]:
    fitted = polynomials(instance, degree, size)
    predictions = fitted @ basis(instance.x_eval).T
    return squared_bias(fitted, instance.x_eval, instance.f_eval), prediction_variance(predictions)


def falls_of(few: tuple[float, float], many: tuple[float, float]) -> dict[str, float]:
    return {"bias": few[0] - many[0], "variance": few[1] - many[1]}


def remedies(validation: Array, degree: int, size: int) -> dict[str, float]:
    """The error that 480 points would remove, and the error that a better degree then would."""
    with_more_data = validation[degree, -1]
    return {
        "more_data": validation[degree, SIZES.index(size)] - with_more_data,
        "change_model": with_more_data - validation[:, -1].min(),
    }
