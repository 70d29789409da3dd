"""The libraries that take seconds to import. Holding them slows every fork."""

import sys

import numpy as np

from gengrader.sandbox import child, packages, surroundings
from gengrader.sandbox.kits import plain

PACKAGES = ("numpy", "scipy", "matplotlib", "mpl_toolkits", "pylab")


def warm_up(can_open_files: bool) -> None:
    packages.preload(science=True, can_open_files=can_open_files)
    surroundings.quieten_matplotlib()
    square = np.random.default_rng(0).random((200, 200))
    sys.modules["scipy.linalg"].solve(square, square)
    plain.warm_up(can_open_files)


def serve(packages: frozenset[str]) -> None:
    child.serve(science=True)
