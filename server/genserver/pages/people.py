"""The list of people, and what staff can do about one of them."""

from fastapi import APIRouter, Response

from gengrader.text import Text
from genserver.api.people import NewStaff
from genserver.errors import invalid
from genserver.gradebook.status import status_of
from genserver.inputs import Change, Line, tidy
from genserver.pages.formats import url
from genserver.pages.forms import Posted
from genserver.pages.rendering import go_to, page
from genserver.pages.visits import Instructor, Staff, Visit
from genserver.people import accounts, links, personal_data, roster, tokens
from genserver.searching import matches
from genserver.sheets.roster import Roster
from genserver.web.downloads import download

_SAVED = Text("Saved.", "저장했습니다.")
_DROPPED = Text(
    "They are dropped. Their work is kept.", "명단에서 제외했습니다. 제출물은 보관됩니다."
)
_UNMATCHED = Text(
    "Their LMS and campus accounts no longer stand for them.",
    "LMS 계정과 학교 계정의 연결을 해제했습니다.",
)
_REVOKED = Text("They are signed out everywhere.", "모든 토큰과 로그인을 폐기했습니다.")
_ERASED = Text(
    "All that was stored about them is erased.", "이 사람에 대해 저장된 모든 정보를 삭제했습니다."
)
_TAKEN = Text(
    "Someone has this id already. Open them in the list to change them or let them back in.",
    "이미 있는 ID입니다. 정보를 고치거나 복귀시키려면 목록에서 그 사람을 여세요.",
)
_NEEDS_AN_ID = Text("Give an id.", "ID를 입력하세요.")
_NOT_CONFIRMED = Text(
    "That is not their id, so nothing was erased.", "ID가 일치하지 않아 삭제하지 않았습니다."
)

router = APIRouter()


class Student(Change):
    id: Line
    name: Line
    email: Line
    section: Line


@router.get("/people")
def people(visit: Staff, q: str = "") -> Response:
    everyone = accounts.everyone(visit.database)
    found = [each for each in everyone if matches(q, each.id, each.name, each.email, each.section)]
    found.sort(key=lambda each: each.role == "student")
    return page(visit.request, "people.html", people=found, q=q)


@router.get("/person")
def person(id: str, visit: Staff) -> Response:
    return _page(visit, id, link=None)


@router.post("/person")
def save_person(visit: Instructor, form: Posted) -> Response:
    """Adds them, changes their details, or lets them back in."""
    with visit.database.reading() as session:
        if "new" in form and accounts.find(session, form["id"]):
            raise invalid(_TAKEN)
    if form["role"] == "student":
        student = form.change(Student, **{name: form[name] for name in Student.model_fields})
        if not student.id:
            raise invalid(_NEEDS_AN_ID)
        roster.import_roster(
            visit.database, visit.person, Roster([dict(student)], {student.id: 1}, {}, [])
        )
    else:
        new = form.change(NewStaff)
        with visit.database.writing() as session:
            accounts.add_staff(session, visit.person, new.id, new.name, new.role, new.email)
    return go_to(visit.request, url("person", id=tidy(form["id"])), _SAVED)


@router.post("/person/link")
def new_link(visit: Staff, form: Posted) -> Response:
    (invitation,) = links.invite(visit.database, visit.person, [form["id"]], visit.address)
    return _page(visit, invitation.id, invitation.link)


@router.post("/person/drop")
def drop(visit: Instructor, form: Posted) -> Response:
    roster.drop(visit.database, visit.person, [form["id"]])
    return go_to(visit.request, url("person", id=form["id"]), _DROPPED)


@router.post("/person/revoke")
def revoke(visit: Instructor, form: Posted) -> Response:
    with visit.database.writing() as session:
        tokens.revoke_everything(session, visit.person, accounts.require(session, form["id"]))
    return go_to(visit.request, url("person", id=form["id"]), _REVOKED)


@router.post("/person/unmatch")
def unmatch(visit: Instructor, form: Posted) -> Response:
    with visit.database.writing() as session:
        accounts.unmatch(session, visit.person, accounts.require(session, form["id"]))
    return go_to(visit.request, url("person", id=form["id"]), _UNMATCHED)


@router.post("/person/export")
def export(visit: Instructor, form: Posted) -> Response:
    return download(personal_data.export(visit.database, visit.person, form["id"]), "person.zip")


@router.post("/person/erase")
def erase(visit: Instructor, form: Posted) -> Response:
    if tidy(form["confirmation"]) != form["id"]:
        raise invalid(_NOT_CONFIRMED)
    personal_data.erase(visit.database, visit.person, form["id"])
    return go_to(visit.request, "/people", _ERASED)


def _page(visit: Visit, login: str, link: str | None) -> Response:
    them = visit.named(login)
    return page(
        visit.request,
        "person.html",
        here=url("person", id=them.login),
        them=accounts.view_of(visit.database, them),
        statuses=status_of(visit.database, visit.catalog, visit.person, them, visit.language),
        link=link,
        link_days=tokens.LINK_LIFETIME.days,
    )
