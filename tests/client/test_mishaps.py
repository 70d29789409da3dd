"""When `gencli` is cut short or used too early, no wrong file stays and nothing is miscounted."""

import signal
import socket
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import gencli
from support.laptop import Laptop
from support.needs import unshared
from support.server import run
from support.work import HOEFFDING, LAB, do_right_work

GENCLI = [sys.executable, "-m", "gencli"]


@pytest.fixture
def laptop(served, tmp_path):
    laptop = Laptop(tmp_path, served.enrol())
    laptop.environment |= {"GENCLI_URL": served.url, "GENCLI_TOKEN": laptop.student.token}
    laptop.gencli("get", HOEFFDING, laptop.folder)
    return laptop


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("restore", [[], ["--restore"]])
def test_a_get_that_fails_midway_leaves_no_cut_file_and_a_retry_finishes(laptop, restore):
    if restore:
        do_right_work(laptop.folder, HOEFFDING)
        with (laptop.folder / "solution.py").open("a") as solution:
            solution.write("# A long comment.\n" * 2000)
        laptop.submit()
    whole, again = files_in(laptop.folder), laptop.home / "again"
    command = ["prlimit", "--fsize=30000", *GENCLI, "get", HOEFFDING, again, *restore]
    assert "gencli get` again" in run(command, status=1, env=laptop.environment).stderr
    assert files_in(again).items() < whole.items()
    assert "Kept" not in laptop.gencli("get", HOEFFDING, again, *restore).stderr
    assert files_in(again) == whole


def test_a_file_that_was_cut_off_is_mended_and_other_numbers_are_pointed_out(laptop):
    whole, data = files_in(laptop.folder), laptop.folder / "data.npz"
    data.write_bytes(whole["data.npz"][:1000])
    laptop.gencli("get", HOEFFDING, laptop.folder)
    assert files_in(laptop.folder) == whole
    do_right_work(laptop.folder, HOEFFDING)
    data.write_bytes(b"my own results")
    for command in (["get", HOEFFDING], ["submit"]):
        assert "data.npz differs" in laptop.gencli(*command, cwd=laptop.folder).stderr
    assert data.read_bytes() == b"my own results"


def test_without_its_manifest_a_folder_is_known_by_its_numbers(laptop):
    practice = laptop.home / "practice"
    laptop.gencli("get", HOEFFDING, practice, "--practice")
    for folder in (practice, laptop.folder):
        do_right_work(folder, HOEFFDING)
        (folder / ".gencli.json").unlink()
    for folder, *flags in ([practice], [laptop.folder, "--practice"]):
        before = files_in(folder)
        refused = laptop.gencli("get", HOEFFDING, ".", *flags, cwd=folder, status=1)
        assert "other numbers" in refused.stderr and files_in(folder) == before
    laptop.gencli("get", HOEFFDING, ".", cwd=laptop.folder)
    assert laptop.submit()["score"] == 100


def test_an_untouched_handout_is_not_sent(laptop, monkeypatch):
    sheet = laptop.folder / "answers.yaml"
    sheet.write_bytes(sheet.read_bytes().replace(b"\n", b"\r\n"))
    laptop.gencli("get", LAB)
    for folder in (laptop.folder, LAB):
        assert "Nothing has been done" in laptop.gencli("submit", folder, status=1).stderr
    for name in ("GENCLI_URL", "GENCLI_TOKEN"):
        monkeypatch.setenv(name, laptop.environment[name])
    with pytest.raises(gencli.GencliError, match=r"README\.html"):
        gencli.submit(laptop.folder)
    assert laptop.student.get("/submissions").json() == []


def test_ctrl_c_before_the_answer_says_that_the_work_may_be_stored(laptop):
    do_right_work(laptop.folder, HOEFFDING)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        environment = laptop.environment | {
            "GENCLI_URL": f"http://127.0.0.1:{silent.getsockname()[1]}"
        }
        with subprocess.Popen(
            [*GENCLI, "submit", laptop.folder],
            env=environment,
            stderr=subprocess.PIPE,
            text=True,
            # A job in the background inherits an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            silent.settimeout(60)
            with silent.accept()[0] as connection:
                connection.recv(1)
                process.send_signal(signal.SIGINT)
                said = process.communicate(timeout=60)[1]
    assert process.returncode == 1 and "may have been stored" in said and "gencli history" in said


class NoAssignments(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"[]")


def test_https_works_where_python_has_no_authorities_and_the_system_has(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=sample"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    run([*make.split(), *names, "-keyout", key, "-out", certificate])
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(("127.0.0.1", 0), NoAssignments) as site:
        site.socket = context.wrap_socket(site.socket, server_side=True)
        threading.Thread(target=site.serve_forever).start()
        environment = Laptop(tmp_path, None).environment | {
            "SSL_CERT_FILE": str(tmp_path / "none"),
            "SSL_CERT_DIR": str(tmp_path / "none"),
            "GENCLI_TOKEN": "sample",
            "GENCLI_URL": f"https://127.0.0.1:{site.server_port}",
        }
        trust = 'mount --bind "$0" /etc/ssl/certs/ca-certificates.crt && exec "$@"'
        status = [*GENCLI, "status", "--json"]
        try:
            trusting = [*unshared("--map-root-user", "--mount"), "sh", "-c", trust, certificate]
            assert run([*trusting, *status], env=environment).stdout.strip() == "[]"
            assert "does not trust" in run(status, env=environment, status=1).stderr
            environment["GENCLI_URL"] = f"https://localhost:{site.server_port}"
            assert "does not trust" in run([*trusting, *status], env=environment, status=1).stderr
        finally:
            site.shutdown()
