"""A grading process: it runs one job at a time, and touches no database."""

import contextlib
import functools
import gc
import importlib
import os
import pickle
import select
import socket
import sys
import threading
import traceback
from pathlib import Path
from typing import Any, BinaryIO, cast

from gengrader.assignments.determinism import NotDeterministic
from gengrader.assignments.loading import format_author_error, id_of, load_assignment
from gengrader.core.errors import AssignmentError
from gengrader.sandbox.protocol import Mode, SandboxError
from gengrader.sandbox.runner import Sandbox
from genserver.core.logs import start_logging
from genserver.workers.protocol import LENGTH, Fault, Setup, framed

_TIDY_EVERY_SECONDS = 10
# Readying the next child would take a core from the web process, just as it stores the result.
_GIVING_WAY_SECONDS = 0.01


def main(descriptor: str, science: str, mode: str) -> None:
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    importlib.import_module("genserver.workers.jobs")  # Not while the first student is waiting.
    channel = socket.socket(fileno=int(descriptor))
    shared_science = socket.socket(fileno=int(science))
    with Sandbox(cast(Mode, mode), shared_science) as sandbox, channel.makefile("rb") as incoming:
        course, preload = cast(Setup, _receive(incoming))
        folder_of = {id_of(folder): folder for folder in course}
        load = functools.cache(lambda folder: load_assignment(folder, course[folder]))
        to_preload = set()
        for folder in course:
            with contextlib.suppress(AssignmentError):  # Its own jobs will say what is wrong.
                if load(folder).functions and preload:
                    to_preload.add(tuple(load(folder).packages))
        for packages in to_preload:
            sandbox.preload(packages)
        sandbox.prepare()
        gc.freeze()
        channel.sendall(framed("ready"))
        while True:
            if select.select([channel], [], [], _TIDY_EVERY_SECONDS)[0]:
                job = _receive(incoming)
                try:
                    reply = job.run(load(folder_of[job.assignment]), sandbox)
                except (Exception, SystemExit) as error:
                    summary = format_author_error(
                        error, folder_of.get(job.assignment, Path(job.assignment))
                    )
                    reply = Fault(
                        summary,
                        traceback.format_exc(),
                        is_lost_process=isinstance(error, SandboxError),
                        is_unsteady=isinstance(error, NotDeterministic),
                    )
                channel.sendall(framed(reply))
                select.select([channel], [], [], _GIVING_WAY_SECONDS)
            _prepare(sandbox)


def _receive(incoming: BinaryIO) -> Any:
    if not (header := incoming.read(LENGTH.size)):
        raise ConnectionError("the server has ended")
    return pickle.loads(incoming.read(*LENGTH.unpack(header)))


def _prepare(sandbox: Sandbox) -> None:
    try:
        sandbox.prepare()
    except SandboxError:
        # The zygote died. If a new one fails too, this process ends, and `/healthz` comes to know.
        sandbox.prepare()


def _end_with_the_server() -> None:
    """Standard input closes when the server ends, even by SIGKILL and even in mid-job."""
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except ConnectionError:
        pass
    except Exception:
        start_logging("error").exception("a grading process cannot go on")
