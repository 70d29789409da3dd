"""Choosing assignments from inside the LMS.

That happens in a frame, where cookies may be blocked. So the form carries a ticket that we signed,
which is good for nothing else.
"""

import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

from gengrader.core.text import Text
from genserver.core.clock import now
from genserver.core.errors import AppError, invalid
from genserver.core.points import as_points
from genserver.db.models import Platform
from genserver.features.catalog import AssignmentListing, require_working
from genserver.features.context import Server
from genserver.integrations.lti.keys import sign_jwt, tool_key
from genserver.integrations.lti.messages import (
    CLAIM,
    DEEP_LINKING_CLAIM,
    DeepLinkingSettings,
    Launch,
)
from genserver.integrations.oidc import extra

_TICKET = "gencourse ticket"
_TICKET_SECONDS = 3600

_INSTRUCTORS_ONLY = Text(
    "Only an instructor can add assignments.", "교수자만 과제를 추가할 수 있습니다."
)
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


class Offer(NamedTuple):
    """The form on which an instructor chooses."""

    ticket: str
    assignments: list[AssignmentListing]
    accept_multiple: bool


def create_offer(
    server: Server, platform: Platform, launch: Launch, settings: DeepLinkingSettings
) -> Offer:
    if launch.role != "instructor":
        raise AppError(403, "no_role", _INSTRUCTORS_ONLY)
    if "ltiResourceLink" not in settings.accept_types:
        raise invalid(_NO_LINKS)
    response = {"iss": platform.client_id, "aud": platform.issuer}
    response[CLAIM + "deployment_id"] = launch.deployment
    claims = {"aud": _TICKET, "reply": response, "choosing": settings.model_dump()}
    ticket = sign_jwt(tool_key(server.database), claims, _TICKET_SECONDS)
    working = [each for each in server.catalog.values() if not each.fault]
    return Offer(ticket, working, settings.accept_multiple)


def build_response(
    server: Server, ticket: str, ids: Sequence[str], launch_url: str, language: str
) -> tuple[str, str]:
    """Where to post it, and what."""
    chosen = [require_working(server.catalog, id) for id in dict.fromkeys(ids)]
    key = tool_key(server.database)
    try:
        claims = extra.jwt.decode(ticket, key, ["RS256"]).claims
        audience: Any = {"essential": True, "value": _TICKET}
        extra.jwt.JWTClaimsRegistry(int(now().timestamp()), aud=audience).validate(claims)
    except (extra.errors.JoseError, ValueError):
        raise AppError(403, "expired", _STALE) from None
    settings = DeepLinkingSettings.model_validate(claims["choosing"])
    if len(chosen) > 1 and not settings.accept_multiple:
        raise invalid(_ONLY_ONE)
    response = claims["reply"] | {
        "nonce": secrets.token_hex(16),
        CLAIM + "message_type": "LtiDeepLinkingResponse",
        CLAIM + "version": "1.3.0",
        DEEP_LINKING_CLAIM + "content_items": [
            _content_item(each, launch_url, language) for each in chosen
        ],
    }
    if settings.data is not None:
        response[DEEP_LINKING_CLAIM + "data"] = settings.data
    return settings.deep_link_return_url, sign_jwt(key, response)


def _content_item(entry: AssignmentListing, launch_url: str, language: str) -> dict[str, Any]:
    title, points = entry.title.pick(language), as_points(entry.max_points)
    return {
        "type": "ltiResourceLink",
        "title": title,
        "url": f"{launch_url}?assignment={entry.id}",
        "custom": {"assignment": entry.id},
        "window": {"targetName": "_blank"},
        "lineItem": {"label": title, "scoreMaximum": points, "resourceId": entry.id},
    }
