"""Every setting is a `GENSERVER_*` variable."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from gengrader.core.text import Text
from genserver.core.errors import invalid
from genserver.core.urls import Address

_COMMA_SEPARATED = BeforeValidator(
    lambda given: given.replace(",", " ").split() if isinstance(given, str) else given
)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GENSERVER_", env_ignore_empty=True)

    data: Path = Path("genserver-data")
    database_url: SecretStr | None = None
    web_only: bool = False
    public_url: str | None = Field(default=None, pattern=r"^https?://[^\s/]+/?$")
    timezone: str | None = None
    smtp_url: SecretStr | None = None
    mail_from: str | None = None
    mails_per_minute: int = Field(default=30, ge=1, le=100_000)
    workers: int | None = Field(default=None, ge=2, le=256)
    preload: bool = True
    sandbox: Literal["auto", "landlock", "seccomp"] = "auto"
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode, _COMMA_SEPARATED] = []
    log_level: Literal["info", "warning", "error"] = "warning"
    metrics_token: SecretStr | None = Field(default=None, min_length=20)
    backup_folder: Path | None = None
    backup_hours: float = Field(default=24, ge=0, le=24 * 365)
    backups_kept: int = Field(default=7, ge=1)
    passwords: bool = True
    oidc_issuer: Address | None = None
    oidc_client_id: str = Field(default="", validate_default=True)
    oidc_client_secret: SecretStr | None = None
    oidc_id_claim: str = ""
    oidc_domains: Annotated[list[str], NoDecode, _COMMA_SEPARATED] = []
    oidc_scopes: str = Field(default="openid email profile", pattern=r"\bopenid\b")

    @field_validator("oidc_client_id")
    @classmethod
    def _comes_with_the_issuer(cls, given: str, others: ValidationInfo) -> str:
        if others.data.get("oidc_issuer") and not given:
            raise ValueError("it is needed with GENSERVER_OIDC_ISSUER")
        return given


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise invalid(Text(f"GENSERVER_{str(first['loc'][0]).upper()}: {first['msg']}")) from None
