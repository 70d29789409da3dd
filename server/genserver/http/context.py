"""What a request may need: the running server's parts, and the caller's language."""

import re
from typing import Annotated

from fastapi import Depends, Request

from gengrader.core.text import LANGUAGES
from genserver.db.models import Person
from genserver.features.context import Server
from genserver.features.exams.devices import Device, DeviceKind, note_device


def server_of(request: Request) -> Server:
    server: Server = request.app.state.server
    return server


def language_of(request: Request) -> str:
    """`?lang=`, else the cookie that it left, else the first that `Accept-Language` names."""
    accepted = re.findall(r"(?:^|,) *([a-z]+)", request.headers.get("accept-language", "").lower())
    choices = [request.query_params.get("lang"), request.cookies.get("lang"), *accepted]
    return next((choice for choice in choices if choice in LANGUAGES), "en")


def note_request(request: Request, person: Person, kind: DeviceKind, secret: str) -> None:
    """Call it from a thread. In a course with no exam it costs nothing."""
    server = server_of(request)
    if any(listing.is_exam for listing in server.catalog.values()):
        address = request.client.host if request.client else ""
        note_device(server.database, person, Device(kind, secret, address))


def address_of(request: Request) -> str:
    return (server_of(request).settings.public_url or str(request.base_url)).rstrip("/")


# FastAPI would send a plain function to a thread, which costs more than these do.
async def _server(request: Request) -> Server:
    return server_of(request)


async def _language(request: Request) -> str:
    return language_of(request)


ServerDep = Annotated[Server, Depends(_server)]
Language = Annotated[str, Depends(_language)]
