"""Where an LMS sends the browser. These are posted to from another site, often in a frame."""

from typing import Any

from anyio.to_thread import run_sync
from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from gengrader.text import Text, quoted
from genserver.core.errors import AppError
from genserver.db.models import LmsCourse, Platform
from genserver.features.catalog import require_working
from genserver.features.context import Server
from genserver.features.policy_changes.course_details import course_details
from genserver.http.context import TheServer, address_of, language_of
from genserver.http.pages.formats import url
from genserver.http.pages.forms import Posted
from genserver.http.pages.rendering import go_to, page
from genserver.http.pages.sign_in import with_session
from genserver.integrations.lti import line_items, members, platforms
from genserver.integrations.lti.messages import DeepLinkingSettings, Launch
from genserver.integrations.oidc import login_state
from genserver.integrations.oidc.extra import require_extra

LAUNCH, CHOOSE = "/lti/launch", "/lti/choose"

_DECLINED = Text("The LMS declined the launch: {why}", "LMS가 실행을 거부했습니다: {why}")
_NOT_LINKED = Text(
    "This LMS course is not linked yet. An instructor signs in at {address}/lms and links it there.",
    "아직 연결되지 않은 LMS 강의입니다. 교수자가 {address}/lms 에 로그인하여 연결해야 합니다.",
)
_NO_ROLE = Text(
    "Only the students, TAs and instructors of the LMS course can get in, not its observers or test "
    "student. Staff can see a student's view from that student's page here.",
    "LMS 강의의 학생, 조교, 교수자만 들어올 수 있으며 참관인과 테스트 학생은 들어올 수 없습니다. 학생 "
    "화면은 이 서버의 구성원 페이지에서 볼 수 있습니다.",
)
_INSTRUCTORS_ONLY = Text(
    "Only an instructor can add assignments.", "교수자만 과제를 추가할 수 있습니다."
)


def _arrive_from_the_lms(request: Request, server: TheServer) -> None:
    """No session counts here, so being framed or posted to can do nothing in anyone's name."""
    request.state.person, request.state.is_framed = None, True
    request.state.course = course_details(server.database)
    require_extra()


router = APIRouter(dependencies=[Depends(_arrive_from_the_lms)])


@router.get("/lti/jwks")
def public_keys(server: TheServer) -> dict[str, Any]:
    from genserver.integrations.lti.keys import tool_key

    return {"keys": [tool_key(server.database).as_dict(private=False)]}


@router.api_route("/lti/login", methods=["GET", "POST"])
def begin(request: Request, server: TheServer, form: Posted) -> Response:
    from genserver.integrations.lti import launches

    asked, secret = dict(request.query_params) | dict(form.fields), login_state.new_secret()
    callback, state = address_of(request) + LAUNCH, login_state.state_for(secret)
    onward = launches.auth_request_url(server.database, asked, callback, state)
    is_in_frame = request.headers.get("sec-fetch-dest") in ("iframe", "frame")
    if is_in_frame and not asked.get("target_link_uri", "").endswith(CHOOSE):
        # Before the LMS is asked, since Moodle answers for each launch only once.
        return page(request, "new_window.html", link=url("lti", "login", **asked))
    response = RedirectResponse(onward, 303, {"Cache-Control": "no-store"})
    login_state.set_cookie(response, secret)
    return response


@router.post(LAUNCH)
async def finish(request: Request, server: TheServer, form: Posted) -> Response:
    from genserver.integrations.lti import launches

    if "error" in form:
        why = quoted(f"{form['error']} {form['error_description']}".strip(), 200)
        raise AppError(401, "declined", _DECLINED.format(why=why))
    platform, launch = await launches.verify_launch(
        server.database, form["id_token"], form["state"]
    )
    course = await run_sync(_course_of, request, server, platform, launch, form["state"])
    if launch.choosing:
        return await run_sync(_offer_choice, request, server, platform, launch, launch.choosing)
    listed_as = await launches.fetch_nrps_role(server.database, course, launch)
    session = await run_sync(_admit, server, platform, course, launch, listed_as)
    response = go_to(request, url("assignments", launch.assignment) if launch.assignment else "/")
    login_state.delete_cookie(response, form["state"])
    return with_session(request, response, session)


@router.post(CHOOSE)
def send_choice(request: Request, server: TheServer, form: Posted) -> Response:
    from genserver.integrations.lti import deep_linking, keys

    chosen = [require_working(server.catalog, id) for id in dict.fromkeys(form.all("assignment"))]
    key, launch_url = keys.tool_key(server.database), address_of(request) + LAUNCH
    to, reply = deep_linking.build_response(
        key, form["ticket"], chosen, launch_url, language_of(request)
    )
    return page(request, "lms_return.html", to=to, reply=reply)


def _course_of(
    request: Request, server: Server, platform: Platform, launch: Launch, state: str
) -> LmsCourse:
    database = server.database
    login_state.require_unused_nonce(database, state)
    if not launch.choosing:  # Choosing signs no one in, and its frame may get no cookie.
        login_state.read_cookie(request, state)
    login_state.consume_nonce(database, state)
    if not (course := platforms.course_for_launch(database, platform, launch)):
        raise AppError(403, "not_linked", _NOT_LINKED.format(address=address_of(request)))
    return course


def _admit(
    server: Server, platform: Platform, course: LmsCourse, launch: Launch, listed_as: str | None
) -> str:
    is_known = launch.assignment in server.catalog
    if is_known and launch.column_url:
        line_items.save_from_launch(
            server.database, course.id, launch.column_url, launch.assignment
        )
    if not launch.role:
        raise AppError(403, "no_role", _NO_ROLE)
    return members.sign_in(server.database, platform.issuer, course, launch, listed_as)


def _offer_choice(
    request: Request,
    server: Server,
    platform: Platform,
    launch: Launch,
    choosing: DeepLinkingSettings,
) -> Response:
    from genserver.integrations.lti import deep_linking, keys

    if launch.role != "instructor":
        raise AppError(403, "no_role", _INSTRUCTORS_ONLY)
    key = keys.tool_key(server.database)
    ticket = deep_linking.create_ticket(key, platform, launch.deployment, choosing)
    listings = [each for each in server.catalog.values() if not each.fault]
    shown = {"ticket": ticket, "listings": listings, "several": choosing.accept_multiple}
    return page(request, "lms_choose.html", 200, **shown)
