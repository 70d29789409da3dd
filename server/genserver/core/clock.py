"""The server's one source of the date and time."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

# Tests replace this in their own processes. No setting may: it would move every deadline.
source: Callable[[], datetime] = partial(datetime.now, UTC)


def now() -> datetime:
    return source()
