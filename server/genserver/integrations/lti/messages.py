"""What an LMS sends, read into plain values."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qs

from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field

from genserver.core.urls import Address
from genserver.core.validation import MAX_FIELD_LENGTH, normalize_text

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING_CLAIM = "https://purl.imsglobal.org/spec/lti-dl/claim/"
_AGS_CLAIM = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_NRPS_CLAIM = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
_CONTEXT_ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#testuser"
_ROLE_NAMES = {
    "student": "Learner",
    "ta": "Instructor#TeachingAssistant",
    "instructor": "Instructor",
}


def _clean_text(value: object) -> str:
    """An LMS leaves a `$Variable` as it is where it has no value."""
    text = normalize_text(str(value or ""))[:MAX_FIELD_LENGTH]
    return "" if text.startswith("$") else text


ClaimText = Annotated[str, BeforeValidator(_clean_text)]
Id = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]*$")]
ServiceUrl = Annotated[Address | None, BeforeValidator(lambda value: value or None)]


def _claim(*path: str, default: Any = ...) -> Any:
    return Field(default, validation_alias=AliasPath(*path))


class Message(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Member(Message):
    """As the roster service lists them. The LMS may withhold all but the id and roles."""

    user_id: Id
    roles: list[str]
    status: ClaimText = "Active"
    name: ClaimText = ""
    email: ClaimText = ""
    number: ClaimText = _claim("lis_person_sourcedid", default="")

    @property
    def role(self) -> str | None:
        """Only a role in this course counts: a student here may teach elsewhere on the campus."""
        roles = {role.lower().removeprefix(_CONTEXT_ROLE).lstrip("#/") for role in self.roles}
        roles = {role for role in roles if ":" not in role or role == _TEST_USER}
        principal = {role.partition("#")[0] for role in roles}
        if _TEST_USER in roles:
            return None
        # Canvas gives a TA the plain instructor's role too.
        if any("teachingassistant" in role or role == "instructor#grader" for role in roles):
            return "ta"
        if "instructor" in principal:
            return "instructor"
        return "student" if "learner" in principal else None

    def as_role(self, role: str) -> Self:
        return self.model_copy(update={"roles": [_ROLE_NAMES[role]]})


class DeepLinkingSettings(Message):
    deep_link_return_url: Address
    accept_types: list[str]
    accept_multiple: bool = False
    data: Any = None


class Launch(Member):
    user_id: Id = _claim("sub")
    roles: list[str] = _claim(CLAIM + "roles")
    number: ClaimText = _claim(CLAIM + "lis", "person_sourcedid", default="")
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = _claim(
        CLAIM + "message_type"
    )
    version: Literal["1.3.0"] = _claim(CLAIM + "version")
    deployment: Id = _claim(CLAIM + "deployment_id")
    context: Id = _claim(CLAIM + "context", "id")
    title: ClaimText = _claim(CLAIM + "context", "title", default="")
    product: ClaimText = _claim(CLAIM + "tool_platform", "product_family_code", default="")
    link: Id | None = _claim(CLAIM + "resource_link", "id", default=None)
    target: ClaimText = _claim(CLAIM + "target_link_uri", default="")
    custom_assignment: ClaimText = _claim(CLAIM + "custom", "assignment", default="")
    line_item_url: ServiceUrl = _claim(_AGS_CLAIM, "lineitem", default=None)
    columns_url: ServiceUrl = _claim(_AGS_CLAIM, "lineitems", default=None)
    members_url: ServiceUrl = _claim(_NRPS_CLAIM, "context_memberships_url", default=None)
    grade_scopes: list[str] = _claim(_AGS_CLAIM, "scope", default=[])
    deep_linking: DeepLinkingSettings | None = _claim(
        DEEP_LINKING_CLAIM + "deep_linking_settings", default=None
    )

    @property
    def assignment(self) -> str:
        named = parse_qs(self.target.partition("?")[2]).get("assignment")
        return named[0] if named else self.custom_assignment
