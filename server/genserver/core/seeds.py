"""The server's one source of seeds for instances and test cases, so that a test can fix them."""

import secrets


def new_seed() -> int:
    return secrets.randbits(63)  # It must fit a signed 64-bit column.
