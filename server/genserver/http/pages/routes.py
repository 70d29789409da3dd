"""Every page."""

from fastapi import APIRouter, Depends

from genserver.http.pages import (
    account,
    appeals,
    assignments,
    columns,
    exams,
    exports,
    final_grades,
    grades,
    insight,
    instance_files,
    invitations,
    keys,
    lms,
    marking,
    notices,
    oidc,
    people,
    policy,
    proctor,
    regrades,
    results,
    revisions,
    roster,
    rubrics,
    runs,
    sign_in,
    similar,
    sitting,
    submit,
    syllabus,
    typeset,
    work,
    wrong_answers,
)
from genserver.http.pages.auth import authenticate

_FOR_EVERYONE = (
    notices,
    sign_in,
    oidc,
    account,
    assignments,
    sitting,
    submit,
    runs,
    typeset,
    results,
    appeals,
    instance_files,
)
_FOR_STAFF = (
    grades,
    syllabus,
    final_grades,
    columns,
    exports,
    work,
    marking,
    rubrics,
    wrong_answers,
    insight,
    similar,
    policy,
    exams,
    proctor,
    regrades,
    revisions,
    people,
    roster,
    invitations,
    lms,
    keys,
)

router = APIRouter(dependencies=[Depends(authenticate)])
for pages in (*_FOR_EVERYONE, *_FOR_STAFF):
    router.include_router(pages.router)
