"""Calling the platform's services: NRPS for its roster, and AGS for line items and scores."""

import time
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, RootModel

from gengrader.core.text import Text, quoted
from genserver.core.urls import Address, origin_of
from genserver.db.database import Database
from genserver.db.models import LmsCourse, Platform
from genserver.integrations.lti.keys import ToolKey, sign_jwt, tool_key
from genserver.integrations.lti.messages import ClaimText, Member, Message
from genserver.integrations.lti.platforms import course_and_platform
from genserver.integrations.oidc.http_client import Response, UpstreamError, send_request

MAX_PAGES = 2000
MAX_MEMBERS = 50_000

_AGS_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
_NRPS_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
_MEDIA = "application/vnd.ims."

_OTHER_HOST = Text(
    "The LMS pointed to another host, `{url}`. Its token is not sent there.",
    "LMS가 다른 호스트(`{url}`)를 가리켰습니다. 그곳에는 토큰을 보내지 않습니다.",
)
_ENDLESS = Text(
    "The LMS's list goes round in a circle, or past {pages:,} pages or {members:,} people.",
    "LMS의 목록이 끝없이 반복되거나 제한({pages:,}쪽, {members:,}명)을 넘습니다.",
).format(pages=MAX_PAGES, members=MAX_MEMBERS)
_NO_ROSTER = Text(
    "The LMS does not share this course's roster. Have its administrator turn on Names and Role "
    "Provisioning, then launch once more.",
    "LMS가 이 강의의 명단을 제공하지 않습니다. LMS 관리자에게 Names and Role Provisioning을 켜 달라고 "
    "요청한 뒤 LMS에서 한 번 더 실행하세요.",
)


class _AccessToken(BaseModel):
    access_token: str
    expires_in: float = 300


class _MembershipContainer(BaseModel):
    members: list[Member]


class _LineItem(Message):
    id: Address
    resourceId: ClaimText = ""


class _LineItemContainer(RootModel[list[_LineItem]]):
    pass


_token_cache: dict[tuple[str, str, str], tuple[float, str]] = {}


def load_key_and_course(database: Database, course_id: int) -> tuple[ToolKey, LmsCourse, Platform]:
    """What the calls below need."""
    key = tool_key(database)
    with database.reading() as session:
        return key, *course_and_platform(session, course_id)


async def fetch_members(key: ToolKey, platform: Platform, course: LmsCourse) -> list[Member]:
    if not course.members_url:
        raise UpstreamError(_NO_ROSTER)
    members: list[Member] = []
    media = "lti-nrps.v2.membershipcontainer+json"
    async for page in _fetch_pages(key, platform, _NRPS_SCOPE, course.members_url, media):
        members += page.parse(_MembershipContainer).members
        if len(members) > MAX_MEMBERS:
            raise UpstreamError(_ENDLESS)
    return members


async def fetch_line_items(
    key: ToolKey, platform: Platform, course: LmsCourse
) -> dict[str, str] | None:
    """Each line item's assignment by its address, or None if the LMS lets us list none."""
    scopes = [_AGS_SCOPE + name for name in ("lineitem.readonly", "lineitem")]
    scope = next((each for each in scopes if each in course.grade_scopes), None)
    if not course.columns_url or not scope:
        return None
    pages = _fetch_pages(key, platform, scope, course.columns_url, "lis.v2.lineitemcontainer+json")
    return {
        _require_same_origin(course.columns_url, line_item.id): line_item.resourceId
        async for page in pages
        for line_item in page.parse(_LineItemContainer).root
    }


async def post_score(
    key: ToolKey, platform: Platform, line_item: str, score: dict[str, Any]
) -> None:
    parts = urlsplit(line_item)  # Moodle's address has a query.
    url = parts._replace(path=parts.path.rstrip("/") + "/scores").geturl()
    media = {"Content-Type": _MEDIA + "lis.v1.score+json", "Accept": "*/*"}
    await _authorized_request(key, platform, _AGS_SCOPE + "score", "POST", url, media, json=score)


async def _fetch_pages(
    key: ToolKey, platform: Platform, scope: str, first: str, media: str
) -> AsyncIterator[Response]:
    url: str | None = first
    seen: set[str] = set()
    while url:
        if url in seen or len(seen) == MAX_PAGES:
            raise UpstreamError(_ENDLESS)
        seen.add(url)
        page = await _authorized_request(
            key, platform, scope, "GET", url, {"Accept": _MEDIA + media}
        )
        yield page
        url = page.next_page and _require_same_origin(first, page.next_page)


def _require_same_origin(trusted: str, url: str) -> str:
    """Only a signed launch may name a host."""
    try:
        if origin_of(url) == origin_of(trusted):
            return url
    except ValueError:
        pass
    raise UpstreamError(_OTHER_HOST.format(url=quoted(url)))


async def _authorized_request(
    key: ToolKey,
    platform: Platform,
    scope: str,
    method: str,
    url: str,
    headers: dict[str, str],
    **body: Any,
) -> Response:
    whose = (platform.token_url, platform.client_id, scope)
    if whose not in _token_cache or _token_cache[whose][0] < time.monotonic():
        access = await _fetch_access_token(key, platform, scope)
        _token_cache[whose] = time.monotonic() + 0.9 * access.expires_in, access.access_token
    try:
        bearer = {"Authorization": f"Bearer {_token_cache[whose][1]}"}
        return await send_request(method, url, headers | bearer, **body)
    except UpstreamError as failure:
        if failure.upstream_status == 401:
            _token_cache.pop(whose, None)
        raise


async def _fetch_access_token(key: ToolKey, platform: Platform, scope: str) -> _AccessToken:
    audience = platform.token_audience or platform.token_url
    claims = {"iss": platform.client_id, "sub": platform.client_id, "aud": audience}
    form = {
        "grant_type": "client_credentials",
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": sign_jwt(key, claims),
        "scope": scope,
    }
    try:
        return (await send_request("POST", platform.token_url, data=form)).parse(_AccessToken)
    except UpstreamError as failure:
        raise UpstreamError(failure.message) from None  # Its status says nothing about one grade.
