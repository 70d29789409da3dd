"""Keeping the web process from holding on to memory that it has freed. See mallopt(3)."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGE_BYTES = 2**20


def keep_heap_small() -> None:
    """Call it before threads start: an arena that one has made stays in use."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        # Unless set, these rise to the largest block freed, and a 20 MB upload is kept for good.
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE_BYTES)
        # SQLite's page caches pass from thread to thread, and leave holes in each one's own arena.
        libc.mallopt(_M_ARENA_MAX, 1)
