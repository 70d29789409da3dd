"""The API's way of a submission, against the real server."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from genserver.core.limits import MAX_FILES, MAX_PER_MINUTE, MAX_UPLOAD_BYTES
from support import loopback
from support.work import BIAS_VARIANCE, HOEFFDING

ATTEMPTS = 30


def guess(number):
    return {"answers.yaml": f"# try {number}\ndominant: bias".encode()}


def error_of(reply):
    assert set(reply.json()["error"]) == {"code", "message"}
    return reply.status_code, reply.json()["error"]["code"]


def test_a_result_has_the_published_form(served):
    student = served.enrol()
    files = student.right_work(HOEFFDING)
    files["solution.py"] += b"\n_exact = sample_size\ndef sample_size(*a): return _exact(*a) - 1\n"
    result = student.submit(HOEFFDING, files)
    summary = {
        "assignment": HOEFFDING,
        "status": "graded",
        "attempt": 1,
        "score": 85,
        "max_score": 100,
    }
    assert result.items() >= (summary | {"pending": 0, "message": None}).items()
    wrong = {
        "id": "sample_size",
        "verdict": "wrong",
        "points": 0,
        "max_points": 15,
        "mistake": "rounded-down",
    }
    assert result["checks"][2].items() >= wrong.items()
    assert student.get(f"/submissions/{result['id']}").json() == result
    in_korean = student.get(
        f"/submissions/{result['id']}", headers={"Accept-Language": "ko-KR,en;q=0.5"}
    )
    assert "내림" in in_korean.json()["checks"][2]["message"]


@pytest.mark.parametrize("id", [HOEFFDING, BIAS_VARIANCE])
def test_two_students_get_different_instances_and_cannot_share_numbers(served, id):
    first, second = served.enrol(), served.enrol()
    assert first.handout(id) == first.handout(id)
    assert first.handout(id)["instance.json"] != second.handout(id)["instance.json"]
    work = first.right_work(id)
    assert first.submit(id, work)["score"] == 100
    # One number can agree by chance; nearly all of them cannot.
    assert second.submit(id, {"answers.yaml": work["answers.yaml"]})["score"] < 25


def test_the_first_requests_of_one_student_share_one_instance(served):
    student = served.enrol()
    with ThreadPoolExecutor(4) as threads:
        drawn = threads.map(lambda _: student.handout(HOEFFDING)["instance.json"], range(4))
    assert len(set(drawn)) == 1


def test_the_untouched_starter_earns_nothing_and_uses_no_attempt(served):
    student = served.enrol()
    result = student.submit(HOEFFDING, student.handout(HOEFFDING))
    assert (result["status"], result["score"], result["attempt"]) == ("invalid", 0, None)
    assert "no attempt" in result["message"]
    assert student.status(HOEFFDING).items() >= {"attempts_left": ATTEMPTS, "score": None}.items()


def test_the_best_counts_and_the_same_files_use_no_attempt(served):
    student = served.enrol()
    student.submit(HOEFFDING, student.right_work(HOEFFDING))
    worse = student.submit(HOEFFDING, {"answers.yaml": b"tail: 7"})
    assert student.submit(HOEFFDING, {"answers.yaml": b"tail: 7"}) == worse
    assert (worse["attempt"], worse["score"]) == (2, 0)
    assert student.status(HOEFFDING).items() >= {"attempts_used": 2, "score": 100}.items()


def test_eight_submissions_racing_for_the_last_attempt_use_one(served):
    student = served.enrol()
    for number in range(ATTEMPTS - 1):
        student.submit(BIAS_VARIANCE, guess(number), wait=0)
    with ThreadPoolExecutor(8) as threads:
        replies = list(threads.map(lambda n: student.post(BIAS_VARIANCE, guess(100 + n)), range(8)))
    assert sorted(reply.status_code for reply in replies) == [201] + [409] * 7
    assert len(student.get("/submissions").json()) == ATTEMPTS
    assert student.status(BIAS_VARIANCE)["attempts_left"] == 0


def test_submitting_too_often_is_refused_with_a_time_to_wait(served):
    student = served.enrol()
    for number in range(MAX_PER_MINUTE):
        student.submit(HOEFFDING, {"answers.yaml": b"# %d" % number})
    reply = student.post(HOEFFDING, guess(0))
    assert error_of(reply) == (429, "too_often")
    assert 0 < int(reply.headers["Retry-After"]) <= 60


def test_work_on_another_handout_is_caught(served):
    reply = served.enrol().post(HOEFFDING, guess(0), data={"instance": "0123456789abcdef"})
    assert error_of(reply) == (409, "other_handout")


def test_a_submission_is_for_its_owner_and_staff_alone(served):
    owner, other, assistant, stranger = (
        served.enrol(r) for r in ("student", "student", "ta", "student")
    )
    stranger.token = "0" * 48
    id = owner.submit(BIAS_VARIANCE, guess(0))["id"]
    for path in (f"/submissions/{id}", f"/submissions/{id}/files"):
        statuses = [user.get(path).status_code for user in (owner, assistant, other, stranger)]
        assert statuses == [200, 200, 404, 401]
    assert other.get("/submissions").json() == []
    assert [user.get("/grades").status_code for user in (owner, assistant)] == [404, 200]


def test_every_route_of_the_api_wants_a_token(served):
    paths = loopback.get(f"{served.url}/openapi.json").json()["paths"]
    routes = {
        (method, path) for path in paths for method in paths[path] if path.startswith("/api/")
    }
    assert ("post", "/api/v1/assignments/{id}/submissions") in routes
    for method, path in routes - {("post", "/api/v1/tokens")}:
        assert error_of(loopback.request(method, served.url + re.sub(r"{.*?}", "1", path))) == (
            401,
            "bad_token",
        )


@pytest.mark.parametrize(
    ("files", "refusal"),
    [
        ({"../solution.py": b"x"}, (400, "invalid")),
        ({"/solution.py": b"x"}, (400, "invalid")),
        ({"a" * 300: b"x"}, (400, "invalid")),
        ({"solution.py": b"x", "./solution.py": b"y"}, (400, "invalid")),
        ({}, (400, "invalid")),
        ({f"{n}.py": b"x" for n in range(MAX_FILES + 1)}, (413, "too_large")),
        ({"solution.py": b"x" * 2 * MAX_UPLOAD_BYTES}, (413, "too_large")),
    ],
)
def test_a_bad_upload_is_refused_and_costs_nothing(served, files, refusal):
    student = served.enrol()
    assert error_of(student.post(HOEFFDING, files)) == refusal
    assert student.get("/submissions").json() == []


def test_an_upload_of_unstated_length_is_capped_too(served):
    start = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n'
    chunks = iter([start, *[b"x" * 1_000_000] * 25])
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    reply = served.enrol().request(
        "POST", f"/assignments/{HOEFFDING}/submissions", headers, content=chunks
    )
    assert error_of(reply) == (413, "too_large")


@pytest.mark.parametrize(
    ("method", "path", "options", "status"),
    [
        ("GET", "/assignments/nope/handout", {}, 404),
        ("GET", f"/submissions/{10**30}", {}, 404),
        ("GET", "/submissions/abc", {}, 400),
        ("GET", "/submissions/1?wait=nan", {}, 400),
        ("GET", "/nothing", {}, 404),
        ("PUT", "/assignments", {}, 405),
        ("POST", "/tokens", {"content": b"{"}, 400),
        ("POST", "/tokens", {"json": {"id": "x" * 200_000}}, 413),
        (
            "POST",
            f"/assignments/{HOEFFDING}/submissions",
            {"content": b"junk", "headers": {"Content-Type": "multipart/form-data; boundary=b"}},
            400,
        ),
    ],
)
def test_a_bad_request_gets_the_one_error_shape(served, method, path, options, status):
    assert error_of(served.enrol().request(method, path, **options))[0] == status


def test_an_upload_that_is_cut_short_is_not_accepted(served):
    student, address = served.enrol(), httpx.URL(served.url)
    body = b'--b\r\nContent-Disposition: form-data; name="files"; filename="answers.yaml"\r\n\r\ntail: 1'
    with socket.create_connection((address.host, address.port)) as connection:
        connection.sendall(
            f"POST /api/v1/assignments/{HOEFFDING}/submissions HTTP/1.1\r\nHost: x\r\n"
            f"Authorization: Bearer {student.token}\r\nContent-Length: 5000\r\n"
            "Content-Type: multipart/form-data; boundary=b\r\n\r\n".encode()
            + body
        )
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    unfinished = body + b"\r\n" + body.replace(b"answers.yaml", b"solution.py")
    reply = student.request(
        "POST", f"/assignments/{HOEFFDING}/submissions", headers, content=unfinished
    )
    assert "cut short" in reply.json()["error"]["message"]
    assert student.get("/submissions").json() == []
    assert "Traceback" not in served.log.read_text()
