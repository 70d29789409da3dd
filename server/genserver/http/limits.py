"""How large, and how slow, a request may be."""

from genserver.core.limits import MAX_UPLOAD_BYTES

MAX_HEAD_BYTES = 64_000
MAX_PIPELINED = 16
MAX_FORM_BYTES = 100_000
# With room for the headers of each part.
MAX_BODY_BYTES = MAX_UPLOAD_BYTES + 100_000
MAX_UPLOADS_AT_ONCE = 3  # Of the largest size, for each person. Smaller ones count for less.
MAX_REPLIES_AT_ONCE = 6  # Pages and downloads, for each person.

KEEP_ALIVE_SECONDS = 5
PATIENCE_SECONDS = 60
MIN_BYTES_PER_SECOND = 1000


class Pace:
    """A sender starts with some seconds in hand, earns more with each byte, and can save no more.

    So a pause of that length ends a request, and so does a trickle.
    """

    def __init__(self, now: float) -> None:
        self.deadline = now + PATIENCE_SECONDS

    def count(self, size: int, now: float) -> None:
        self.deadline = min(self.deadline + size / MIN_BYTES_PER_SECOND, now + PATIENCE_SECONDS)
