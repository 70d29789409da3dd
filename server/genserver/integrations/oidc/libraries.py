"""All that is used of the `lti` extra. Reach it through `extra`, which imports this on first use."""

import httpx
from authlib.oauth2.auth import ClientAuth
from authlib.oauth2.rfc6749.parameters import prepare_grant_uri, prepare_token_request
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from authlib.oidc.core import CodeIDToken
from joserfc import errors, jwk, jws, jwt

__all__ = [
    "ClientAuth",
    "CodeIDToken",
    "create_s256_code_challenge",
    "errors",
    "httpx",
    "jwk",
    "jws",
    "jwt",
    "prepare_grant_uri",
    "prepare_token_request",
]
