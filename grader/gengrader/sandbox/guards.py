"""Every restriction on a child, prepared in the zygote and entered after the fork. Linux only."""

import ctypes
import os
import resource
import signal
from pathlib import Path

import py_landlock
from py_landlock.prctl import set_no_new_privs

from gengrader.sandbox import seccomp
from gengrader.sandbox.landlock import build_ruleset
from gengrader.sandbox.protocol import MEMORY_MB
from gengrader.sandbox.threads import answer_thread_request, listen_for_threads

_PR_SET_PDEATHSIG = 1
_MAX_DESCRIPTORS = 64
# The grader enforces each function's own limit. This one holds if the grader has stalled.
_LAST_RESORT_CPU_SECONDS = 600


class Guards:
    def __init__(self, packages: frozenset[str], *, landlock: bool) -> None:
        set_no_new_privs()
        self._prctl = ctypes.CDLL(None).prctl
        self._zygote = os.getpid()
        self._ruleset = build_ruleset(packages) if landlock else None
        self.thread_listener = listen_for_threads()
        self._filter = seccomp.build_filter(
            may_open_files=landlock, may_start_threads=self.thread_listener is not None
        )
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        self._limits = {
            resource.RLIMIT_AS: pages * resource.getpagesize() + MEMORY_MB * 2**20,
            resource.RLIMIT_CPU: _LAST_RESORT_CPU_SECONDS,
            resource.RLIMIT_NOFILE: _MAX_DESCRIPTORS,
            resource.RLIMIT_FSIZE: 0,
            # Where dumps are piped to a program, the kernel ignores every limit but 1.
            resource.RLIMIT_CORE: 1,
        }

    def answer_thread_request(self) -> None:
        assert self.thread_listener is not None
        answer_thread_request(self.thread_listener)

    def confine_files(self) -> None:
        """Needs the ruleset's descriptor, so it comes before the child closes its descriptors."""
        if self._ruleset is not None:
            py_landlock.restrict_self(self._ruleset, None)

    def confine_process(self) -> None:
        self._prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        if os.getppid() != self._zygote:
            raise ProcessLookupError("the zygote ended during the fork")
        for limit, wanted in self._limits.items():
            hard = resource.getrlimit(limit)[1]
            value = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(limit, (value, value))
        seccomp.install(self._filter)
