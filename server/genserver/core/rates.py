"""A limit on what a person does in a minute, for things that are stored nowhere."""

import math
from collections import defaultdict, deque
from datetime import datetime, timedelta

from gengrader.core.text import Text
from genserver.core.clock import now
from genserver.core.errors import rate_limited

_MINUTE = timedelta(minutes=1)


class PerMinute:
    """Each web process counts its own. `words` name the limit, with its `{count}`."""

    def __init__(self, most: int, words: Text) -> None:
        self._words = words.format(count=most)
        self._latest: defaultdict[int, deque[datetime]] = defaultdict(lambda: deque(maxlen=most))

    def require_room(self, person_id: int) -> None:
        theirs, at = self._latest[person_id], now()
        if len(theirs) == theirs.maxlen and theirs[0] <= at < theirs[0] + _MINUTE:
            raise rate_limited(math.ceil((theirs[0] + _MINUTE - at).total_seconds()), self._words)

    def count(self, person_id: int) -> None:
        self._latest[person_id].append(now())
