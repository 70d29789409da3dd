"""The process that warms NumPy once and forks a child for each job.

It never holds a secret, a reference, an expected value or a submission: a child reads its job
from a pipe of its own, after the fork.
"""

import fcntl
import functools
import gc
import importlib
import os
import select
import signal
import socket
import tempfile
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn

from gengrader.sandbox.installed import with_requirements
from gengrader.sandbox.protocol import FORK, NUMBER, REPLY_PIPE, Kit, Mode

if TYPE_CHECKING:
    from gengrader.sandbox.guards import Guards

_MORE_DESCRIPTORS_THAN_ANY_ZYGOTE_HAS = 256


def main(mode: Mode, name: Kit) -> None:
    """Serves requests on standard input, a socket, until the grader closes it."""
    control = socket.socket(fileno=os.dup(0))
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"MPLCONFIGDIR": scratch, "MPLBACKEND": "agg", "MPL_IGNORE_SYSTEM_FONTS": "1"}
        kit = importlib.import_module(f"gengrader.sandbox.kits.{name}")
        kit.warm_up(can_open_files=mode != "seccomp")
    packages = with_requirements(kit.PACKAGES)
    serve = functools.partial(kit.serve, packages)
    guards = None
    if mode != "unsafe":
        from gengrader.sandbox.guards import Guards  # Only Linux can import it.

        guards = Guards(packages, landlock=mode == "landlock")
    os.environ.clear()
    gc.freeze()  # A child's collections then leave these pages shared.
    listener = guards.thread_listener if guards else None
    watched = [control.fileno()] if listener is None else [control.fileno(), listener]
    while True:
        if control.fileno() not in select.select(watched, [], [])[0]:
            assert guards is not None
            guards.answer_thread_request()
            continue
        message, pipes, _, _ = socket.recv_fds(control, NUMBER.size, 2)
        if not message:
            os.killpg(0, signal.SIGKILL)  # The zygote leads a group of itself and its children.
        (request,) = NUMBER.unpack(message)
        reply = _fork(pipes, guards, serve) if request == FORK else _end(request)
        control.sendall(NUMBER.pack(reply))


def _fork(pipes: list[int], guards: "Guards | None", serve: Callable[[], None]) -> int:
    pid = os.fork()
    if pid == 0:
        _become_child(pipes, guards, serve)
    for pipe in pipes:
        os.close(pipe)
    return pid


def _become_child(pipes: list[int], guards: "Guards | None", serve: Callable[[], None]) -> NoReturn:
    try:
        nowhere = os.open(os.devnull, os.O_RDWR)
        # Moved out of the way first: one pipe may have the number that the other is to take.
        copies = [fcntl.fcntl(pipe, fcntl.F_DUPFD, REPLY_PIPE + 1) for pipe in pipes]
        if guards:
            guards.confine_files()
        for number, descriptor in enumerate([nowhere, nowhere, nowhere, *copies]):
            os.dup2(descriptor, number)
        os.closerange(REPLY_PIPE + 1, _MORE_DESCRIPTORS_THAN_ANY_ZYGOTE_HAS)
        if guards:
            guards.confine_process()
        # Restricted from here on. Only now does the child learn whose code it is to run.
        serve()
    finally:
        os._exit(0)


def _end(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
