"""The grader's end of opening a file in the sandbox."""

from dataclasses import dataclass

from gengrader.sandbox.runner import Sandbox


@dataclass
class Opener:
    """For one submission, or one page. With `slice_seconds`, a slow file raises `OutOfSlice`."""

    sandbox: Sandbox
    slice_seconds: float | None = None
