"""Seeds that repeat. The next one is kept in a file, so a test and its servers share a sequence."""

import contextlib
import fcntl
import hashlib
from pathlib import Path


class Seeds:
    def __init__(self, file):
        self.file = Path(file)

    def next(self):
        with self._locked() as file:
            seed = int(file.read() or 0)
            _store(file, seed + 1)
        return seed

    @contextlib.contextmanager
    def named(self, name):
        """The same name gives the same seeds. Afterwards the earlier sequence goes on."""
        first = int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])
        earlier = self._swap(first)
        try:
            yield
        finally:
            self._swap(earlier)

    def _swap(self, seed):
        with self._locked() as file:
            earlier = int(file.read() or 0)
            _store(file, seed)
        return earlier

    @contextlib.contextmanager
    def _locked(self):
        with self.file.open("a+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            yield file


def _store(file, seed):
    file.truncate(0)
    file.write(str(seed))
