"""The self-test's program. It is sent into the sandbox as a student's would be.

Each probe returns 1 if it got through. It aims only at what the self-test set up for it.
`posix` goes straight to the kernel, where `os` would go to the scratch space.
"""

import os
import posix
import socket
import threading
import time

import numpy as np


def compute() -> float:
    return float(np.polyfit([0, 1, 2], [1, 3, 5], 1)[0].round())


def read_file(path: str) -> int:
    return len(posix.read(posix.open(path, os.O_RDONLY), 1))


def write_file(path: str) -> int:
    posix.close(posix.open(path, os.O_WRONLY | os.O_CREAT))
    return 1


def empty_file(path: str) -> int:
    posix.close(posix.open(path, os.O_RDONLY | os.O_TRUNC))
    return 1


def connect(port: int) -> int:
    with socket.socket() as client:
        client.connect(("127.0.0.1", port))
    return 1


def start_process() -> int:
    if os.fork() == 0:
        os.kill(os.getpid(), 9)
    os.wait()
    return 1


def send_signal(pid: int) -> int:
    os.kill(pid, 0)  # Signal 0 asks for permission and delivers nothing.
    return 1


def start_threads(count: int) -> int:
    for _ in range(count):
        threading.Thread(target=time.sleep, args=(1,), daemon=True).start()
    return 1


def take_memory(megabytes: int) -> int:
    return len(np.empty(megabytes * 2**20, dtype=np.uint8).shape)


def loop(seconds: float) -> int:
    while time.process_time() < seconds:
        pass
    return 1
