"""A clock that a test moves. It is kept in a file, so a server and its commands all read it."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path


class Clock:
    """It keeps the real time until it is moved.

    Sleeps and timeouts are measured by `time.monotonic`, which it does not move.
    """

    def __init__(self, file):
        self.file = Path(file)

    def now(self):
        ahead, stopped_at = self._read()
        if stopped_at:
            return datetime.fromisoformat(stopped_at)
        return datetime.now(UTC) + timedelta(seconds=ahead)

    def stop_at(self, moment):
        """It stays there until it is moved again."""
        self._write(0, moment.astimezone(UTC).isoformat())

    def advance(self, **delta):
        """Takes the arguments of `timedelta`. A running clock runs on, and a stopped one stays so."""
        ahead, stopped_at = self._read()
        if stopped_at:
            self.stop_at(self.now() + timedelta(**delta))
        else:
            self._write(ahead + timedelta(**delta).total_seconds(), None)

    def reset(self):
        self.file.unlink(missing_ok=True)

    def _read(self):
        try:
            return json.loads(self.file.read_bytes())
        except FileNotFoundError:
            return 0, None

    def _write(self, ahead, stopped_at):
        (part := self.file.with_suffix(".part")).write_text(json.dumps([ahead, stopped_at]))
        part.replace(self.file)
