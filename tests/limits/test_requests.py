"""The limits on requests and on submitting."""

import contextlib
import itertools
import os
import select
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlmodel import func, insert
from sqlmodel import select as query

from genserver.core.clock import now
from genserver.core.errors import AppError
from genserver.db.models import Instance, Submission
from genserver.db.sqlite import SqliteDatabase
from genserver.features.people import accounts
from genserver.features.submissions import quotas, store
from support import loopback
from support.pages import signed_in
from support.server import eventually
from support.wire import END, PART, connect, is_cut_off, reply_on, upload_head
from support.work import HOEFFDING

pytestmark = pytest.mark.slow


def assert_refused(reply, status, limit):
    assert reply.status_code == status, reply.text
    assert limit in reply.json()["error"]["message"]


@pytest.mark.parametrize(
    ("start", "filling", "end"),
    [
        (b"GET /healthz?", b"x", b" HTTP/1.1\r\n\r\n"),
        (b"GET /healthz HTTP/1.1\r\nA: ", b"x", b"\r\n\r\n"),
        (b"GET /healthz HTTP/1.1\r\n", b"A: b\r\n", b"\r\n"),
    ],
)
def test_the_address_and_headers(capped, start, filling, end):
    with connect(capped) as connection:
        for _ in range(2):
            connection.sendall(start + filling * (63_900 // len(filling)) + end)
            assert reply_on(connection)[0] == 200
        assert is_cut_off(connection, [start, *[filling * 100_000] * 2000])
        status, message = reply_on(connection)
    assert status == 431 and "64 kB" in message


def test_trailers_count_as_headers(capped):
    start = b"POST /api/v1/tokens HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n{\r\n0\r\n"
    with connect(capped) as connection:
        assert is_cut_off(connection, [start, *[b"A: b\r\n" * 100_000] * 200])


def test_requests_sent_ahead(capped):
    request = b"GET /healthz HTTP/1.1\r\n\r\n"
    with connect(capped) as connection:
        connection.sendall(request * 16 + request.replace(b"\n", b"\nConnection: close\r\n", 1))
        assert connection.makefile("rb").read().count(b"200 OK") == 17
    with connect(capped) as connection:
        assert is_cut_off(connection, [request * 10_000] * 200)


def test_a_body_that_is_not_an_upload(capped):
    def sign_in(content):
        headers = {"Content-Type": "application/json"}
        return loopback.post(f"{capped.url}/api/v1/tokens", content=content, headers=headers)

    body = b'{"id": "sample-nobody", "password": "%s"}'
    assert sign_in((body % (b"x" * 1000)).ljust(100_000)).status_code == 401
    assert_refused(sign_in(body % (b"x" * 90_000)), 400, "1000 characters")
    assert_refused(sign_in(bytes(30_000_000)), 413, "100 kB")
    assert_refused(sign_in(iter([bytes(100_000)] * 300)), 413, "100 kB")
    assert_refused(sign_in(b"[" * 50_000 + b"]" * 50_000), 400, "not understood")


def test_wrong_passwords(capped):
    guess = {"id": capped.enrol().login, "password": "a guess"}
    with ThreadPoolExecutor(30) as threads:
        replies = list(
            threads.map(
                lambda _: capped.instructor.request("POST", "/tokens", json=guess), range(30)
            )
        )
    assert sorted(reply.status_code for reply in replies) == [401] * 10 + [429] * 20
    assert_refused(
        max(replies, key=lambda r: r.status_code), 429, "10 wrong passwords in 5 minutes"
    )


def test_a_submission(capped):
    student = capped.enrol()
    largest = {f"{number:0200}": os.urandom(200_000) for number in range(100)}
    assert student.post(HOEFFDING, largest).status_code == 201
    assert_refused(student.post(HOEFFDING, {"a": bytes(200_000_000)}), 413, "20 MB")
    assert_refused(student.post(HOEFFDING, {str(n): b"" for n in range(10_000)}), 413, "100 files")
    assert_refused(student.post(HOEFFDING, {"a" * 4000: b""}), 400, "200 characters")
    assert len(student.get("/submissions").json()) == 1


def test_uploads_at_once(capped):
    """Sixty would hold 1.2 GB."""
    student, classmate = capped.enrol(), capped.enrol()
    content = bytes(20_000_000)
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(connect(capped)) for _ in range(60)]
        for connection in connections:
            connection.sendall(upload_head(student, len(content)) + PART)
            connection.sendall(content)
        refused = select.select(connections, [], [], 0)[0]
        assert len(refused) >= 50
        status, message = reply_on(refused[0])
        assert status == 429 and "60 MB" in message
        assert classmate.post(HOEFFDING, {"a": content}).status_code == 201
        connections[0].sendall(END)
        assert reply_on(connections[0])[0] == 201
    assert student.post(HOEFFDING, {"a": b"small"}).status_code == 201


@pytest.mark.parametrize("path", ["/api/v1/submissions/{}/files", "/submissions/{}/files"])
def test_replies_at_once(capped, path):
    """A hundred that no one reads would hold 2 GB."""
    student = capped.enrol()
    id = student.submit(HOEFFDING, {"a": bytes(20_000_000)})["id"]
    with signed_in(student) as browser:
        session = browser.cookies["session"]
    request = (
        f"GET {path.format(id)} HTTP/1.1\r\nAuthorization: Bearer {student.token}\r\n"
        f"Cookie: session={session}\r\n\r\n"
    )
    with contextlib.ExitStack() as stack:
        connections = [stack.enter_context(connect(capped)) for _ in range(100)]
        for connection in connections:
            connection.sendall(request.encode())

        def answered():
            return select.select(connections, [], [], 0)[0]

        eventually(lambda: len(answered()) >= 6)
        assert capped.instructor.get(f"/submissions/{id}/files").status_code == 200
        assert [connection.recv(12) for connection in answered()] == [b"HTTP/1.1 200"] * 6
        first = answered()[0]
        connections.remove(first)
        first.close()
        eventually(lambda: len(answered()) == 6)


def test_a_form(capped):
    def sign_in(fields):
        return loopback.post(f"{capped.url}/sign-in", content="&".join(["a=b"] * fields))

    assert sign_in(1000).status_code == 401
    refused = sign_in(20_000)
    assert refused.status_code == 400 and "1,000 fields" in refused.text


def test_submissions_in_a_minute(capped):
    student = capped.enrol()

    def submit(number):
        return student.post(HOEFFDING, {"a": b"%d" % number})

    with ThreadPoolExecutor(8) as threads:
        replies = sorted(threads.map(submit, range(100)), key=lambda reply: reply.status_code)
    assert [reply.status_code for reply in replies] == [201] * 60 + [429] * 40
    assert_refused(replies[-1], 429, "60 submissions a minute")


@pytest.fixture
def database(capped):
    with contextlib.closing(SqliteDatabase(capped.data)) as opened:
        yield opened


def first_instance(database, student):
    student.handout(HOEFFDING)
    with database.reading() as session:
        person = accounts.require(session, student.login)
        return person, session.exec(query(Instance).filter_by(person_id=person.id)).one()


@pytest.mark.parametrize(
    ("limit", "age", "words"),
    [
        (60, timedelta(0), "60 handouts a minute"),
        (1000, timedelta(hours=23), "1,000 handouts a day"),
    ],
)
def test_new_instances(capped, database, limit, age, words):
    student = capped.enrol()
    _, first = first_instance(database, student)
    shared = first.model_dump(exclude={"id"}) | {"issued_at": now() - age}
    earlier = [shared | {"number": n, "label": f"{first.label}-{n}"} for n in range(1, limit - 1)]
    with database.writing() as session:
        session.connection().execute(insert(Instance), earlier)

    def practise(_):
        return student.request("POST", f"/assignments/{HOEFFDING}/practice")

    with ThreadPoolExecutor(10) as threads:
        replies = sorted(threads.map(practise, range(10)), key=lambda reply: reply.status_code)
    assert [reply.status_code for reply in replies] == [200] + [429] * 9
    assert_refused(replies[-1], 429, words)


def test_files_in_a_day(capped, database, monkeypatch):
    """At a thousandth of its size, so that the test need not write a gigabyte."""
    monkeypatch.setattr(quotas, "MAX_BYTES_PER_DAY", quotas.MAX_BYTES_PER_DAY // 1000)
    person, instance = first_instance(database, capped.enrol())
    large, names = os.urandom(600_000), map(str, itertools.count())

    def accept(content, hours_ago):
        at = now() - timedelta(hours=hours_ago)
        return store.store_submission(database, person, instance, {next(names): content}, at)

    accept(os.urandom(900_000), hours_ago=50)
    for content in (large, large, os.urandom(400_000)):
        accept(content, hours_ago=23)
    with pytest.raises(AppError, match="1,000 MB of files a day") as refused:
        accept(os.urandom(20_001), hours_ago=0)
    assert refused.value.retry_after <= 3600
    accept(os.urandom(20_000), hours_ago=0)
    with database.reading() as session:
        theirs = query(func.count()).where(Submission.person_id == person.id)
        assert session.exec(theirs).one() == 5
