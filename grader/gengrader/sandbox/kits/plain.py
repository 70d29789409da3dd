"""NumPy and the standard library: all that most solutions need, in the quickest fork."""

import numpy as np

from gengrader.sandbox import child, packages

PACKAGES = ("numpy",)

_REHEARSALS = 10  # Python specializes a function's code after some calls; children inherit that.


def warm_up(can_open_files: bool) -> None:
    packages.preload(science=False, can_open_files=can_open_files)
    # BLAS takes its buffers on first use, which must not count against a student's memory.
    square = np.random.default_rng(0).random((200, 200))
    np.linalg.lstsq(square @ square, square[0])
    for _ in range(_REHEARSALS):
        child.rehearse()


def serve(packages: frozenset[str]) -> None:
    child.serve(science=False)
