"""The two steps of a launch: sending the browser back to the LMS, and checking what it brings."""

import asyncio
import contextlib
from collections.abc import Mapping

from anyio.to_thread import run_sync
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from pydantic import ValidationError

from genserver.db.database import Database
from genserver.db.models import LmsCourse, Platform
from genserver.integrations.lti import roles, services
from genserver.integrations.lti.messages import CLAIM, DEEP_LINKING_CLAIM, Launch
from genserver.integrations.lti.platforms import find_by_issuer
from genserver.integrations.oidc import id_tokens, login_state
from genserver.integrations.oidc.http_client import UpstreamError

_NRPS_TIMEOUT_SECONDS = 10


def auth_request_url(
    database: Database, asked: Mapping[str, str], callback: str, state: str
) -> str:
    platform = _find_platform(database, asked.get("iss", ""), asked.get("client_id"))
    return prepare_grant_uri(
        platform.sign_in_url,
        platform.client_id,
        "id_token",
        callback,
        "openid",
        state,
        response_mode="form_post",
        prompt="none",
        nonce=login_state.nonce_for(state),
        login_hint=asked.get("login_hint"),
        lti_message_hint=asked.get("lti_message_hint"),
    )


async def verify_launch(database: Database, token: str, state: str) -> tuple[Platform, Launch]:
    told = id_tokens.unverified_claims(token)
    audience = told.get("azp") or told.get("aud") or "-"
    client_id = audience[0] if isinstance(audience, list) else audience
    platform = await run_sync(_find_platform, database, str(told.get("iss")), str(client_id))
    issuer = id_tokens.Issuer(platform.issuer, platform.client_id, platform.keys_url)
    claims = await id_tokens.verify(token, issuer, login_state.nonce_for(state))
    try:
        launch = Launch.model_validate(claims)
    except ValidationError as error:
        raise id_tokens.invalid_claim_error(" ".join(map(str, error.errors()[0]["loc"]))) from None
    if launch.kind == "LtiResourceLinkRequest" and not launch.link:
        raise id_tokens.invalid_claim_error(CLAIM + "resource_link")
    if (launch.kind == "LtiDeepLinkingRequest") != bool(launch.choosing):
        raise id_tokens.invalid_claim_error(DEEP_LINKING_CLAIM + "deep_linking_settings")
    return platform, launch


async def fetch_nrps_role(database: Database, course: LmsCourse, launch: Launch) -> str | None:
    """Asked only where the launch may be a TA's. A roster that fails keeps no one out."""
    if launch.role == "instructor" and roles.may_be_moodle(course):
        key, course, platform = await run_sync(services.load_key_and_course, database, course.id)
        with contextlib.suppress(UpstreamError, TimeoutError):
            async with asyncio.timeout(_NRPS_TIMEOUT_SECONDS):
                listing = await services.fetch_members(key, platform, course)
            return next((each.role for each in listing if each.user_id == launch.user_id), None)
    return None


def _find_platform(database: Database, issuer: str, client_id: str | None) -> Platform:
    """A login may leave the client id out, where the issuer has only one."""
    if not (registered := find_by_issuer(database, issuer)):
        raise id_tokens.claim_mismatch_error("iss", issuer)
    fitting = [each for each in registered if each.client_id == (client_id or each.client_id)]
    if len(fitting) != 1:
        raise id_tokens.claim_mismatch_error("aud", client_id or "-")
    return fitting[0]
