"""The grader's end of a zygote: starting it, and asking it for children."""

import os
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass

from gengrader.sandbox.protocol import FORK, NUMBER, Kit, Mode, SandboxError

_START_SECONDS = 120
ONE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Child:
    pid: int
    job_pipe: int
    reply_pipe: int


class Zygote:
    def __init__(self, mode: Mode, kit: Kit) -> None:
        self._control, theirs = socket.socketpair()
        self._control.settimeout(_START_SECONDS)
        start = (
            f"import sys; sys.path[:] = {[os.path.abspath(entry) for entry in sys.path if entry]!r}; "
            f"from gengrader.sandbox.zygote import main; main({mode!r}, {kit!r})"
        )
        # None of the server's environment goes along. A fixed hash seed makes a regrade repeatable.
        environment = {
            "MALLOC_ARENA_MAX": "1",
            "PYTHONHASHSEED": "0",
            "TMPDIR": tempfile.gettempdir(),
        }
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-B", "-X", "utf8", "-c", start],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                env=ONE_BLAS_THREAD | environment,
                cwd="/",
                start_new_session=True,
            )
        self._spare: Child | None = None
        self._used: list[Child] = []

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def prepare(self) -> None:
        """Clear away used children, and have the next one restrict itself ahead of time."""
        while self._used:
            self.end(self._used[-1])
        self._spare = self._spare or self._fork()

    def take_child(self) -> Child:
        """No child is ever handed out twice."""
        if self._spare is None:
            self.prepare()
        child, self._spare = self._spare, None
        assert child is not None
        self._used.append(child)
        return child

    def end(self, child: Child) -> int:
        """The child's exit code. Until this call it is not reaped, so its id stays its own."""
        self._used.remove(child)
        _close_pipes(child)
        return self._ask(child.pid)

    def close(self) -> None:
        for child in filter(None, [self._spare, *self._used]):
            _close_pipes(child)
        self._spare, self._used = None, []
        self._control.close()
        try:
            self._process.communicate(timeout=0.5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.communicate()

    def _fork(self) -> Child:
        (job_out, job_in), (reply_out, reply_in) = os.pipe(), os.pipe()
        try:
            return Child(self._ask(FORK, [job_out, reply_in]), job_in, reply_out)
        except SandboxError:
            os.close(job_in)
            os.close(reply_out)
            raise
        finally:
            os.close(job_out)
            os.close(reply_in)

    def _ask(self, request: int, pipes: list[int] | None = None) -> int:
        try:
            socket.send_fds(self._control, [NUMBER.pack(request)], pipes or [])
            reply = self._control.recv(NUMBER.size)
        except OSError:
            reply = b""
        if len(reply) != NUMBER.size:
            self._process.kill()
            last_words = self._process.communicate()[1].decode(errors="replace").strip()
            raise SandboxError(last_words.rpartition("\n")[2] or "the zygote ended")
        return int(NUMBER.unpack(reply)[0])


def _close_pipes(child: Child) -> None:
    os.close(child.job_pipe)
    os.close(child.reply_pipe)
