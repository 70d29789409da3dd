"""The sandbox on other Pythons and kernels, and what is said where it cannot start."""

import json
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gengrader.sandbox.selftest import SAFE_MODES, try_mode
from support.needs import needed
from support.server import clean_environment
from support.work import HOEFFDING

# conda-forge builds against an old C library, so its Python lacks these.
AS_ON_CONDA_FORGE = """
import mmap, os, signal
del os.memfd_create, os.pidfd_open, os.copy_file_range, os.P_PIDFD, os.MFD_CLOEXEC
del signal.pidfd_send_signal, mmap.MADV_FREE
"""
IN_GVISOR = f"""
import json
from gengrader.sandbox.runner import Sandbox
from gengrader.sandbox.selftest import choose_mode
from support.work import call_in, checks_for, instance, right_work

chosen = choose_mode()[-1]
programs = [
    "import socket\\ndef f(): socket.socket()",
    "import threading\\ndef f(): threading.Thread().start()",
    "import ctypes\\ndef f(): return ctypes.CDLL(None).syscall(0x40000027)",  # x32's getpid.
]
with Sandbox(chosen.mode) as sandbox:
    kinds = [call_in(sandbox, program).failure.kind for program in programs]
    checks = checks_for({HOEFFDING!r}, right_work({HOEFFDING!r}, instance({HOEFFDING!r})), sandbox)
print(json.dumps([chosen.holds, kinds, sum(check.points for check in checks.values())]))
"""


@pytest.fixture
def python_that_first_runs(tmp_path, monkeypatch):
    """The zygote is started as `sys.executable ... -c CODE`."""
    real = sys.executable

    def use(code):
        (tmp_path / "python").write_text(f"#!{real} -S\nimport sys\n{code}\nexec(sys.argv[-1])")
        (tmp_path / "python").chmod(0o700)
        monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))

    return use


@pytest.mark.parametrize("mode", SAFE_MODES)
def test_it_holds_without_the_calls_that_conda_forge_lacks(python_that_first_runs, mode):
    python_that_first_runs(AS_ON_CONDA_FORGE)
    assert try_mode(mode).holds


def test_libseccomp_is_blamed_only_when_it_is_missing(python_that_first_runs):
    python_that_first_runs("import ctypes.util; ctypes.util.find_library = lambda name: None")
    assert "apt install libseccomp2" in try_mode("seccomp").error.en
    python_that_first_runs("import os; del os.pipe")
    said = try_mode("seccomp").error.en
    assert "no attribute 'pipe'" in said and "libseccomp" not in said


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="it makes an x32 call")
def test_it_holds_and_grades_under_gvisor(tmp_path):
    runsc = needed(shutil.which("runsc"), "gVisor's runsc")
    options = ["--root", tmp_path, "--network=none", "--ignore-cgroups", "--rootless"]
    printed = subprocess.check_output(
        [
            runsc,
            *options,
            "do",
            "--cwd",
            Path(__file__).parents[2],
            sys.executable,
            "-c",
            IN_GVISOR,
        ],
        env=clean_environment(),
        stdin=subprocess.DEVNULL,
    )
    assert json.loads(printed) == [True, ["denied", "denied", "died"], 100_000]
