"""Which Python code the sandbox may import, and so which files it may read."""

import contextlib
import importlib
from pathlib import Path

from gengrader.sandbox.installed import is_standard, readable_paths

# Importing these takes seconds, and holding them slows every fork: they get a zygote of their own.
SCIENCE = ("scipy", "matplotlib", "mpl_toolkits", "pylab")
_SCIENCE_DEPENDENCIES = (
    *("PIL", "contourpy", "cycler", "dateutil", "fontTools", "kiwisolver", "packaging"),
    *("pyparsing", "six"),
)
ALLOWED = ("numpy", *SCIENCE, *_SCIENCE_DEPENDENCIES)

# Imported before the fork: for speed, or because they load system libraries.
_COMMON = """
    bisect cmath collections copy csv dataclasses datetime decimal fractions functools heapq
    itertools json math operator pathlib random re statistics time typing zipfile encodings.cp437
    numpy.fft numpy.linalg numpy.ma numpy.polynomial numpy.random numpy.typing
"""
_COMMON_SCIENCE = """
    scipy.integrate scipy.interpolate scipy.linalg scipy.optimize scipy.special scipy.stats
    matplotlib.pyplot matplotlib.backends.backend_agg pylab
"""
# Without Landlock no file can be opened, so whatever is not imported beforehand is not there.
_RARE = """
    __future__ _strptime abc argparse array concurrent.futures.thread contextlib cProfile doctest
    encodings.ascii encodings.cp949 encodings.cp1252 encodings.euc_kr encodings.latin_1
    encodings.utf_8_sig enum fcntl glob hashlib logging multiprocessing numbers pickle platform
    pprint queue resource secrets shutil socket string struct subprocess tempfile textwrap
    threading timeit traceback tracemalloc unicodedata unittest uuid warnings
    numpy.char numpy.core numpy.ctypeslib numpy.dtypes numpy.exceptions numpy.f2py
    numpy.lib.recfunctions numpy.matlib numpy.rec numpy.strings numpy.testing
"""
_RARE_SCIENCE = """
    scipy.cluster scipy.constants scipy.fft scipy.io scipy.ndimage scipy.signal
    scipy.sparse.linalg scipy.spatial contourpy matplotlib.animation mpl_toolkits.mplot3d
"""


def preload(*, science: bool, can_open_files: bool) -> None:
    names = _COMMON + (_COMMON_SCIENCE if science else "")
    for name in names.split():
        importlib.import_module(name)
    if not can_open_files:
        for name in (_RARE + (_RARE_SCIENCE if science else "")).split():
            with contextlib.suppress(ImportError):  # Not every version has each of these.
                importlib.import_module(name)


def is_allowed(module: str) -> bool:
    package = module.partition(".")[0]
    return package in ALLOWED or is_standard(package)


def exposing_path(folder: Path) -> Path | None:
    """The readable path, if any, through which student code could read what `folder` holds."""
    readable = readable_paths(ALLOWED)
    return next((path for path in readable if folder.resolve().is_relative_to(path)), None)
