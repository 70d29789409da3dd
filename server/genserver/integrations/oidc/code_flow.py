"""The campus's own sign-in: OpenID Connect's code flow, with PKCE."""

from typing import Any

from pydantic import BaseModel, RootModel

from gengrader.core.text import Text
from genserver.core.errors import invalid, not_found
from genserver.core.settings import Settings
from genserver.core.urls import Address
from genserver.integrations.oidc import extra, id_tokens, login_state
from genserver.integrations.oidc.http_client import send_request
from genserver.integrations.oidc.user_claims import EMAIL_VERIFIED_CLAIMS

_NOT_SET_UP = Text(
    "This course has no campus sign-in.", "이 강의에서는 학교 계정 로그인을 쓰지 않습니다."
)
_ANY_TENANT = Text(
    "This is Microsoft Entra's address for all tenants. Use your own tenant's: "
    "https://login.microsoftonline.com/TENANT-ID/v2.0.",
    "Microsoft Entra의 모든 테넌트용 주소입니다. 학교 테넌트의 주소를 쓰세요: "
    "https://login.microsoftonline.com/TENANT-ID/v2.0",
)


class ProviderMetadata(BaseModel):
    issuer: str
    authorization_endpoint: Address
    token_endpoint: Address
    jwks_uri: Address
    userinfo_endpoint: Address | None = None
    token_endpoint_auth_methods_supported: list[str] = ["client_secret_basic"]
    claims_supported: list[str] = []


class _TokenResponse(BaseModel):
    id_token: str
    access_token: str


class _UserInfo(RootModel[dict[str, Any]]):
    pass


def require_configured(settings: Settings) -> None:
    if not settings.oidc_issuer:
        raise not_found(_NOT_SET_UP)


async def discover(settings: Settings) -> ProviderMetadata:
    issuer = str(settings.oidc_issuer).rstrip("/")
    provider = (await send_request("GET", f"{issuer}/.well-known/openid-configuration")).parse(
        ProviderMetadata
    )
    if "{tenantid}" in provider.issuer:
        raise invalid(_ANY_TENANT)
    if provider.issuer.rstrip("/") != issuer:
        raise id_tokens.claim_mismatch_error("iss", provider.issuer)
    return provider


async def authorization_url(settings: Settings, callback: str, secret: str) -> str:
    state = login_state.state_for(secret)
    return extra.prepare_grant_uri(
        (await discover(settings)).authorization_endpoint,
        settings.oidc_client_id,
        "code",
        callback,
        settings.oidc_scopes,
        state,
        nonce=login_state.nonce_for(state),
        code_challenge=extra.create_s256_code_challenge(secret),
        code_challenge_method="S256",
    )


async def fetch_claims(
    settings: Settings, callback: str, secret: str, code: str, named_issuer: str
) -> dict[str, Any]:
    provider = await discover(settings)
    if named_issuer and named_issuer != provider.issuer:  # RFC 9207
        raise id_tokens.claim_mismatch_error("iss", named_issuer)
    tokens = await _exchange_code(settings, provider, callback, secret, code)
    issuer = id_tokens.Issuer(provider.issuer, settings.oidc_client_id, provider.jwks_uri)
    nonce = login_state.nonce_for(login_state.state_for(secret))
    claims = await id_tokens.verify(tokens.id_token, issuer, nonce)
    has_address = "email" in claims and not claims.keys().isdisjoint(EMAIL_VERIFIED_CLAIMS)
    has_id = (settings.oidc_id_claim or "sub") in claims
    if (has_address and has_id) or not provider.userinfo_endpoint:
        return claims
    # In this flow, a provider may leave the person's details out of the token.
    bearer = {"Authorization": f"Bearer {tokens.access_token}"}
    details = (await send_request("GET", provider.userinfo_endpoint, bearer)).parse(_UserInfo).root
    if details.get("sub") != claims["sub"]:
        raise id_tokens.invalid_claim_error("sub")
    # An address and the word that it is verified count only from the same source.
    mail = claims if has_address or "email" not in details else details
    return details | claims | {name: mail.get(name) for name in ("email", *EMAIL_VERIFIED_CLAIMS)}


async def _exchange_code(
    settings: Settings, provider: ProviderMetadata, callback: str, secret: str, code: str
) -> _TokenResponse:
    password = settings.oidc_client_secret and settings.oidc_client_secret.get_secret_value()
    is_basic = "client_secret_basic" in provider.token_endpoint_auth_methods_supported
    method = "client_secret_basic" if is_basic else "client_secret_post"
    client = extra.ClientAuth(settings.oidc_client_id, password, method if password else "none")
    url, headers, body = client.prepare(
        "POST",
        provider.token_endpoint,
        {"Content-Type": "application/x-www-form-urlencoded"},
        extra.prepare_token_request(
            "authorization_code", "", callback, code=code, code_verifier=secret
        ),
    )
    return (await send_request("POST", url, dict(headers), content=body)).parse(_TokenResponse)
