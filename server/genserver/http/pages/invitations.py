"""Getting links to the students who have no way in yet."""

from collections import defaultdict

from fastapi import APIRouter, Response

from gengrader.core.text import Text
from genserver.core import smtp
from genserver.core.clock import now
from genserver.features.invitations import distribution, links, outbox
from genserver.features.people import tokens
from genserver.http.downloads import sheet
from genserver.http.pages.auth import PageRequest, Staff
from genserver.http.pages.exports import as_link
from genserver.http.pages.forms import Posted
from genserver.http.pages.rendering import go_to, page

_NO_ONE_LEFT = Text(
    "Everyone has a letter with a working link already, so none was sent.",
    "모두 유효한 링크를 이미 메일로 받아서 새로 보내지 않았습니다.",
)
_STOPPED = Text("The letters that were waiting are called off.", "대기 중이던 메일을 취소했습니다.")

router = APIRouter()


@router.get("/invitations")
def choices(visit: Staff) -> Response:
    return _page(visit)


@router.post("/invitations/mail")
def send_by_mail(visit: Staff, form: Posted) -> Response:
    if "stop" in form:
        outbox.cancel(visit.database)
        return go_to(visit.request, "/invitations", _STOPPED)
    letters = distribution.ask_to_mail(
        visit.database, visit.server.settings, visit.person, [], visit.address, form.seen_at()
    )
    return go_to(visit.request, "/invitations", None if letters else _NO_ONE_LEFT)


@router.post("/invitations/file")
def download_links(visit: Staff, form: Posted) -> Response:
    invited = links.invite(visit.database, visit.person, [], visit.address, form.seen_at())
    cells = distribution.as_cells(invited)
    return sheet(cells, "invitations", "xlsx" if form["format"] == "xlsx" else "csv")


@router.post("/invitations/lms")
def fill_lms_export(visit: Staff, form: Posted) -> Response:
    export = form.file("export").content
    filled = distribution.into_lms_export(
        visit.database, visit.person, export, visit.address, form.seen_at()
    )
    return _page(visit, filled=filled, link=as_link(filled))


def _page(visit: PageRequest, **outcome: object) -> Response:
    seen_at = now()
    mailing, failures = outbox.progress(visit.database, visit.language), defaultdict(list)
    for login, why in mailing.failed.items():
        failures[why].append(login)
    shown = {
        "here": "/invitations",
        **links.count_uninvited(visit.database, visit.person)._asdict(),
        "seen_at": seen_at.isoformat(),
        "can_mail": smtp.is_set_up(visit.server.settings),
        "pace": visit.server.settings.mails_per_minute,
        "link_days": tokens.LINK_LIFETIME.days,
        "mailing": mailing,
        "failures": failures,
        "filled": None,
    }
    return page(visit.request, "invitations.html", 200, **shown | outcome)
