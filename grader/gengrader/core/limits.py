"""How much code a student may send."""

MAX_CODE_BYTES = 300_000
MAX_NOTEBOOK_BYTES = 15_000_000
