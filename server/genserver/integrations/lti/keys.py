"""Our own signing key. It is in the database, so that backups and every web process have it."""

import functools
import secrets
from typing import Any

from joserfc import jwt
from joserfc.jwk import RSAKey

from genserver.core.clock import now
from genserver.db.database import Database
from genserver.db.models import SavedSetting
from genserver.db.saved_settings import load_setting


@functools.cache
def tool_key(database: Database) -> RSAKey:
    if not (pem := load_setting(database, "lti_key")):
        made = RSAKey.generate_key(2048).as_pem(private=True).decode()
        with database.writing() as session:  # Another process may have been first.
            row = session.get(SavedSetting, "lti_key") or SavedSetting(key="lti_key", value=made)
            session.add(row)
            pem = row.value
    key = RSAKey.import_key(pem, {"alg": "RS256", "use": "sig"})
    key.ensure_kid()
    return key


def sign_jwt(key: RSAKey, claims: dict[str, Any], seconds: int = 300) -> str:
    at = int(now().timestamp())
    # Dated a little early, as some platforms allow nothing for a clock that is ahead.
    dated = {"iat": at - 5, "exp": at + seconds, "jti": secrets.token_hex(16)}
    return jwt.encode({"alg": "RS256", "kid": key.kid}, claims | dated, key)
