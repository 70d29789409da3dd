"""Slow senders, against a real server whose patience is 3 seconds and not 60."""

import contextlib
import select
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.server import MEMORY_CAP, Course
from support.wire import END, PART, connect, is_cut_off, reply_on, upload_head
from support.work import HOEFFDING

pytestmark = pytest.mark.slow

PATIENCE = 3
START = f"""
from genserver.http import limits
limits.PATIENCE_SECONDS = {PATIENCE}
from genserver.cli import main
main()
"""


@pytest.fixture(scope="module")
def impatient(tmp_path_factory):
    command = (*MEMORY_CAP, sys.executable, "-c", START)
    with Course(tmp_path_factory.mktemp("impatient") / "data", command) as course:
        course.serve()
        yield course
        assert "Traceback" not in course.log.read_text()


def slowly(piece, count):
    for _ in range(count):
        yield piece
        time.sleep(0.1)


def trickle(course, start, piece):
    """The reply to a request that would take a minute."""
    with connect(course) as connection:
        connection.sendall(start)
        for each in slowly(piece, 600):
            if select.select([connection], [], [], 0)[0] or is_cut_off(connection, [each]):
                return reply_on(connection)
    return None, "it was never refused"


def test_a_slow_request_is_ended_and_a_steady_one_is_not(impatient):
    """Together, since all that they do is wait."""
    slow, steady = impatient.enrol(), impatient.enrol()
    head = upload_head(slow, 10_000_000) + PART
    too_slow = {
        "headers that stop": (b"GET /healthz HTTP/1.1\r\nA: ", b""),
        "headers that trickle": (b"GET /healthz HTTP/1.1\r\nA: ", b"x"),
        "a form that stops": (b"POST /api/v1/tokens HTTP/1.1\r\nContent-Length: 9\r\n\r\n{", b""),
        "an upload that stops": (head + bytes(5_000_000), b""),
        "an upload that trickles": (head, b"x"),
    }

    def upload_steadily():
        pieces = 2 * PATIENCE * 10
        with connect(impatient) as connection:
            connection.sendall(upload_head(steady, pieces * 200) + PART)
            assert not is_cut_off(connection, slowly(bytes(200), pieces))
            connection.sendall(END)
            return reply_on(connection)[0]

    def go_on_after_a_refusal():
        with connect(impatient) as connection:
            connection.sendall(upload_head(slow, 10**9))
            return reply_on(connection)[0], is_cut_off(connection, slowly(b"x", 600))

    with ThreadPoolExecutor(len(too_slow) + 2) as threads:
        replies = {name: threads.submit(trickle, impatient, *how) for name, how in too_slow.items()}
        steadily, refused = threads.submit(upload_steadily), threads.submit(go_on_after_a_refusal)
    for name, reply in replies.items():
        status, message = reply.result()
        assert status == 408 and f"{PATIENCE} seconds" in message, name
    assert steadily.result() == 201
    assert refused.result() == (413, True)
    assert slow.get("/submissions").json() == []


def test_stalled_connections_delay_no_one_and_are_closed(impatient):
    staller, classmate = impatient.enrol(), impatient.enrol()
    with contextlib.ExitStack() as stack:
        silent, stalled = (
            [stack.enter_context(connect(impatient)) for _ in range(100)] for _ in range(2)
        )
        for connection in stalled:
            connection.sendall(upload_head(staller, 1000) + PART)
        assert classmate.submit(HOEFFDING, classmate.right_work(HOEFFDING))["score"] == 100
        assert {connection.recv(1) for connection in silent} == {b""}
        assert {reply_on(connection)[0] for connection in stalled} == {408}


def test_waiting_for_a_verdict_is_not_slowness(impatient):
    source = b"import time\ndef tail_bound(*arguments):\n    time.sleep(%d)" % (PATIENCE + 1)
    source += b"\n    raise ValueError"
    assert impatient.enrol().submit(HOEFFDING, {"solution.py": source})["status"] == "graded"


def test_an_idle_connection_is_closed_before_our_patience_ends(capped):
    with connect(capped) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\n\r\n")
        assert reply_on(connection)[0] == 200
        connection.settimeout(50)
        assert connection.recv(1) == b""
