"""Which of an account's details the provider vouches for. It is pure."""

from collections.abc import Mapping, Sequence
from typing import Any

from genserver.core.validation import normalize_text

Claims = Mapping[str, Any]

GOOGLE_ISSUER = "https://accounts.google.com"
# The standard's claim, and Microsoft Entra's, which never sends the first.
EMAIL_VERIFIED_CLAIMS = ("email_verified", "xms_edov")
# In Entra an administrator sets these for the tenant's own people, but a guest brings theirs along.
_SIGN_IN_NAMES = ("preferred_username", "upn", "unique_name")


def claim_text(claims: Claims, name: str) -> str:
    return normalize_text(str(claims.get(name) or ""))


def is_email_verified(claims: Claims) -> bool:
    told = next(
        (claims[name] for name in EMAIL_VERIFIED_CLAIMS if claims.get(name) is not None), False
    )
    return told in (True, "true", "1")  # Cognito and Entra may send text.


def is_in_domains(claims: Claims, domains: Sequence[str]) -> bool:
    return claim_text(claims, "hd").lower() in map(str.lower, domains)


def is_managed_account(claims: Claims, domains: Sequence[str]) -> bool:
    """Anyone can open a private Google account under an address, and keep it after losing that."""
    domain, hosted = (
        claim_text(claims, "email").lower().rpartition("@")[2],
        claim_text(claims, "hd"),
    )
    if hosted:
        return f".{domain}".endswith(f".{hosted.lower()}") or is_in_domains(claims, domains)
    return claims["iss"] != GOOGLE_ISSUER or domain in ("gmail.com", "googlemail.com")


def sign_in_name(claims: Claims, id_claim: str) -> str:
    """Of an Entra tenant's own member, where the operator has chosen to go by it."""
    return (
        claim_text(claims, id_claim) if _is_sign_in_name(claims, id_claim, is_guest=False) else ""
    )


def roster_id(claims: Claims, id_claim: str) -> str:
    login = claim_text(claims, id_claim)
    # A provider may send an address as the id, which is no better verified for that.
    is_address = login.lower() == claim_text(claims, "email").lower()
    return "" if is_address or _is_sign_in_name(claims, id_claim, is_guest=True) else login


def _is_sign_in_name(claims: Claims, id_claim: str, *, is_guest: bool) -> bool:
    tenant, home = claim_text(claims, "tid"), claim_text(claims, "idp")
    is_from_outside = claim_text(claims, "acct") == "1" or tenant not in (home or tenant)
    return bool(tenant) and id_claim in _SIGN_IN_NAMES and is_from_outside == is_guest
