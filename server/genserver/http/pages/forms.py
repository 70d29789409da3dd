"""Reading a posted form. It is read here and not by FastAPI, so that access is checked first."""

from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, Request

from gengrader.core.text import Text
from genserver.core.errors import invalid
from genserver.core.forms import Form
from genserver.http.middleware.body_limit import allow_upload
from genserver.http.multipart import is_multipart, read_parts

MAX_FIELDS = 1000

_TOO_MANY_FIELDS = Text(
    "The form is over the limit of {limit:,} fields.",
    "양식의 항목 수가 제한({limit:,}개)을 넘습니다.",
).format(limit=MAX_FIELDS)


async def read_form(request: Request) -> Form:
    if is_multipart(request):
        if request.state.person:
            allow_upload(request, request.state.person)
        fields, uploads = await read_parts(request, MAX_FIELDS)
    else:
        body, uploads = (await request.body()).decode(errors="replace"), []
        try:
            fields = parse_qsl(body, keep_blank_values=True, max_num_fields=MAX_FIELDS)
        except ValueError:
            raise invalid(_TOO_MANY_FIELDS) from None
    form = Form([(name, value.replace("\r\n", "\n")) for name, value in fields], uploads)
    request.state.form = form
    return form


Posted = Annotated[Form, Depends(read_form)]
