"""The two steps of a launch: sending the browser back to the LMS, and checking what it brings."""

import asyncio
import contextlib
from collections.abc import Mapping
from typing import NamedTuple

from anyio.to_thread import run_sync
from pydantic import ValidationError

from gengrader.core.text import Text
from genserver.core.errors import AppError
from genserver.db.database import Database
from genserver.db.models import LmsCourse, Platform
from genserver.features.context import Server
from genserver.integrations.lti import deep_linking, line_items, members, roles, services
from genserver.integrations.lti.messages import CLAIM, DEEP_LINKING_CLAIM, Launch
from genserver.integrations.lti.platforms import course_for_launch, find_by_issuer
from genserver.integrations.oidc import extra, id_tokens, login_state
from genserver.integrations.oidc.http_client import UpstreamError

_NRPS_TIMEOUT_SECONDS = 10

_NOT_LINKED = Text(
    "This LMS course is not linked yet. An instructor signs in at {address}/lms and links it there.",
    "아직 연결되지 않은 LMS 강의입니다. 교수자가 {address}/lms 에 로그인하여 연결해야 합니다.",
)
_NO_ROLE = Text(
    "Only the students, TAs and instructors of the LMS course can get in, not its observers or test "
    "student. Staff can see a student's view from that student's page here.",
    "LMS 강의의 학생, 조교, 교수자만 들어올 수 있으며 참관인과 테스트 학생은 들어올 수 없습니다. 학생 "
    "화면은 이 서버의 구성원 페이지에서 볼 수 있습니다.",
)


class SignedIn(NamedTuple):
    session: str
    assignment: str  # Empty for a link to the course as a whole.


def auth_request_url(
    database: Database, params: Mapping[str, str], callback: str, state: str
) -> str:
    platform = _find_platform(database, params.get("iss", ""), params.get("client_id"))
    return extra.prepare_grant_uri(
        platform.sign_in_url,
        platform.client_id,
        "id_token",
        callback,
        "openid",
        state,
        response_mode="form_post",
        prompt="none",
        nonce=login_state.nonce_for(state),
        login_hint=params.get("login_hint"),
        lti_message_hint=params.get("lti_message_hint"),
    )


async def complete_launch(
    server: Server, address: str, cookies: Mapping[str, str], token: str, state: str
) -> SignedIn | deep_linking.Offer:
    database = server.database
    platform, launch = await _verify_launch(database, token, state)
    await run_sync(login_state.require_unused_nonce, database, state)
    if not launch.deep_linking:  # That signs no one in, and its frame may get no cookie.
        login_state.read_cookie(cookies, state)
    await run_sync(login_state.consume_nonce, database, state)
    if not (course := await run_sync(course_for_launch, database, platform, launch)):
        raise AppError(403, "not_linked", _NOT_LINKED.format(address=address))
    if settings := launch.deep_linking:
        return await run_sync(deep_linking.create_offer, server, platform, launch, settings)
    nrps_role = await _fetch_nrps_role(database, course, launch)
    if (url := launch.line_item_url) and launch.assignment in server.catalog:
        await run_sync(line_items.save_from_launch, database, course.id, url, launch.assignment)
    if not launch.role:
        raise AppError(403, "no_role", _NO_ROLE)
    session = await run_sync(members.sign_in, database, platform.issuer, course, launch, nrps_role)
    return SignedIn(session, launch.assignment)


async def _verify_launch(database: Database, token: str, state: str) -> tuple[Platform, Launch]:
    unverified = id_tokens.unverified_claims(token)
    audience = unverified.get("azp") or unverified.get("aud") or "-"
    client_id = audience[0] if isinstance(audience, list) else audience
    platform = await run_sync(_find_platform, database, str(unverified.get("iss")), str(client_id))
    issuer = id_tokens.Issuer(platform.issuer, platform.client_id, platform.keys_url)
    claims = await id_tokens.verify(token, issuer, login_state.nonce_for(state))
    try:
        launch = Launch.model_validate(claims)
    except ValidationError as error:
        raise id_tokens.invalid_claim_error(" ".join(map(str, error.errors()[0]["loc"]))) from None
    if launch.kind == "LtiResourceLinkRequest" and not launch.link:
        raise id_tokens.invalid_claim_error(CLAIM + "resource_link")
    if (launch.kind == "LtiDeepLinkingRequest") != bool(launch.deep_linking):
        raise id_tokens.invalid_claim_error(DEEP_LINKING_CLAIM + "deep_linking_settings")
    return platform, launch


async def _fetch_nrps_role(database: Database, course: LmsCourse, launch: Launch) -> str | None:
    """Asked only where the launch may be a TA's. A roster that fails keeps no one out."""
    if launch.role == "instructor" and roles.may_be_moodle(course):
        key, course, platform = await run_sync(services.load_key_and_course, database, course.id)
        with contextlib.suppress(UpstreamError, TimeoutError):
            async with asyncio.timeout(_NRPS_TIMEOUT_SECONDS):
                memberships = await services.fetch_members(key, platform, course)
            return next((each.role for each in memberships if each.user_id == launch.user_id), None)
    return None


def _find_platform(database: Database, issuer: str, client_id: str | None) -> Platform:
    """A login may leave the client id out, where the issuer has only one."""
    if not (registered := find_by_issuer(database, issuer)):
        raise id_tokens.claim_mismatch_error("iss", issuer)
    fitting = [each for each in registered if each.client_id == (client_id or each.client_id)]
    if len(fitting) != 1:
        raise id_tokens.claim_mismatch_error("aud", client_id or "-")
    return fitting[0]
