"""How near a typed number must be to the key."""

import math

TOLERANCE = 0.006


def is_near(value: float, target: float) -> bool:
    return math.isfinite(target) and abs(value - target) <= TOLERANCE * abs(target) * (1 + 1e-9)
