"""The course's details, each assignment's policy, and extensions."""

from fastapi import APIRouter, Response

from gengrader.core.text import Text
from genserver.core.timezones import zone_names
from genserver.core.validation import change_from
from genserver.features.catalog import require_assignment
from genserver.features.people import accounts
from genserver.features.policy_changes.course_details import (
    DetailsChange,
    change_details,
    details_fields,
)
from genserver.features.policy_changes.extensions import (
    ExtensionChange,
    extend,
    extension_fields,
    extensions_of,
)
from genserver.features.policy_changes.policies import (
    PolicyChange,
    all_policies,
    change_policy,
    policy_fields,
)
from genserver.features.regrades import regrades
from genserver.http.pages.auth import Instructor, Staff
from genserver.http.pages.formats import local_path, url
from genserver.http.pages.forms import Posted
from genserver.http.pages.rendering import go_to, page

_SAVED = Text("Saved. The grades follow it already.", "저장했습니다. 성적에 바로 반영되었습니다.")
_RELEASED = Text("Students now see their marks.", "채점 결과를 학생에게 공개했습니다.")
_WITHHELD = Text("Students no longer see their marks.", "채점 결과를 비공개로 바꿨습니다.")

router = APIRouter()


@router.get("/policy")
def overview(visit: Staff) -> Response:
    return page(
        visit.request,
        "policies.html",
        listings=visit.catalog,
        policies=all_policies(visit.database, visit.catalog),
        fields=details_fields(visit.request.state.course),
        zones=zone_names(),
    )


@router.post("/course")
def save_course(visit: Instructor, form: Posted) -> Response:
    change = change_from(DetailsChange, form.edited(DetailsChange))
    change_details(visit.database, visit.person, change, form.edits())
    return go_to(visit.request, "/policy", _SAVED)


@router.get("/policy/{id}")
def policy_form(id: str, visit: Staff) -> Response:
    require_assignment(visit.catalog, id)
    policy, extensions = (
        all_policies(visit.database, visit.catalog)[id],
        extensions_of(visit.database, id),
    )
    return page(
        visit.request,
        "policy.html",
        listing=visit.catalog[id],
        policy=policy,
        fields=policy_fields(policy, visit.zone),
        extensions=[(each, extension_fields(each, visit.zone)) for each in extensions],
        no_extension=extension_fields(None, visit.zone),
        sections=accounts.list_sections(visit.database),
        regrade=regrades.current(visit.database, id),
    )


@router.post("/policy/{id}")
def save_policy(id: str, visit: Instructor, form: Posted) -> Response:
    edits = form.edits()
    typed: dict[str, object] = {**form.edited(PolicyChange)}
    typed |= {name: name in form for name in edits.keys() & {"hidden", "marks_released"}}
    typed |= {name: form.all(name) for name in typed.keys() & {"completion_only"}}
    if edits.keys() & {"opens", "due", "closes"}:
        edits |= form.relying_on("timezone")
    change = change_from(PolicyChange, typed)
    change_policy(visit.database, visit.catalog, visit.person, id, change, edits)
    return go_to(visit.request, url("policy", id), _SAVED)


@router.post("/policy/{id}/release")
def release_marks(id: str, visit: Instructor, form: Posted) -> Response:
    change = PolicyChange(marks_released="release" in form)
    change_policy(visit.database, visit.catalog, visit.person, id, change)
    return go_to(visit.request, "/marking", _RELEASED if change.marks_released else _WITHHELD)


@router.post("/policy/{id}/extensions")
def save_extension(id: str, visit: Instructor, form: Posted) -> Response:
    """Taking one back is a form whose time and attempts are empty."""
    edits, typed = form.edits(), form.edited(ExtensionChange)
    typed["student"] = login = visit.student_in(form)
    back = url("work", id, student=login) if "record" in form else local_path(form["back"])
    if "extra_attempts" in typed:
        typed["extra_attempts"] = typed["extra_attempts"] or "0"
    if typed.get("until"):
        edits |= form.relying_on("timezone")
    extend(
        visit.database, visit.catalog, visit.person, id, change_from(ExtensionChange, typed), edits
    )
    return go_to(visit.request, back, _SAVED)
