"""The server's one source of seeds for instances and test cases."""

import secrets
from collections.abc import Callable
from functools import partial

# Tests replace this in their own processes. No setting may: a known seed gives the key away.
source: Callable[[], int] = partial(secrets.randbits, 63)  # It must fit a signed 64-bit column.


def new_seed() -> int:
    return source()
