"""The system calls that student code may make. Every other call fails with EPERM."""

import ctypes
import errno
import fcntl
import mmap
import os
from collections.abc import Iterable

import pyseccomp
from pyseccomp import ALLOW, EQ, ERRNO, LE, MASKED_EQ, Arg

_ALWAYS = (
    # Its two pipes, /dev/null and the files that it was allowed to open.
    *("read", "readv", "pread64", "write", "writev", "lseek", "close", "fstat", "getdents64"),
    # Its own memory.
    *("brk", "mprotect", "mremap", "munmap"),
    # Its own signals and timers.
    *("rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "restart_syscall"),
    *("setitimer", "getitimer", "alarm"),
    # Its own threads.
    *("set_robust_list", "rseq", "sched_yield", "sched_getaffinity", "exit", "exit_group"),
    # Clocks and sleeping.
    *("gettimeofday", "time", "times", "getrusage", "nanosleep", "select", "pselect6"),
    # Harmless facts.
    *("getpid", "gettid", "getuid", "geteuid", "getgid", "getegid", "getcwd", "uname", "getrandom"),
)
# Landlock does not cover these, so a file's existence and size show.
_STAT = ("stat", "lstat", "newfstatat", "statx", "readlink", "readlinkat")

# Before its ABI 3, Landlock lets `open(path, O_TRUNC)` empty any file: refuse the flags here.
_OPEN_FOR_MORE_THAN_READING = (
    os.O_ACCMODE
    | os.O_CREAT
    | os.O_TRUNC
    | os.O_APPEND
    | os.O_PATH
    | os.O_DIRECT  # Waiting for the disk counts against no limit, so reads must use the cache.
    | (os.O_TMPFILE & ~os.O_DIRECTORY)
)
CLONE_THREAD = 0x00010000
# What pthread_create passes. Of the rest, CLONE_VFORK would wait in a way that no limit counts.
_CLONE_NEEDED = CLONE_THREAD | 0x00000F00  # VM, FS, FILES, SIGHAND
_CLONE_OPTIONAL = 0x007C0000  # SYSVSEM, SETTLS, PARENT_SETTID, CHILD_CLEARTID, DETACHED
_MAP_LOCKED_OR_HUGE = 0x2000 | 0x40000
# WAIT, WAKE, REQUEUE, CMP_REQUEUE, WAKE_OP, WAIT_BITSET and WAKE_BITSET. The others inherit
# priority, and act on any thread whose id the caller writes into the word.
_FUTEX_COMMANDS = (0, 1, 3, 4, 5, 9, 10)
_FUTEX_OPTIONS = 128 | 256  # PRIVATE_FLAG, CLOCK_REALTIME
_INT = 0xFFFFFFFF  # The kernel ignores the upper half of a register that holds an int.
_MADV_DONTNEED, _MADV_FREE, _MADV_HUGEPAGE = 4, 8, 14
_SET_MODE_FILTER = 1

_libc = ctypes.CDLL(None, use_errno=True)
_SECCOMP = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "seccomp")


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def build_filter(*, may_open_files: bool, may_start_threads: bool) -> bytes:
    rules = pyseccomp.SyscallFilter(ERRNO(errno.EPERM))
    # A call in another architecture's numbering ends the process. Where it can have only one
    # thread, ending that thread is the same, and works under gVisor, which lacks KILL_PROCESS.
    ending = pyseccomp.KILL_PROCESS if may_start_threads else pyseccomp.KILL_THREAD
    rules.set_attr(pyseccomp.Attr.ACT_BADARCH, ending)

    def allow(names: Iterable[str], *conditions: Arg) -> None:
        for name in names:
            rules.add_rule(ALLOW, name, *conditions)

    allow(_ALWAYS)
    # Not F_SETOWN, which sends signals, nor locks, which other processes feel.
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL):
        allow(["fcntl"], Arg(1, EQ, command))
    # Not shared anonymous memory: its pages stay when all but one are unmapped, unseen by RLIMIT_AS.
    sharing = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS
    for flags in (0, mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):
        allow(["mmap"], Arg(3, MASKED_EQ, sharing | _MAP_LOCKED_OR_HUGE, flags))
    for command in _FUTEX_COMMANDS:
        allow(["futex"], Arg(1, MASKED_EQ, _INT & ~_FUTEX_OPTIONS, command))
    # The fixed clocks, 0 to 15. A negative id names the CPU clock of any process.
    allow(["clock_gettime", "clock_getres", "clock_nanosleep"], Arg(0, MASKED_EQ, _INT & ~15, 0))
    allow(["madvise"], Arg(2, LE, _MADV_DONTNEED))
    for advice in (_MADV_FREE, _MADV_HUGEPAGE):
        allow(["madvise"], Arg(2, EQ, advice))
    # Its own limits, to read only: root could raise them.
    allow(["prlimit64"], Arg(0, EQ, 0), Arg(2, EQ, 0))
    rules.add_rule(ERRNO(errno.ENOTTY), "ioctl")
    # A filter cannot see clone3's flags. On ENOSYS, glibc falls back to clone.
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    if may_start_threads:
        allow(["clone"], Arg(0, MASKED_EQ, _INT & ~_CLONE_OPTIONAL, _CLONE_NEEDED))
    if may_open_files:
        allow(_STAT)
        allow(["open"], Arg(1, MASKED_EQ, _OPEN_FOR_MORE_THAN_READING, 0))
        allow(["openat"], Arg(2, MASKED_EQ, _OPEN_FOR_MORE_THAN_READING, 0))
    return compiled(rules)


def compiled(rules: pyseccomp.SyscallFilter) -> bytes:
    """libseccomp would compile the rules again in every child, which takes milliseconds."""
    # A pipe needs no room on a disk, and holds the 1 kB. conda-forge's Python has no memfd_create.
    outlet, inlet = os.pipe()
    with open(outlet, "rb") as reading:
        with open(inlet, "wb") as writing:
            rules.export_bpf(writing)
        return reading.read()


def install(program: bytes, flags: int = 0) -> int:
    argument = _Program(len(program) // 8, program)
    outcome: int = _libc.syscall(_SECCOMP, _SET_MODE_FILTER, flags, ctypes.byref(argument))
    if outcome < 0:
        raise OSError(ctypes.get_errno(), "the kernel refused the seccomp filter")
    return outcome
