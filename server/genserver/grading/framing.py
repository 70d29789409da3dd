"""Messages between the web process and a grading process. Both are trusted, so pickle is safe."""

import pickle
import struct
from dataclasses import dataclass

LENGTH = struct.Struct("!Q")


@dataclass(frozen=True)
class Fault:
    """Sent in place of a job's outcome."""

    summary: str
    traceback: str
    is_lost_process: bool
    is_unsteady: bool


def framed(message: object) -> bytes:
    body = pickle.dumps(message)
    return LENGTH.pack(len(body)) + body
