"""Checking an ID token, as OpenID Connect Core 3.1.3.7 and the LTI Security Framework 5.1.3 ask."""

import json
import time
from typing import Any, NamedTuple

from pydantic import BaseModel

from gengrader.core.text import Text, quoted
from genserver.core.clock import now
from genserver.core.errors import AppError
from genserver.integrations.oidc import extra
from genserver.integrations.oidc.http_client import send_request
from genserver.integrations.oidc.login_state import LIFETIME

CLOCK_LEEWAY_SECONDS = 60
_JWKS_MAX_AGE_SECONDS = 3600
_JWKS_REFETCH_SECONDS = 5

_MALFORMED = Text(
    "The sign-in carries no readable token.", "로그인 요청에 읽을 수 있는 토큰이 없습니다."
)
_WRONGLY_SIGNED = Text(
    "The token's signature does not fit any key that {issuer} publishes.",
    "토큰의 서명이 {issuer}에서 공개한 어떤 키와도 맞지 않습니다.",
)
_EXPIRED = Text(
    "The token has expired. Start again. If it keeps happening, a server's clock is wrong.",
    "토큰이 만료되었습니다. 다시 시작하세요. 계속되면 서버의 시계가 맞지 않는 것입니다.",
)
_EARLY = Text(
    "The token is dated in the future, so a server's clock is wrong.",
    "토큰의 발급 시각이 미래입니다. 서버의 시계가 맞지 않습니다.",
)
_OTHER_ISSUER = Text(
    "This comes from the issuer `{value}`, which is not registered here.",
    "여기에 등록되지 않은 발급자(issuer)가 보낸 요청입니다: `{value}`",
)
_OTHER_AUDIENCE = Text(
    "This is meant for another audience, `{value}`, and not for this server's client id.",
    "이 서버의 클라이언트 ID가 아닌 다른 대상(audience)을 위한 요청입니다: `{value}`",
)
_OTHER_NONCE = Text(
    "The token's nonce belongs to another sign-in. Start again.",
    "토큰의 nonce가 다른 로그인 요청의 것입니다. 다시 시작하세요.",
)
_BAD_CLAIM = Text(
    "The token's `{claim}` is missing or invalid.", "토큰의 `{claim}` 항목이 없거나 잘못되었습니다."
)
_CLAIM_ERRORS = {
    "iss": ("wrong_issuer", _OTHER_ISSUER),
    "aud": ("wrong_audience", _OTHER_AUDIENCE),
    "azp": ("wrong_audience", _OTHER_AUDIENCE),
    "exp": ("expired", _EXPIRED),
    "iat": ("too_early", _EARLY),
    "nbf": ("too_early", _EARLY),
    "nonce": ("wrong_nonce", _OTHER_NONCE),
}


class Issuer(NamedTuple):
    name: str
    client_id: str
    jwks_uri: str


class _Jwks(BaseModel):
    keys: list[dict[str, Any]]


_jwks_cache: dict[str, tuple[float, _Jwks]] = {}


def unverified_claims(token: str) -> dict[str, Any]:
    """Only for finding whose keys to check it with."""
    try:
        return dict(
            json.loads(extra.jws.extract_compact(token.encode(), registry=_jws_registry()).payload)
        )
    except (extra.errors.JoseError, ValueError, TypeError, RecursionError):
        raise AppError(401, "malformed_token", _MALFORMED) from None


async def verify(token: str, issuer: Issuer, nonce: str) -> dict[str, Any]:
    unverified_claims(token)
    decoded = await _decode(token, issuer)
    claims = extra.CodeIDToken(
        decoded.claims,
        decoded.header,
        {"iss": {"essential": True, "value": issuer.name}, "sub": {"essential": True}},
        {"nonce": nonce, "client_id": issuer.client_id},
    )
    try:
        claims.validate(int(now().timestamp()), CLOCK_LEEWAY_SECONDS)
    except extra.errors.ClaimError as error:
        name = error.claim
        raise (
            claim_mismatch_error(name, claims[name])
            if name in claims
            else invalid_claim_error(name)
        ) from None
    # Its nonce is not kept for ever.
    if now().timestamp() - claims["iat"] > LIFETIME.total_seconds():
        raise claim_mismatch_error("exp", claims["exp"])
    return dict(claims)


def claim_mismatch_error(claim: str, value: object) -> AppError:
    if claim not in _CLAIM_ERRORS:
        return invalid_claim_error(claim)
    code, words = _CLAIM_ERRORS[claim]
    return AppError(401, code, words.format(value=quoted(str(value))))


def invalid_claim_error(name: str) -> AppError:
    return AppError(401, "bad_claim", _BAD_CLAIM.format(claim=quoted(name, 120)))


async def _decode(token: str, issuer: Issuer) -> "extra.jwt.Token":
    # A key that we do not know may be a new one.
    for max_age in (_JWKS_MAX_AGE_SECONDS, _JWKS_REFETCH_SECONDS):
        published: Any = (await _fetch_jwks(issuer.jwks_uri, max_age)).model_dump()
        try:
            return extra.jwt.decode(
                token, extra.jwk.KeySet.import_key_set(published), registry=_jws_registry()
            )
        except extra.errors.InvalidKeyIdError:
            continue
        except (extra.errors.JoseError, ValueError, TypeError):
            break
    raise AppError(401, "wrong_signature", _WRONGLY_SIGNED.format(issuer=issuer.name))


def _jws_registry() -> "extra.jws.JWSRegistry":
    """Only signatures that a public key checks. Issuers add headers of their own, which are ignored."""
    algorithms = [f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)]
    return extra.jws.JWSRegistry(algorithms=algorithms, strict_check_header=False)


async def _fetch_jwks(url: str, max_age: float) -> _Jwks:
    if url not in _jwks_cache or time.monotonic() - _jwks_cache[url][0] > max_age:
        keys = (await send_request("GET", url)).parse(_Jwks)
        _jwks_cache[url] = time.monotonic(), keys
    return _jwks_cache[url][1]
