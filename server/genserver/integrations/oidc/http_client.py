"""The one way out to an LMS or a sign-in provider: bounded in time and size, and never redirected.

A call holds no thread, so a host that is down delays nothing else.
"""

import asyncio
import functools
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from gengrader.core.text import Text, quoted
from genserver.core.errors import AppError
from genserver.integrations.oidc import extra

TIMEOUT_SECONDS = 15
MAX_REPLY_BYTES = 10_000_000

_TIMED_OUT = Text(
    "{host} did not answer within {seconds} seconds.",
    "{host}에서 {seconds}초 동안 응답이 없습니다.",
)
_UNREACHABLE = Text("{host} cannot be reached: {why}", "{host}에 연결할 수 없습니다: {why}")
_REFUSED = Text("{host} answered {status}: {why}", "{host}의 응답({status}): {why}")
_TOO_LARGE = Text(
    "The reply from {host} is over the limit of {mb} MB.",
    "{host}의 응답이 크기 제한({mb} MB)을 넘습니다.",
)
_INVALID_RESPONSE = Text(
    "The reply from {host} was not understood: {why}", "{host}의 응답을 이해할 수 없습니다: {why}"
)

Model = TypeVar("Model", bound=BaseModel)


class UpstreamError(AppError):
    def __init__(self, message: Text, upstream_status: int | None = None) -> None:
        super().__init__(502, "call_failed", message)
        self.upstream_status = upstream_status  # If their response was an error.


class Response(NamedTuple):
    host: str
    body: bytes
    next_page: str | None

    def parse(self, model: type[Model]) -> Model:
        try:
            return model.model_validate_json(self.body)
        except ValidationError as error:
            fault = error.errors()[0]
            why = quoted(" ".join([*map(str, fault["loc"]), fault["msg"]]))
            raise UpstreamError(_INVALID_RESPONSE.format(host=self.host, why=why)) from None


async def send_request(
    method: str, url: str, headers: dict[str, str] | None = None, **body: Any
) -> Response:
    # Uncompressed, so that the limit of size holds.
    headers = {"Accept": "application/json", "Accept-Encoding": "identity"} | (headers or {})
    host = quoted(url.partition("://")[2].partition("/")[0])
    try:
        request = extra.httpx.Request(
            method, url, headers={"User-Agent": "gencourse"} | headers, **body
        )
        async with asyncio.timeout(TIMEOUT_SECONDS):
            response = await _client().send(request, stream=True)
            content = await _read_body(response, host)
        following = response.links.get("next")
        next_page = str(request.url.join(following["url"])) if following else None
    except TimeoutError:
        raise UpstreamError(_TIMED_OUT.format(host=host, seconds=TIMEOUT_SECONDS)) from None
    except (extra.httpx.HTTPError, extra.httpx.InvalidURL, UnicodeError) as error:
        why = quoted(str(error) or type(error).__name__)
        raise UpstreamError(_UNREACHABLE.format(host=host, why=why)) from None
    if not response.is_success:
        # Moodle gives its reason in the status line, and Canvas in the body.
        is_page = "html" in response.headers.get("content-type", "")
        said = "" if is_page else content[:1000].decode(errors="replace")
        why = quoted(" ".join(f"{response.reason_phrase} {said}".split()), 300)
        status = response.status_code
        raise UpstreamError(_REFUSED.format(host=host, status=status, why=why), status)
    return Response(host, content, next_page)


async def _read_body(response: "extra.httpx.Response", host: str) -> bytes:
    content = bytearray()
    try:
        async for chunk in response.aiter_raw():
            content += chunk
            if len(content) > MAX_REPLY_BYTES:
                raise UpstreamError(_TOO_LARGE.format(host=host, mb=MAX_REPLY_BYTES // 1_000_000))
    finally:
        await response.aclose()
    return bytes(content)


@functools.cache
def _client() -> "extra.httpx.AsyncClient":
    return extra.httpx.AsyncClient(
        timeout=None
    )  # Its own limits are for each read, not for the call.
