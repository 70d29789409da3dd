"""Calling the LMS: for its roster, its grade columns, and to post a score."""

import time
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import urlsplit

from joserfc.jwk import RSAKey
from pydantic import BaseModel, RootModel

from gengrader.text import Text, quoted
from genserver.core.urls import Address, origin_of
from genserver.db.database import Database
from genserver.db.models import LmsCourse, Platform
from genserver.integrations.lti.keys import own_key, signed
from genserver.integrations.lti.messages import Detail, Member, Message
from genserver.integrations.lti.platforms import course_and_platform
from genserver.integrations.oidc.calls import CallFailed, Reply, call

MAX_PAGES = 2000
MAX_MEMBERS = 50_000

_GRADES = "https://purl.imsglobal.org/spec/lti-ags/scope/"
_ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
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


class _Access(BaseModel):
    access_token: str
    expires_in: float = 300


class _Members(BaseModel):
    members: list[Member]


class _Column(Message):
    id: Address
    resourceId: Detail = ""


class _Columns(RootModel[list[_Column]]):
    pass


_tokens: dict[tuple[str, str, str], tuple[float, str]] = {}


def reach(database: Database, course_id: int) -> tuple[RSAKey, LmsCourse, Platform]:
    """What the calls below need."""
    key = own_key(database)
    with database.reading() as session:
        return key, *course_and_platform(session, course_id)


async def members_of(key: RSAKey, platform: Platform, course: LmsCourse) -> list[Member]:
    if not course.members_url:
        raise CallFailed(_NO_ROSTER)
    members: list[Member] = []
    media = "lti-nrps.v2.membershipcontainer+json"
    async for page in _pages(key, platform, _ROSTER, course.members_url, media):
        members += page.read(_Members).members
        if len(members) > MAX_MEMBERS:
            raise CallFailed(_ENDLESS)
    return members


async def columns_of(key: RSAKey, platform: Platform, course: LmsCourse) -> dict[str, str] | None:
    """Each column's assignment by its address, or None if the LMS lets us list none."""
    scopes = [_GRADES + name for name in ("lineitem.readonly", "lineitem")]
    scope = next((each for each in scopes if each in course.grade_scopes), None)
    if not course.columns_url or not scope:
        return None
    pages = _pages(key, platform, scope, course.columns_url, "lis.v2.lineitemcontainer+json")
    return {
        _beside(course.columns_url, column.id): column.resourceId
        async for page in pages
        for column in page.read(_Columns).root
    }


async def post_score(key: RSAKey, platform: Platform, column: str, score: dict[str, Any]) -> None:
    parts = urlsplit(column)  # Moodle's address has a query.
    url = parts._replace(path=parts.path.rstrip("/") + "/scores").geturl()
    media = {"Content-Type": _MEDIA + "lis.v1.score+json", "Accept": "*/*"}
    await _call(key, platform, _GRADES + "score", "POST", url, media, json=score)


async def _pages(
    key: RSAKey, platform: Platform, scope: str, first: str, media: str
) -> AsyncIterator[Reply]:
    url: str | None = first
    seen: set[str] = set()
    while url:
        if url in seen or len(seen) == MAX_PAGES:
            raise CallFailed(_ENDLESS)
        seen.add(url)
        page = await _call(key, platform, scope, "GET", url, {"Accept": _MEDIA + media})
        yield page
        url = page.next_page and _beside(first, page.next_page)


def _beside(trusted: str, url: str) -> str:
    """Only a signed launch may name a host."""
    try:
        if origin_of(url) == origin_of(trusted):
            return url
    except ValueError:
        pass
    raise CallFailed(_OTHER_HOST.format(url=quoted(url)))


async def _call(
    key: RSAKey,
    platform: Platform,
    scope: str,
    method: str,
    url: str,
    headers: dict[str, str],
    **body: Any,
) -> Reply:
    whose = (platform.token_url, platform.client_id, scope)
    if whose not in _tokens or _tokens[whose][0] < time.monotonic():
        access = await _access(key, platform, scope)
        _tokens[whose] = time.monotonic() + 0.9 * access.expires_in, access.access_token
    try:
        bearer = {"Authorization": f"Bearer {_tokens[whose][1]}"}
        return await call(method, url, headers | bearer, **body)
    except CallFailed as failure:
        if failure.answered == 401:
            _tokens.pop(whose, None)
        raise


async def _access(key: RSAKey, platform: Platform, scope: str) -> _Access:
    audience = platform.token_audience or platform.token_url
    claims = {"iss": platform.client_id, "sub": platform.client_id, "aud": audience}
    form = {
        "grant_type": "client_credentials",
        "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        "client_assertion": signed(key, claims),
        "scope": scope,
    }
    try:
        return (await call("POST", platform.token_url, data=form)).read(_Access)
    except CallFailed as failure:
        raise CallFailed(failure.message) from None  # Its status says nothing about one grade.
