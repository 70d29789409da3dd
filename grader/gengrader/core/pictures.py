"""The pictures that an author draws, as PNG files."""

import io
from collections.abc import Callable
from typing import Any

from gengrader.core.instance import Instance


def render_png(draw_it: Callable[[Any, Instance], object], instance: Instance) -> bytes:
    from matplotlib.figure import Figure  # Slow to import, and most assignments need none.

    figure = Figure(figsize=(7, 4.2), dpi=110, layout="constrained")
    draw_it(figure, instance)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
