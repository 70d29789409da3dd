"""What an LMS sends, read into plain values."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qs

from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field

from genserver.core.urls import Address
from genserver.core.validation import MAX_FIELD_LENGTH, tidy

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
_GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
_COURSE_ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#testuser"
_ROLE_NAMES = {
    "student": "Learner",
    "ta": "Instructor#TeachingAssistant",
    "instructor": "Instructor",
}


def _detail(value: object) -> str:
    """An LMS leaves a `$Variable` as it is where it has no value."""
    text = tidy(str(value or ""))[:MAX_FIELD_LENGTH]
    return "" if text.startswith("$") else text


Detail = Annotated[str, BeforeValidator(_detail)]
Id = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f]*$")]
Service = Annotated[Address | None, BeforeValidator(lambda value: value or None)]


def _at(*path: str, default: Any = ...) -> Any:
    return Field(default, validation_alias=AliasPath(*path))


class Message(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Member(Message):
    """As the roster service lists them. The LMS may withhold all but the id and roles."""

    user_id: Id
    roles: list[str]
    status: Detail = "Active"
    name: Detail = ""
    email: Detail = ""
    number: Detail = _at("lis_person_sourcedid", default="")

    @property
    def role(self) -> str | None:
        """Only a role in this course counts: a student here may teach elsewhere on the campus."""
        roles = {role.lower().removeprefix(_COURSE_ROLE).lstrip("#/") for role in self.roles}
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


class Choosing(Message):
    deep_link_return_url: Address
    accept_types: list[str]
    accept_multiple: bool = False
    data: Any = None


class Launch(Member):
    user_id: Id = _at("sub")
    roles: list[str] = _at(CLAIM + "roles")
    number: Detail = _at(CLAIM + "lis", "person_sourcedid", default="")
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = _at(CLAIM + "message_type")
    version: Literal["1.3.0"] = _at(CLAIM + "version")
    deployment: Id = _at(CLAIM + "deployment_id")
    context: Id = _at(CLAIM + "context", "id")
    title: Detail = _at(CLAIM + "context", "title", default="")
    product: Detail = _at(CLAIM + "tool_platform", "product_family_code", default="")
    link: Id | None = _at(CLAIM + "resource_link", "id", default=None)
    target: Detail = _at(CLAIM + "target_link_uri", default="")
    custom_assignment: Detail = _at(CLAIM + "custom", "assignment", default="")
    column_url: Service = _at(_GRADES, "lineitem", default=None)
    columns_url: Service = _at(_GRADES, "lineitems", default=None)
    members_url: Service = _at(_ROSTER, "context_memberships_url", default=None)
    grade_scopes: list[str] = _at(_GRADES, "scope", default=[])
    choosing: Choosing | None = _at(DEEP_LINKING + "deep_linking_settings", default=None)

    @property
    def assignment(self) -> str:
        named = parse_qs(self.target.partition("?")[2]).get("assignment")
        return named[0] if named else self.custom_assignment
