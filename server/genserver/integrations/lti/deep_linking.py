"""Choosing assignments from inside the LMS.

That happens in a frame, where cookies may be blocked. So the form carries a ticket that we signed,
which is good for nothing else.
"""

import secrets
from collections.abc import Sequence
from typing import Any

from joserfc import jwt
from joserfc.errors import JoseError
from joserfc.jwk import RSAKey

from gengrader.text import Text
from genserver.core.errors import AppError, invalid
from genserver.core.points import as_points
from genserver.db.models import Platform
from genserver.features.catalog import CatalogEntry
from genserver.integrations.lti.keys import sign_jwt
from genserver.integrations.lti.messages import CLAIM, DEEP_LINKING_CLAIM, DeepLinkingSettings

_TICKET = "gencourse ticket"
_TICKET_SECONDS = 3600

_NO_LINKS = Text(
    "This place in the LMS takes no link to a tool. Add an assignment or an activity instead.",
    "LMS의 이 위치에는 외부 도구 링크를 넣을 수 없습니다. 과제나 학습 활동으로 추가하세요.",
)
_STALE = Text(
    "This form has expired. Close it, and open it again from the LMS.",
    "만료된 양식입니다. 창을 닫고 LMS에서 다시 여세요.",
)
_ONLY_ONE = Text(
    "The LMS takes only one assignment here.", "여기서는 과제를 하나만 고를 수 있습니다."
)


def create_ticket(
    key: RSAKey, platform: Platform, deployment: str, choosing: DeepLinkingSettings
) -> str:
    if "ltiResourceLink" not in choosing.accept_types:
        raise invalid(_NO_LINKS)
    reply = {"iss": platform.client_id, "aud": platform.issuer, CLAIM + "deployment_id": deployment}
    claims = {"aud": _TICKET, "reply": reply, "choosing": choosing.model_dump()}
    return sign_jwt(key, claims, _TICKET_SECONDS)


def build_response(
    key: RSAKey, ticket: str, chosen: Sequence[CatalogEntry], launch_url: str, language: str
) -> tuple[str, str]:
    """Where to post it, and what."""
    try:
        claims = jwt.decode(ticket, key, ["RS256"]).claims
        jwt.JWTClaimsRegistry(aud={"essential": True, "value": _TICKET}).validate(claims)
    except (JoseError, ValueError):
        raise AppError(403, "expired", _STALE) from None
    choosing = DeepLinkingSettings.model_validate(claims["choosing"])
    if len(chosen) > 1 and not choosing.accept_multiple:
        raise invalid(_ONLY_ONE)
    reply = claims["reply"] | {
        "nonce": secrets.token_hex(16),
        CLAIM + "message_type": "LtiDeepLinkingResponse",
        CLAIM + "version": "1.3.0",
        DEEP_LINKING_CLAIM + "content_items": [
            _content_item(each, launch_url, language) for each in chosen
        ],
    }
    if choosing.data is not None:
        reply[DEEP_LINKING_CLAIM + "data"] = choosing.data
    return choosing.deep_link_return_url, sign_jwt(key, reply)


def _content_item(listing: CatalogEntry, launch_url: str, language: str) -> dict[str, Any]:
    title, points = listing.title.pick(language), as_points(listing.max_points)
    return {
        "type": "ltiResourceLink",
        "title": title,
        "url": f"{launch_url}?assignment={listing.id}",
        "custom": {"assignment": listing.id},
        "window": {"targetName": "_blank"},
        "lineItem": {"label": title, "scoreMaximum": points, "resourceId": listing.id},
    }
