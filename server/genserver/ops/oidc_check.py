"""What `doctor` can know of the campus sign-in without signing in."""

import asyncio
import contextlib

from sqlmodel import select

from gengrader.core.text import Text, join
from genserver.core.errors import AppError
from genserver.core.settings import Settings
from genserver.db.connect import connect
from genserver.db.models import Identity
from genserver.db.saved_settings import load_setting
from genserver.integrations.oidc.code_flow import discover
from genserver.integrations.oidc.extra import require_extra
from genserver.integrations.oidc.user_claims import EMAIL_VERIFIED_CLAIMS, GOOGLE_ISSUER
from genserver.ops.checks import Finding

_FOUND = Text("{issuer} offers a sign-in", "{issuer}에서 로그인을 제공함")
_MEND_ISSUER = Text(
    "Check GENSERVER_OIDC_ISSUER with your campus.", "GENSERVER_OIDC_ISSUER 값을 학교에 확인하세요."
)
_NO_SCOPE = Text(
    "No one can be found on the roster: add `email` to GENSERVER_OIDC_SCOPES, or set "
    "GENSERVER_OIDC_ID_CLAIM.",
    "명단에서 아무도 찾을 수 없습니다. GENSERVER_OIDC_SCOPES에 `email`을 추가하거나 "
    "GENSERVER_OIDC_ID_CLAIM을 설정하세요.",
)
_REFUSING = Text(
    "No one has got in through {issuer}: its tokens do not say whether an address is verified.",
    "{issuer}의 토큰에 이메일 인증 여부가 없어 아직 아무도 로그인하지 못했습니다.",
)
_UNTRIED = Text(
    "{issuer} answers, but does not list `email_verified`, and no one has got in through it yet.",
    "{issuer}에 연결은 되지만 `email_verified`를 제공한다는 표시가 없고, 아직 로그인한 사람도 없습니다.",
)
_MEND_CLAIMS = Text(
    "For Microsoft Entra, add the optional claims `email` and `xms_edov` to the application's ID "
    "token, or everyone is refused. Otherwise GENSERVER_OIDC_ID_CLAIM must name a claim that holds "
    "the roster id. Then sign in once, and run this again.",
    "Microsoft Entra라면 애플리케이션의 ID 토큰에 선택적 클레임 `email`과 `xms_edov`를 추가해야 "
    "로그인할 수 있습니다. 그 밖에는 명단의 ID가 담긴 클레임을 GENSERVER_OIDC_ID_CLAIM에 지정하세요. "
    "그런 다음 한 번 로그인하고 다시 점검하세요.",
)
_GOOGLE_ONLY = Text(
    "GENSERVER_OIDC_DOMAINS lets in only accounts with Google's `hd` claim, and no one has got in "
    "through {issuer} yet. Unless it passes that claim on, unset it.",
    "GENSERVER_OIDC_DOMAINS를 설정하면 Google의 `hd` 클레임이 있는 계정만 로그인할 수 있는데, "
    "{issuer}에서 로그인한 사람이 아직 없습니다. 이 클레임을 보내지 않는 곳이라면 설정을 지우세요.",
)


def check_campus_sign_in(settings: Settings, *, has_database: bool) -> Finding:
    try:
        require_extra()
        provider = asyncio.run(discover(settings))
    except AppError as error:
        return Finding("fail", join([error.message, _MEND_ISSUER]))
    issuer = provider.issuer
    if "email" not in settings.oidc_scopes.split() and not settings.oidc_id_claim:
        return Finding("fail", _NO_SCOPE)
    has_worked, has_refused = _sign_in_history(settings, issuer) if has_database else (False, False)
    if not has_worked:
        if has_refused:
            return Finding("fail", join([_REFUSING.format(issuer=issuer), _MEND_CLAIMS]))
        if settings.oidc_domains and issuer != GOOGLE_ISSUER:
            return Finding("note", _GOOGLE_ONLY.format(issuer=issuer))
        if set(EMAIL_VERIFIED_CLAIMS).isdisjoint(provider.claims_supported):
            return Finding("note", join([_UNTRIED.format(issuer=issuer), _MEND_CLAIMS]))
    return Finding("ok", _FOUND.format(issuer=settings.oidc_issuer))


def _sign_in_history(settings: Settings, issuer: str) -> tuple[bool, bool]:
    """Whether anyone has got in, and whether anyone was refused for want of a claim."""
    with contextlib.closing(connect(settings)) as database:
        with database.reading() as session:
            anyone = session.exec(select(Identity.id).filter_by(issuer=issuer, role="")).first()
        return bool(anyone), load_setting(database, "unverifying_issuer") == issuer
