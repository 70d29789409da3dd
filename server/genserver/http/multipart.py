"""Reading a multipart body whole, or not at all."""

import contextlib

from fastapi import Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.exceptions import HTTPException
from starlette.types import Message

from gengrader.core.text import Text
from genserver.core.clock import now
from genserver.core.errors import invalid
from genserver.core.forms import Upload
from genserver.core.limits import MAX_FILES, MAX_UPLOAD_BYTES
from genserver.features.submissions.failed_uploads import record_failure, storage_error
from genserver.http.context import server_of
from genserver.http.middleware.body_limit import sender_of

_CUT_SHORT = Text(
    "The upload was cut short, and nothing was accepted. Submit again.",
    "업로드가 중간에 끊겨 접수하지 않았습니다. 다시 제출하세요.",
)


class _EndDetector:
    """Parses the body beside Starlette, which drops an unfinished last part without a word."""

    def __init__(self, request: Request) -> None:
        _, options = parse_options_header(request.headers.get("content-type"))
        self._receive = request.receive
        self._parser: MultipartParser | None = None
        self.saw_the_end = False
        with contextlib.suppress(FormParserError):  # Starlette meets the same errors, and answers.
            self._parser = MultipartParser(options.get(b"boundary", b""), {"on_end": self._on_end})

    async def receive(self) -> Message:
        message = await self._receive()
        if self._parser:
            with contextlib.suppress(FormParserError):
                self._parser.write(message.get("body", b""))
        return message

    def _on_end(self) -> None:
        self.saw_the_end = True


def is_multipart(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/form-data")


async def read_parts(
    request: Request, max_fields: int
) -> tuple[list[tuple[str, str]], list[Upload]]:
    body = _EndDetector(request)
    try:
        form = await Request(request.scope, body.receive).form(
            max_files=MAX_FILES, max_fields=max_fields, max_part_size=MAX_UPLOAD_BYTES
        )
    except HTTPException as error:
        if "Too many files" in error.detail:
            raise HTTPException(413) from None
        raise
    except OSError as error:  # A large part spools to disk.
        if sender := sender_of(request):
            record_failure(server_of(request), sender, request.path_params.get("id", ""), now())
        raise storage_error(error) from None
    try:
        if not body.saw_the_end:
            raise invalid(_CUT_SHORT)
        parts = form.multi_items()
        return [(name, part) for name, part in parts if isinstance(part, str)], [
            Upload(name, part.filename or "", await part.read())
            for name, part in parts
            if not isinstance(part, str)
        ]
    finally:
        await form.close()
