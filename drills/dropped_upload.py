"""Uploads that stop part of the way: none may be stored, and none may leave anything behind."""

import contextlib
import http.client
import json
import random
import socket
import struct
from pathlib import Path

import httpx

from drills.checks import require, wait_until
from drills.ledger import Ledger, audit
from drills.load import under_load
from drills.stage import Stage, serving
from drills.work import Work, large_work

_WAYS = ("closed", "reset", "cut by a proxy")
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


def drill(folder: Path, short: bool) -> str:
    ledger, count = Ledger(), 6 if short else 300
    with serving(folder, 120) as (stage, students):
        with under_load(stage, ledger, students[20:]) as load:
            load.wait_for(1)
            for number in range(count):
                work = large_work(students[number % 20], random.choice([2000, 3_000_000]))
                _drop(stage, work, _WAYS[number % len(_WAYS)])
            # The audit finds any of the others that was stored.
            require(ledger.hand_in(stage, work) == "graded", "the same files failed afterwards")
        audit(stage, ledger.acknowledged)
        wait_until(lambda: not _spooled_files(stage), "every spooled upload was let go")
        failed = [entry for entry in stage.logged("request") if entry["status"] >= 500]
        require(not failed, f"the server took it for its own fault: {failed[:1]}")
    return (
        f"{count} uploads dropped, none stored; "
        f"{len(ledger.acknowledged)} submissions acknowledged meanwhile"
    )


def _drop(stage: Stage, work: Work, way: str) -> None:
    path = f"/api/v1/assignments/{work.assignment}/submissions"
    whole = httpx.Request("POST", path, files=[("files", file) for file in work.files.items()])
    body = whole.read()
    part = body[: random.randrange(len(body) // 4, len(body) - 50)]
    headers = {
        "Authorization": f"Bearer {stage.tokens[work.student]}",
        "Content-Type": whole.headers["Content-Type"],
        "Content-Length": str(len(part if way == "cut by a proxy" else body)),
    }
    connection = http.client.HTTPConnection("127.0.0.1", stage.port, timeout=120)
    connection.request("POST", path, part, headers)
    if way == "cut by a proxy":  # The only way in which someone is left to be told.
        reply = connection.getresponse()
        message = json.load(reply)["error"]["message"]
        require(reply.status == 400 and "nothing was accepted" in message, f"told: {message}")
    elif way == "reset":
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
    connection.close()


def _spooled_files(stage: Stage) -> list[str]:
    """They have no names, so only the process's descriptors show them."""
    targets = []
    for descriptor in Path(f"/proc/{stage.web_process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            targets.append(str(descriptor.readlink()))
    inside = [target for target in targets if target.startswith(str(stage.data / "tmp"))]
    return [target for target in inside if target.endswith("(deleted)")]
