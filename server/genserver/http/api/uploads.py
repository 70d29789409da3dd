"""Reading a submission's multipart body, and a file that staff send as the body itself."""

from typing import Annotated, NamedTuple

from fastapi import Depends, Request

from gengrader.core.text import Text
from genserver.core.errors import invalid
from genserver.core.limits import MAX_FILES
from genserver.db.models import Person
from genserver.features.submissions.paths import by_path
from genserver.http.api.auth import Staff
from genserver.http.middleware.body_limit import allow_upload
from genserver.http.multipart import is_multipart, read_parts

# Described by hand: FastAPI would parse a declared form before it had checked the token.
_FIELDS = {
    "files": {"type": "array", "items": {"type": "string", "format": "binary"}},
    "instance": {"type": "string", "description": "From the handout's hidden file."},
    "use": {"type": "array", "items": {"type": "string"}, "description": "From `choices`."},
}
_SCHEMA = {"type": "object", "required": ["files"], "properties": _FIELDS}
UPLOAD_DESCRIPTION = {
    "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _SCHEMA}}}
}
_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
FILE_DESCRIPTION = {"requestBody": {"required": True, "content": _BINARY}}

_NO_FILES = Text(
    "No file was sent. Send each as a multipart part named `files`, with its path as filename.",
    "파일이 없습니다. 파일마다 이름이 `files`인 multipart 파트로, 경로를 filename에 넣어 보내세요.",
)


async def _whole_body(request: Request, sender: Staff) -> bytes:
    allow_upload(request, sender)
    return await request.body()


SentFile = Annotated[bytes, Depends(_whole_body)]


class Sent(NamedTuple):
    files: dict[str, bytes]  # By path.
    label: str  # Of the instance that they were worked on.
    use: list[str]


async def read_upload(request: Request, sender: Person) -> Sent:
    if not is_multipart(request):
        raise invalid(_NO_FILES)
    allow_upload(request, sender)
    fields, uploads = await read_parts(request, max_fields=MAX_FILES)
    files = by_path((each.name, each.content) for each in uploads if each.field == "files")
    if not files:
        raise invalid(_NO_FILES)
    use = [value for name, value in fields if name == "use"]
    return Sent(files, dict(fields).get("instance", ""), use)
