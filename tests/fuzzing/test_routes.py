"""No request gets a 5xx, and no reply of the API breaks its own description.

For a longer search, set `FUZZ_EXAMPLES` and `FUZZ_SEED`, as `make fuzz` does.
"""

import json
import os
import random
import re
import subprocess
import sys
from urllib.parse import quote

import pytest

from support.routes import ENTRIES, INSTRUCTOR, OWNER
from support.server import clean_environment
from support.things import Things, staged
from support.wire import connect

pytestmark = pytest.mark.slow

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 3))
SEED = int(os.environ.get("FUZZ_SEED", 0))

ODD_TEXTS = [
    "",
    " ",
    "0",
    "-1",
    "9" * 30,
    "9" * 5000,
    "1e999",
    "nan",
    "²",
    "\0",
    "\r\nA: b",
    "../..",
]
ODD_TEXTS += ["{0}{x}%s", "가\U0001f600", "0001-01-01T00:00+23:59", "9999-12-31T23:59:59-23:59"]
ODD_JSON = [None, True, [], [[]], {}, 10**400, 1e308, float("nan"), "\ud800", ["\ud800"]]


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    with staged(tmp_path_factory.mktemp("routes")) as made:
        yield made


def spoilings(entry):
    """Each value of a sound request in turn, with each odd one in its place."""
    for spot in re.finditer(r"(?<==)[^&]*|{\w+}", entry.request):
        for odd in ODD_TEXTS:
            spoilt = (
                entry.request[: spot.start()] + quote(odd, safe="") + entry.request[spot.end() :]
            )
            yield entry._replace(request=spoilt), {}
    if isinstance(entry.body, dict):
        for name in entry.body:
            for odd in ODD_TEXTS + (ODD_JSON if is_json(entry) else [b"\xff"]):
                yield entry, {name: odd}


def is_json(entry):
    return " /api/" in entry.request and isinstance(entry.body, dict) and "files" not in entry.body


def test_an_odd_value_in_a_sound_request_is_no_fault_of_ours(stage):
    """This reaches the pages too, which the API's description leaves out."""
    rng, faults = random.Random(SEED), []
    for sound in ENTRIES:
        cases = list(spoilings(sound))
        for entry, change in rng.sample(cases, min(len(cases), EXAMPLES)):
            method, path, body = Things(stage).request(entry)
            role = INSTRUCTOR if INSTRUCTOR in entry.who else OWNER
            headers = stage.credentials(role, is_api=path.startswith("/api/"))
            body = body | change if change else body
            if is_json(entry):
                body, headers["Content-Type"] = json.dumps(body).encode(), "application/json"
            if stage.send(method, path, body, headers).status_code >= 500:
                faults.append(f"{method} {path[:100]} {change!a:.100}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    "head",
    [
        b"GET /sign-in HTTP/1.0",
        b"GET /sign-in HTTP/1.1\r\nHost: [",
        b"GET /api/v1/me HTTP/1.1\r\nHost: x:y\r\nAuthorization: Bearer \xff",
        b'GET /sign-in?%ff=%00&lang=%ff HTTP/1.1\r\nCookie: session=\xff; notice=%ff%00; "',
        b"GET /%ff%00%5B%3F%23 HTTP/1.1",
        b"GET //[ HTTP/1.1",
        b"GET /static/%00 HTTP/1.1",
        b"GET /static/style.css HTTP/1.1\r\nRange: bytes=9999999-,-0",
        b"OPTIONS * HTTP/1.1",
        b"POST /sign-in HTTP/1.1\r\nOrigin: http://[\r\nHost: [",
        b"POST /sign-in HTTP/1.1\r\nContent-Type: multipart/form-data; boundary=",
        b"POST /sign-in HTTP/1.1\r\nContent-Type: multipart/form-data; boundary=" + b"b" * 999,
        b"POST /sign-in HTTP/1.1\r\nContent-Length: " + b"0" * 5000,
    ],
    ids=lambda head: ascii(head[:60]),
)
def test_odd_headers_are_no_fault_of_ours(stage, head):
    with connect(stage.course) as connection:
        connection.sendall(head + b"\r\n\r\n")
        assert re.match(rb"HTTP/1.1 [234]", connection.recv(100))


CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,"
CHECKS += "response_headers_conformance,response_schema_conformance"


def settings_for(stage):
    """Mostly real ids, or nearly every request would end at a 404."""
    things = Things(stage)
    real = {
        "assignments": [stage.lab, stage.quiz],
        "submissions": [stage.submission],
        "people": [things.newcomer, Things(stage).newcomer],
        "rubric-items": [things.item],
        "regrades": [things.regrade],
        "question": [stage.paragraph, stage.figure],
        "student": [stage.owner],
    }
    lines = [f"dictionaries.{name}.values = {json.dumps(ids)}" for name, ids in real.items()]
    for name in list(real)[:-2]:
        lines += ["[[operations]]", f'include-path-regex = "^/api/v1/{name}/[{{]"']
        for parameter, source in {"id": name, "question": "question", "student": "student"}.items():
            binding = f'{{dictionary = "{source}", probability = 0.8}}'
            lines.append(f'parameters."path.{parameter}" = {binding}')
    return "\n".join(lines)


@pytest.mark.parametrize("role", [INSTRUCTOR] if EXAMPLES < 10 else [OWNER, INSTRUCTOR])
def test_schemathesis_finds_no_fault(stage, role, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(settings_for(stage))
    (header,) = stage.credentials(role, is_api=True).items()
    options = {
        "header": ": ".join(header),
        "checks": CHECKS,
        "phases": "fuzzing" if EXAMPLES < 10 else "coverage,fuzzing,stateful",
        "max-examples": EXAMPLES,
        "seed": SEED,
        "suppress-health-check": "all",
        "request-timeout": 130,
        # It takes the end of a redirect for the reply. With the others, it would shut itself out:
        # it reuses the ids that it sees. The odd values above cover them all.
        "exclude-path-regex": "^/client$|/tokens/|/(staff|drop|revoke|erase)$",
    }
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{stage.course.url}/openapi.json"]
    command += [f"--{name}={value}" for name, value in options.items()]
    finished = subprocess.run(
        command, cwd=tmp_path, env=clean_environment(NO_PROXY="*"), capture_output=True, text=True
    )
    print(finished.stdout)
    assert finished.returncode == 0, finished.stderr
    assert int(re.search(r"Tested: (\d+)", finished.stdout)[1]) >= 100
    assert stage.send("GET", "/api/v1/me", None, dict([header])).status_code == 200
