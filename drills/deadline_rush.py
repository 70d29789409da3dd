"""A whole class sends its work in the last seconds, far faster than the server can store it."""

import http.client
import resource
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

from drills.checks import require
from drills.ledger import Ledger, audit
from drills.stage import Stage, serving
from drills.work import Work, large_work, right_work

_SECONDS = 3


def drill(folder: Path, short: bool) -> str:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 4096), most_files))
    with serving(folder, 100 if short else 1000) as (stage, students):
        works = [
            right_work(it) if n % 10 else large_work(it, 300_000) for n, it in enumerate(students)
        ]
        for student in students:
            stage.request(student, "GET", "/assignments/steady/handout").raise_for_status()
        due = datetime.now(UTC) + timedelta(seconds=_SECONDS + 1)
        policy = {"due": due.isoformat(), "late_penalty": 50}
        stage.as_instructor("PATCH", "/assignments/steady/policy", json=policy)
        sent = []
        for n, work in enumerate(works):
            left = (due - datetime.now(UTC)).total_seconds() - 0.05
            time.sleep(max(left - _SECONDS * (1 - n / len(works)), 0))
            sent.append((work, _send(stage, work), datetime.now(UTC)))
        ledger, late, in_time = Ledger(), 0, sum(at < due for *_, at in sent)
        for work, connection, at in sent:
            answer = connection.getresponse()
            reply = httpx.Response(answer.status, content=answer.read())
            connection.close()
            ledger.note(work, reply)
            late += at < due and reply.json()["late_days"] > 0
        behind = (datetime.now(UTC) - due).total_seconds()
        require(in_time > 0, "this machine was too busy to send anything in time")
        require(not late, f"{late} uploads that were sent in time are late")
        stage.as_instructor("PATCH", "/assignments/steady/policy", json={"due": None})
        audit(stage, ledger.acknowledged)
    return (
        f"{len(works)} submissions acknowledged, the last {behind:.0f} s after the deadline; none "
        f"of the {in_time} that were sent in time is late"
    )


def _send(stage: Stage, work: Work) -> http.client.HTTPConnection:
    """Without waiting for the answer."""
    parts = [("files", file) for file in work.files.items()]
    request = httpx.Request("POST", stage.http.base_url, files=parts)
    headers = {**request.headers, "Authorization": f"Bearer {stage.tokens[work.student]}"}
    connection = http.client.HTTPConnection("127.0.0.1", stage.port, timeout=300)
    path = f"/api/v1/assignments/{work.assignment}/submissions"
    connection.request("POST", path, request.read(), headers)
    return connection
