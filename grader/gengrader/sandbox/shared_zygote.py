"""One process that holds the science kit for all the grading processes of a machine."""

import contextlib
import os
import select
import socket
import threading

from gengrader.sandbox.protocol import Mode
from gengrader.sandbox.zygote_handle import Process, start_process


class SharedScience:
    """It starts when a `Sandbox` first asks on `socket`, and again if it has died by the next."""

    def __init__(self, mode: Mode) -> None:
        self._mode = mode
        self.socket, self._requests = socket.socketpair()
        self._process: Process | None = None
        threading.Thread(target=self._start_on_request, daemon=True).start()

    def close(self) -> None:
        with contextlib.suppress(OSError):  # It was closed before.
            self.socket.shutdown(socket.SHUT_RDWR)
        self.socket.close()
        if self._process:
            self._process.kill()

    def _start_on_request(self) -> None:
        with self._requests:
            while self._requests.recv(1, socket.MSG_PEEK):
                with contextlib.suppress(OSError):
                    self._process = start_process(
                        "share", self._mode, "science", self._requests, None
                    )
                    self._process.wait()
                self._refuse_waiting()

    def _refuse_waiting(self) -> None:
        """Or a process that cannot start would be started for ever, while its callers wait."""
        poller = select.poll()
        poller.register(self._requests, select.POLLIN)
        while poller.poll(0) and (descriptors := socket.recv_fds(self._requests, 1, 1)[1]):
            os.close(descriptors[0])
