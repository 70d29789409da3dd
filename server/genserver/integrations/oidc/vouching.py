"""Which of an account's details the provider vouches for. It is pure."""

from collections.abc import Mapping, Sequence
from typing import Any

from genserver.core.validation import tidy

Claims = Mapping[str, Any]

GOOGLE = "https://accounts.google.com"
# The standard's claim, and Microsoft Entra's, which never sends the first.
VERIFYING = ("email_verified", "xms_edov")
# In Entra an administrator sets these for the tenant's own people, but a guest brings theirs along.
_SIGN_IN_NAMES = ("preferred_username", "upn", "unique_name")


def text_of(claims: Claims, name: str) -> str:
    return tidy(str(claims.get(name) or ""))


def is_verified(claims: Claims) -> bool:
    told = next((claims[name] for name in VERIFYING if claims.get(name) is not None), False)
    return told in (True, "true", "1")  # Cognito and Entra may send text.


def is_in_domains(claims: Claims, domains: Sequence[str]) -> bool:
    return text_of(claims, "hd").lower() in map(str.lower, domains)


def is_run_by_its_domain(claims: Claims, domains: Sequence[str]) -> bool:
    """Anyone can open a private Google account under an address, and keep it after losing that."""
    domain, hosted = text_of(claims, "email").lower().rpartition("@")[2], text_of(claims, "hd")
    if hosted:
        return f".{domain}".endswith(f".{hosted.lower()}") or is_in_domains(claims, domains)
    return claims["iss"] != GOOGLE or domain in ("gmail.com", "googlemail.com")


def sign_in_name(claims: Claims, id_claim: str) -> str:
    """Of an Entra tenant's own member, where the operator has chosen to go by it."""
    return text_of(claims, id_claim) if _is_sign_in_name(claims, id_claim, is_guest=False) else ""


def roster_id(claims: Claims, id_claim: str) -> str:
    login = text_of(claims, id_claim)
    # A provider may send an address as the id, which is no better verified for that.
    is_address = login.lower() == text_of(claims, "email").lower()
    return "" if is_address or _is_sign_in_name(claims, id_claim, is_guest=True) else login


def _is_sign_in_name(claims: Claims, id_claim: str, *, is_guest: bool) -> bool:
    tenant, home = text_of(claims, "tid"), text_of(claims, "idp")
    is_from_outside = text_of(claims, "acct") == "1" or tenant not in (home or tenant)
    return bool(tenant) and id_claim in _SIGN_IN_NAMES and is_from_outside == is_guest
