"""The grader's end of opening a file in the sandbox.

A file may have taken its child over, so each reply is bounded and checked field by field.
"""

import contextlib
import json
import math
import pickle
import signal
import typing
from dataclasses import dataclass, field
from typing import Any

from gengrader.core.text import quoted
from gengrader.sandbox.documents import protocol
from gengrader.sandbox.documents.pixels import Pixels
from gengrader.sandbox.documents.protocol import LENGTH, READY, DocumentError, Fault, Task
from gengrader.sandbox.protocol import SandboxError
from gengrader.sandbox.replies import OutOfSlice, OverLimit, PipeClosed, Replies
from gengrader.sandbox.runner import Sandbox
from gengrader.sandbox.zygote_handle import Child

_READY_SECONDS = 20


@dataclass(frozen=True)
class Contents:
    pixels: Pixels | None = None  # None if it is blank.
    text: str = ""
    sheets: dict[str, list[list[str]]] = field(default_factory=dict)
    is_partial: bool = False  # The file holds more than this.


@dataclass
class Opener:
    """For one submission, or one page. With `slice_seconds`, slow files raise `OutOfSlice`."""

    sandbox: Sandbox
    slice_seconds: float | None = None
    seconds: float = protocol.SECONDS
    _used: float = 0
    _opened: dict[tuple[Task, bytes], Contents | Fault] = field(default_factory=dict)

    def open(self, task: Task, data: bytes) -> Contents:
        """Raises `DocumentError` if the file is at fault. Any other error is ours."""
        if (task, data) not in self._opened:
            try:
                self._opened[task, data] = self._open_in_child(task, data)
            except DocumentError as refusal:
                self._opened[task, data] = refusal.fault
        if isinstance(opened := self._opened[task, data], Contents):
            return opened
        raise DocumentError(opened)

    def _open_in_child(self, task: Task, data: bytes) -> Contents:
        slice_left = (self.slice_seconds or math.inf) - self._used
        if slice_left <= 0:
            raise OutOfSlice
        zygote = self.sandbox.zygote("pictures" if task in ("figure", "pdf") else "documents")
        child = zygote.take_child()
        replies = Replies(child)
        try:
            _hand_over(child, replies, task, data)
            replies.allow(self.seconds)
            replies.slice_seconds = slice_left
            return _read_contents(replies)
        except OverLimit:
            raise DocumentError("time") from None
        except PipeClosed:
            if replies.has_exited() and zygote.end(child) == -signal.SIGKILL:
                # A child can send no signal, so the machine or its operator did this.
                raise SandboxError("a child was killed from outside") from None
            raise DocumentError(
                "memory"
            ) from None  # The decoders abort when they can have no more.
        finally:
            self._used += replies.seconds_used
            replies.kill()


def _hand_over(child: Child, replies: Replies, task: Task, data: bytes) -> None:
    """The child has seen nothing of the file yet, so any fault is ours."""
    try:
        replies.allow(_READY_SECONDS)
        replies.exactly(len(READY))
        with open(child.job_pipe, "wb", closefd=False) as pipe:
            pickle.dump((task, data), pipe)
    except (PipeClosed, OverLimit, OSError):
        raise SandboxError("a child could not enter the sandbox") from None


def _read_contents(replies: Replies) -> Contents:
    (length,) = LENGTH.unpack(replies.exactly(LENGTH.size))
    reply = None
    if length <= protocol.MAX_JSON_BYTES:
        with contextlib.suppress(ValueError, RecursionError):
            reply = json.loads(replies.exactly(length))
    match reply:
        case {"fault": str(fault)} if fault in typing.get_args(Fault):
            raise DocumentError(typing.cast(Fault, fault))
        case {"lacks": str(module)}:
            raise ImportError(f"a decoder needs {quoted(module)}, which its kit has not loaded")
        case {"size": size, "text": str(text), "sheets": dict(sheets), "is_partial": bool(partial)}:
            text = _encodable(text[: protocol.MAX_CHARACTERS])
            return Contents(_read_pixels(size, replies), text, _checked(sheets), partial)
    raise DocumentError("damaged")


def _read_pixels(size: Any, replies: Replies) -> Pixels | None:
    match size:
        case None:
            return None
        case [int(width), int(height)] if (
            0 < width <= protocol.SHOWN_SIDE
            and 0 < height <= protocol.SHOWN_SIDE * protocol.MAX_PAGES
        ):
            return Pixels(width, height, replies.exactly(3 * width * height))
    raise DocumentError("damaged")


def _checked(sheets: dict[str, Any]) -> dict[str, list[list[str]]]:
    tables = sheets.values()
    is_sound = (
        len(sheets) <= protocol.MAX_SHEETS
        and all(type(rows) is list and all(type(row) is list for row in rows) for rows in tables)
        and sum(len(rows) * max(map(len, [[""], *rows])) for rows in tables)
        <= protocol.MAX_WORKBOOK_CELLS
        and all(type(cell) is str for rows in tables for row in rows for cell in row)
    )
    if not is_sound:
        raise DocumentError("damaged")
    return sheets


def _encodable(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no page can."""
    return text.encode(errors="replace").decode()
