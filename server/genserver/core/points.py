"""Points, weights and percentages are stored as whole thousandths, and shown as 85 or 87.5."""

Points = int | float


def as_points(thousandths: int) -> Points:
    return thousandths // 1000 if thousandths % 1000 == 0 else thousandths / 1000


def as_points_or_none(thousandths: int | None) -> Points | None:
    return None if thousandths is None else as_points(thousandths)


def as_thousandths(points: float) -> int:
    return round(points * 1000)


def share(amount: int, part: int, whole: int) -> int:
    """`amount` times `part / whole`, with a half rounded up."""
    return (2 * amount * part + whole) // (2 * whole)
