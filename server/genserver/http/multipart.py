"""Reading a multipart body whole, or not at all."""

from fastapi import HTTPException, Request
from starlette.formparsers import MultiPartException, MultiPartParser

from gengrader.text import Text
from genserver.core.clock import now
from genserver.core.errors import invalid
from genserver.core.forms import Upload
from genserver.core.limits import MAX_FILES, MAX_UPLOAD_BYTES
from genserver.features.context import FailedUpload
from genserver.features.submissions.failed_uploads import not_accepted
from genserver.http.context import server_of
from genserver.http.middleware.body_limit import sender_of

_CUT_SHORT = Text(
    "The upload was cut short, and nothing was accepted. Submit again.",
    "업로드가 중간에 끊겨 접수하지 않았습니다. 다시 제출하세요.",
)


class _Parser(MultiPartParser):
    """Starlette's own drops an unfinished last part without a word."""

    saw_the_end = False

    def on_end(self) -> None:
        self.saw_the_end = True


def is_multipart(request: Request) -> bool:
    return request.headers.get("content-type", "").lower().startswith("multipart/form-data")


async def read_parts(
    request: Request, max_fields: int
) -> tuple[list[tuple[str, str]], list[Upload]]:
    parser = _Parser(
        request.headers,
        request.stream(),
        max_files=MAX_FILES,
        max_fields=max_fields,
        max_part_size=MAX_UPLOAD_BYTES,
    )
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise HTTPException(
            413 if "Too many files" in error.message else 400, error.message
        ) from None
    except OSError as error:  # A large part spools to disk.
        server, sender = server_of(request), sender_of(request)
        if sender and (id := request.path_params.get("id")) in server.catalog:
            server.condition.failed_uploads.append(FailedUpload(sender, str(id), now(), ""))
        raise not_accepted(error) from None
    try:
        if not parser.saw_the_end:
            raise invalid(_CUT_SHORT)
        parts = form.multi_items()
        return [(name, part) for name, part in parts if isinstance(part, str)], [
            Upload(name, part.filename or "", await part.read())
            for name, part in parts
            if not isinstance(part, str)
        ]
    finally:
        await form.close()
