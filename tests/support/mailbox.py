"""A real SMTP server on loopback, which keeps what it receives."""

import contextlib
import email
import email.policy
import re
import socket

from aiosmtpd.controller import Controller

HANG_UP = "The letter is taken, and the connection breaks before that is said."


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Mailbox:
    def __init__(self, letters_a_connection=None):
        self.letters = []
        self.limit = letters_a_connection
        # By step: what to answer to the next letters, in place of taking them. None takes one.
        self.replies = {"MAIL": [], "RCPT": [], "DATA": []}

    def links(self):
        """Each address with the link that it got, in the order of arrival."""
        return [(to, re.search(r"http\S+", it.get_content())[0]) for (to,), it in self.letters]

    def _refusal(self, step):
        return self.replies[step].pop(0) if self.replies[step] else None

    async def handle_MAIL(self, server, session, envelope, address, options):
        if refusal := self._refusal("MAIL"):
            return refusal
        envelope.mail_from = address
        return "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        session.count = getattr(session, "count", 0) + 1
        if self.limit and session.count > self.limit:
            return "421 Too many letters on one connection"
        if refusal := self._refusal("RCPT"):
            return refusal
        if address.startswith("unknown"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        refusal = self._refusal("DATA")
        if refusal == HANG_UP:
            server.transport.abort()
        elif refusal:
            return refusal
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.letters.append((envelope.rcpt_tos, letter))
        return "250 OK"


@contextlib.contextmanager
def receiving(mailbox, hostname="127.0.0.1", **options):
    """Gives the server's host and port."""
    controller = Controller(mailbox, hostname=hostname, port=free_port(), **options)
    controller.start()
    try:
        yield f"{hostname}:{controller.port}"
    finally:
        controller.stop()
