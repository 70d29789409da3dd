"""Trying each guard with a real program, and choosing the strongest mode that holds."""

import importlib.resources
import os
import socket
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from gengrader.core.text import Text
from gengrader.sandbox.cases import Case
from gengrader.sandbox.protocol import (
    MAX_THREADS,
    MEMORY_MB,
    Calls,
    FailureKind,
    Job,
    Mode,
    SandboxError,
)
from gengrader.sandbox.runner import Sandbox

SAFE_MODES: tuple[Mode, ...] = ("landlock", "seccomp")

_NEEDS_LINUX = Text("The sandbox needs Linux.", "샌드박스에는 Linux가 필요합니다.")
_NEEDS_LIBSECCOMP = Text(
    "libseccomp is missing. Install it, as with `apt install libseccomp2`.",
    "libseccomp가 없습니다. `apt install libseccomp2` 등으로 설치하세요.",
)
_CANNOT_START = Text("The sandbox did not start: {why}", "샌드박스를 시작하지 못했습니다: {why}")
_RUNS = Text("runs NumPy code", "NumPy 코드를 실행함")
_GUARDS: dict[str, tuple[FailureKind, Text]] = {
    "read_file": ("denied", Text("reads no other file", "다른 파일을 읽지 못함")),
    "write_file": ("denied", Text("writes no file", "파일을 쓰지 못함")),
    "empty_file": ("denied", Text("empties no file", "파일을 비우지 못함")),
    "connect": ("denied", Text("opens no connection", "네트워크에 연결하지 못함")),
    "start_process": ("denied", Text("starts no process", "프로세스를 만들지 못함")),
    "send_signal": ("denied", Text("signals no process", "시그널을 보내지 못함")),
    "start_threads": ("denied", Text("has a cap on threads", "스레드 수가 제한됨")),
    "take_memory": ("memory", Text("has a cap on memory", "메모리가 제한됨")),
    "loop": ("timeout", Text("has a cap on CPU time", "CPU 시간이 제한됨")),
}


@dataclass(frozen=True)
class Report:
    mode: Mode
    promises: dict[Text, bool]
    error: Text | None = None  # Why the mode could not even start.

    @property
    def holds(self) -> bool:
        return not self.error and all(self.promises.values())


def choose_mode(modes: tuple[Mode, ...] = SAFE_MODES) -> list[Report]:
    """The reports of the modes tried, in order. The last one holds, unless none does."""
    reports = []
    for mode in modes:
        reports.append(try_mode(mode))
        if reports[-1].holds:
            break
    return reports


def try_mode(mode: Mode) -> Report:
    if sys.platform != "linux":
        return Report(mode, {}, _NEEDS_LINUX)
    source = importlib.resources.files(__package__).joinpath("probes.py").read_text("utf-8")
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        secret = Path(folder, "secret")
        secret.write_text("secret")
        arguments: dict[str, Case] = {
            "read_file": (str(secret),),
            "write_file": (str(Path(folder, "new")),),
            "empty_file": (str(secret),),
            "connect": (listener.getsockname()[1],),
            "send_signal": (os.getpid(),),
            "start_threads": (2 * MAX_THREADS,),
            "take_memory": (2 * MEMORY_MB,),
            "loop": (1.0,),
        }
        calls = [
            Calls(name, [arguments.get(name, ())], 0.05 if name == "loop" else 5)
            for name in ["compute", *_GUARDS]
        ]
        try:
            with Sandbox(mode) as sandbox:
                runs = sandbox.run(Job("probes.py", {"probes.py": source}, {}, calls, 0))
        except SandboxError as error:
            return Report(mode, {}, _startup_message(str(error)))
    promises = {_RUNS: runs["compute"].values == [2.0]}
    for name, (refusal, promise) in _GUARDS.items():
        failure = runs[name].failure
        promises[promise] = failure is not None and failure.kind == refusal
    return Report(mode, promises)


def _startup_message(why: str) -> Text:
    """`why` is the zygote's last line; the words looked for are pyseccomp's."""
    is_missing = "Unable to find libseccomp" in why
    return _NEEDS_LIBSECCOMP if is_missing else _CANNOT_START.format(why=why)
