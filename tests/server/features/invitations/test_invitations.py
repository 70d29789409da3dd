"""Invitations, by mail through a real SMTP server, and as files."""

import re
import ssl
import subprocess

import pytest
from aiosmtpd.smtp import AuthResult

from support import loopback
from support.mailbox import Mailbox, free_port, receiving

pytestmark = pytest.mark.slow

FROM = {"GENSERVER_MAIL_FROM": "예시 강의 <course@example.edu>"}
OTHER_HOST = "127.0.0.2"  # Loopback, but not a name that the server takes for its own machine's.


def test_each_student_gets_one_working_link_and_failures_are_named(course):
    course.serve()
    course.run("course", "--name", "예시 강의")
    students = [course.enrol(name=f"예시 {n}", email=f"s{n}@example.edu") for n in range(5)]
    odd = ["", "unknown@example.edu", "a@example.edu, b@example.edu"]
    unreachable = [course.enrol(email=email).login for email in odd]
    mailbox = Mailbox(letters_a_connection=2)
    with receiving(mailbox) as server:
        mail = FROM | {"GENSERVER_SMTP_URL": f"smtp://{server}"}
        first = course.run("invite", "--send", status=1, **mail)
        second = course.run("invite", "--send", status=1, **mail)
    assert (first.stdout, second.stdout) == ("5 sent, 3 not sent.\n", "0 sent, 3 not sent.\n")
    assert set(re.findall(r"Error: (\S+):", first.stderr)) == set(unreachable)
    assert "550 No such user" in first.stderr
    letters = {to: letter for (to,), letter in mailbox.letters}
    for n, student in enumerate(students):
        letter = letters[f"s{n}@example.edu"]
        assert "예시 강의" in letter["Subject"] and f"예시 {n} 님" in letter.get_content()
        assert student.login in loopback.get(re.search(r"http\S+", letter.get_content())[0]).text


def test_a_corrected_address_ends_the_old_link_and_a_dead_link_is_mailed_anew(course, tmp_path):
    course.serve()
    mistyped, revoked, _ = (course.enrol(email=f"s{n}@example.edu").login for n in range(3))
    (tmp_path / "roster.csv").write_text(f"id,email\n{mistyped},right@example.edu")
    mailbox = Mailbox()
    with receiving(mailbox) as server:
        mail = FROM | {"GENSERVER_SMTP_URL": f"smtp://{server}"}
        course.run("invite", "--send", **mail)
        course.run("roster", "import", "roster.csv")
        course.run("person", "revoke", revoked)
        course.run("invite", "--send", **mail)
    works = [
        (
            to.partition("@")[0],
            loopback.get(re.search(r"http\S+", letter.get_content())[0]).is_success,
        )
        for (to,), letter in mailbox.letters
    ]
    assert sorted(works) == [("right", 1), ("s0", 0), ("s1", 0), ("s1", 1), ("s2", 1)]


@pytest.fixture
def certificate(tmp_path):
    pem = tmp_path / "sample.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=sample"
    command += f" -addext subjectAltName=IP:{OTHER_HOST}"
    subprocess.run([*command.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    return pem


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
@pytest.mark.not_about_sql
def test_the_password_and_the_links_go_only_over_checked_tls(course, certificate, scheme):
    course.enrol(email="s@example.edu")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate)
    mailbox, logins = Mailbox(), []

    def authenticate(server, session, envelope, mechanism, credentials):
        logins.append(tuple(credentials))
        return AuthResult(success=True)

    tls = {"tls_context" if scheme == "smtp" else "ssl_context": context}
    with receiving(
        mailbox, OTHER_HOST, authenticator=authenticate, auth_require_tls=False, **tls
    ) as server:
        mail = FROM | {"GENSERVER_SMTP_URL": f"{scheme}://me%40example.edu:p%2Fw@{server}"}
        refused = course.run("invite", "--send", status=1, **mail).stderr
        assert "certificate" in refused and "p/w" not in refused and logins == []
        course.run("invite", "--send", SSL_CERT_FILE=str(certificate), **mail)
    assert (logins, len(mailbox.letters)) == ([(b"me@example.edu", b"p/w")], 1)


def test_mail_that_cannot_go_says_why(course):
    course.enrol(email="s@example.edu")

    def refusal(url):
        return course.run("invite", "--send", status=1, GENSERVER_SMTP_URL=url, **FROM).stderr

    assert "not set up" in refusal("")
    assert "cannot be used" in refusal(f"smtp://127.0.0.1:{free_port()}")
    with receiving(Mailbox(), OTHER_HOST) as server:
        assert "STARTTLS" in refusal(f"smtp://{server}")
        course.run("invite", "--send", GENSERVER_SMTP_URL=f"smtp+plain://{server}", **FROM)


def test_links_go_into_a_mail_merge_file_or_an_lms_export(course, tmp_path):
    student = course.enrol(name="=예시")
    course.run("invite", "--output", "links.csv")
    assert f"{student.login},'=예시,,http" in (tmp_path / "links.csv").read_text("utf-8-sig")
    export = (
        f"First name,Last name,ID number,Email address\nSample,One,{student.login},s@example.edu\n"
    )
    (tmp_path / "moodle.csv").write_text(export)
    course.run("invite", "--lms", "moodle.csv", "--output", "filled.csv")
    assert "/welcome/" in (tmp_path / "filled.csv").read_text("utf-8-sig").splitlines()[1]
