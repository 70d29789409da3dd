"""Our own signing key. It is in the database, so that backups and every web process have it."""

import functools
import secrets
from typing import Any, TypeAlias

from genserver.core.clock import now
from genserver.db.database import Database
from genserver.db.models import SavedSetting
from genserver.db.saved_settings import load_setting
from genserver.integrations.oidc import extra

ToolKey: TypeAlias = "extra.jwk.RSAKey"


@functools.cache
def tool_key(database: Database) -> ToolKey:
    if not (pem := load_setting(database, "lti_key")):
        made = extra.jwk.RSAKey.generate_key(2048).as_pem(private=True).decode()
        with database.writing() as session:  # Another process may have been first.
            row = session.get(SavedSetting, "lti_key") or SavedSetting(key="lti_key", value=made)
            session.add(row)
            pem = row.value
    key = extra.jwk.RSAKey.import_key(pem, {"alg": "RS256", "use": "sig"})
    key.ensure_kid()
    return key


def public_jwks(database: Database) -> dict[str, Any]:
    return {"keys": [tool_key(database).as_dict(private=False)]}


def sign_jwt(key: ToolKey, claims: dict[str, Any], seconds: int = 300) -> str:
    at = int(now().timestamp())
    # Dated a little early, as some platforms allow nothing for a clock that is ahead.
    dated = {"iat": at - 5, "exp": at + seconds, "jti": secrets.token_hex(16)}
    return extra.jwt.encode({"alg": "RS256", "kid": key.kid}, claims | dated, key)
