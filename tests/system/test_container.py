"""Runs the built image with no privileges, and grades in it. `.ci/image` builds it."""

import contextlib
import json
import os
import shlex
import sys

import httpx
import pytest

from support import loopback
from support.journey import earn_full_marks
from support.server import eventually, run

ENGINE = shlex.split(os.environ.get("CONTAINER_ENGINE", "docker"))
IMAGE = os.environ.get("CONTAINER_IMAGE", "gencourse")
UNPRIVILEGED = ["--cap-drop=ALL", "--security-opt=no-new-privileges", "--read-only", "--tmpfs=/tmp"]
LIMITS = ["--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096"]
URL = "http://127.0.0.1:8000"

pytestmark = pytest.mark.container


def engine(*arguments, input=None):
    return run([*ENGINE, *arguments], input=input).stdout.strip()


def is_healthy():
    with contextlib.suppress(httpx.TransportError):
        return loopback.get(f"{URL}/healthz").json() == {"status": "ok", "sandbox": "landlock"}


@pytest.fixture
def container():
    # The host's network needs no bridge, so the server is told to stay on loopback.
    options = ["--detach", "--network=host", *UNPRIVILEGED, *LIMITS]
    id = engine("run", *options, IMAGE, "genserver", "serve", "--host", "127.0.0.1")
    try:
        eventually(lambda: "Serving at" in engine("logs", id))
        yield id
    finally:
        engine("rm", "--force", "--volumes", id)


def test_the_container_grades_without_privileges_and_keeps_its_data(container, tmp_path):
    def genserver(*arguments, input=None):
        return engine(
            "exec", "--interactive", container, "genserver", *arguments, input=input or ""
        )

    (described,) = json.loads(engine("inspect", container))
    assert list(
        described["Config"]["Volumes"] or [m["Destination"] for m in described["Mounts"]]
    ) == ["/data"]
    assert engine("exec", container, "id", "-u") == "10001"
    assert is_healthy()
    engine("exec", container, *described["Config"]["Healthcheck"]["Test"][1:])
    assert "FAIL" not in genserver("doctor")
    earn_full_marks([sys.executable, "-m", "gencli"], genserver, URL, tmp_path)
    engine("restart", container)
    eventually(is_healthy)
    assert json.loads(genserver("grades", "--json"))[0]["total"] == 200
