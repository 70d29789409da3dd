"""A sample LMS on loopback: lti1p3platform, with the rules that Canvas and Moodle add to it."""

import contextlib
import html
import itertools
import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from bs4 import BeautifulSoup
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.membership import Context
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService, NamesRoleProvisioningService

from support import loopback
from support.pages import fields_of, parsed, signed_in

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = VOCABULARY + "membership#Learner", VOCABULARY + "membership#Instructor"
ASSISTANT = VOCABULARY + "membership/Instructor#TeachingAssistant"
CANVAS = "https://canvas.instructure.com/lti/submission"
PAGE_SIZE = 50

_numbers = itertools.count(1)


def new_key():
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem(private_key=True, password=None).decode()


KEY = new_key()


class _Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self):
        return self._registration


class _Registration(Registration):
    """The library would parse its key again for every token, which takes 50 ms."""

    def use_key(self, pem):
        key = JWK.from_pem(pem.encode())
        self.set_platform_public_key(key.export_to_pem().decode())
        self.set_platform_private_key(key.get_op_key("sign"))

    def get_kid(self):
        return self.get_jwks()[0]["kid"]


class _Request(Request):
    def build_metadata(self, request):
        return request


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class _Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class _Grades(AssignmentsGradesService):
    def find_lineitems(self, **_):
        return {"content": list(self.lms.columns.values()), "has_next": False}

    def update_score(self, line_item_id, score):
        self.lms.scores[line_item_id, score["userId"]] = score
        return UpdateScoreStatus.SUCCESS

    find_lineitem = create_lineitem = update_lineitem = delete_lineitem = get_results = None


class _Roster(NamesRoleProvisioningService):
    def get_member_data_page(self, page=1, limit=PAGE_SIZE):
        members = list(self.lms.members.values())
        shown = members[(page - 1) * limit : page * limit]
        return {"content": shown, "has_next": page * limit < len(members)}

    def get_context_by_id(self):
        return Context(id=self.lms.context, label="sample", title=self.lms.title)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        status, content, *headers = self.server.answer(self.command, self.path, self.headers, body)
        is_page = isinstance(content, str)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        data = text if isinstance(text, bytes) else text.encode()
        with contextlib.suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if is_page else "application/json")
            self.send_header("Content-Length", len(data))
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(data)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def answering(answer):
    """On another site than the server's, as a browser counts sites."""
    with ThreadingHTTPServer(("127.0.0.2", 0), _Handler) as server:
        server.answer = answer
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.2:{server.server_port}"
        finally:
            server.shutdown()


@contextlib.contextmanager
def sample_lms(tool, instructor=None):
    """With an instructor of the tool, it is registered there and its course is linked."""
    lms = Lms(tool)
    with answering(lms.answer) as lms.url:
        lms.registration.set_iss(lms.url)
        if instructor:
            lms.link(instructor)
        yield lms


class Lms:
    client_id, deployment = "sample-client", "sample-deployment"

    def __init__(self, tool):
        self.tool, self.url = tool, None
        self.context, self.title = f"course-{next(_numbers)}", "Machine Learning (sample LMS)"
        self.members, self.columns, self.scores = {}, {}, {}
        self.requests, self.posted, self.attempts = [], [], {}
        self.product, self.launch_roles = None, {}
        self.meddle = lambda method, path, respond: respond()
        self.unpublished, self.allowed_attempts, self.next_host = set(), 1000, None
        self.registration = _Registration().set_client_id(self.client_id)
        self.registration.set_deployment_id(self.deployment)
        self.registration.set_oidc_login_url(f"{tool}/lti/login")
        self.registration.set_deeplink_launch_url(f"{tool}/lti/choose")
        self.registration.set_tool_key_set_url(f"{tool}/lti/jwks").use_key(KEY)
        self.configuration = _Configuration(registration=self.registration)
        self.teacher = self.add(INSTRUCTOR, name="Sample Teacher")

    @property
    def details(self):
        urls = {f"{name}_url": f"{self.url}/{name}" for name in ("sign_in", "token", "keys")}
        ids = {"issuer": self.url, "client_id": self.client_id, "deployments": self.deployment}
        return ids | urls

    def link(self, instructor):
        with signed_in(instructor) as staff:
            staff.post("/lms/platforms", data=self.details).raise_for_status()
            self.launch(self.teacher)
            (*_, form) = parsed(staff.get("/lms")).select("form[action$='/link']")
            self.path = form["action"].removesuffix("/link")
            staff.post(form["action"]).raise_for_status()

    def add(self, *roles, number=None, **details):
        id = f"user-{next(_numbers)}"
        details |= {"lis_person_sourcedid": number} if number else {}
        self.members[id] = {"user_id": id, "roles": list(roles or [LEARNER]), **details}
        return id

    def add_non_editing_teacher(self, **details):
        """As Moodle has them: an Instructor in a launch, and a Learner in the roster."""
        user = self.add(LEARNER, **details)
        self.product, self.launch_roles[user] = "moodle", [INSTRUCTOR]
        return user

    def add_column(self, assignment, **details):
        # Moodle's have a query.
        url = f"{self.url}/columns/{assignment}?type_id=1"
        self.columns[assignment] = {"id": url, "scoreMaximum": 100, "label": assignment} | details

    def grade(self, user, assignment):
        return self.scores.get((assignment, user), {}).get("scoreGiven")

    def login_url(self, user, hint="-"):
        """The hint is an assignment, `choose`, or `-` for the course as a whole."""
        target = {"choose": "choose", "-": "launch"}.get(hint, f"launch?assignment={hint}")
        login = _Login(None, self.configuration).set_launch_url(f"{self.tool}/lti/{target}")
        login.set_lti_message_hint(hint)
        return login.initiate_login(user)

    def begin(self, user, hint="-"):
        """What the browser would post to the tool, and the cookie that it would send along."""
        sent = loopback.get(self.login_url(user, hint))
        assert sent.status_code == 303, sent.text
        form = self._launch_form(dict(parse_qsl(urlsplit(sent.headers["location"]).query)))
        return form, sent.headers["set-cookie"].partition(";")[0]

    def finish(self, form, cookie):
        headers = {"Cookie": cookie, "Origin": self.url, "Sec-Fetch-Site": "cross-site"}
        url = f"{self.tool}/lti/launch"
        return loopback.post(url, data=form, headers=headers)

    def launch(self, user, hint="-", claims=None, key=None, **signing):
        """`claims` replace the token's own, and None takes one out."""
        form, cookie = self.begin(user, hint)
        if claims or key or signing:
            changed = jwt.decode(form["id_token"], options={"verify_signature": False})
            changed = {
                name: it for name, it in (changed | (claims or {})).items() if it is not None
            }
            signing = {
                "algorithm": "RS256",
                "headers": {"kid": self.registration.get_kid()},
            } | signing
            own, payload = (
                self.registration.get_platform_private_key(),
                json.dumps(changed).encode(),
            )
            form["id_token"] = jwt.PyJWS().encode(payload, own if key is None else key, **signing)
        return self.finish(form, cookie)

    def synchronize(self, instructor, **choices):
        with signed_in(instructor) as staff:
            preview = staff.post(f"{self.path}/roster", data=choices).raise_for_status()
            form = fields_of(parsed(preview).find("form", id="synchronize"))
            return staff.post(f"{self.path}/roster", data=form | {"apply": "yes"})

    def answer(self, method, target, headers, body):
        path = urlsplit(target).path
        self.requests.append((method, path))
        return self.meddle(method, path, lambda: self._respond(method, target, headers, body))

    def _respond(self, method, target, headers, body):
        _, _, path, query, _ = urlsplit(target)
        asked = dict(parse_qsl(query))
        request = {"method": method, "headers": headers, "get_data": {}}
        match path.strip("/").split("/"):
            case ["keys"]:
                return 200, self.configuration.get_jwks()
            case ["course"]:
                source = html.escape(self.login_url(asked["user"], asked["hint"]))
                return 200, f'<iframe src="{source}" width="800" height="600"></iframe>'
            case ["sign_in"]:
                form = self._launch_form(asked)
                page = f'<form method="post" action="{html.escape(asked["redirect_uri"])}">'
                page += "".join(f'<input name="{n}" value="{v}">' for n, v in form.items())
                return 200, page + "</form><script>document.forms[0].submit()</script>"
            case ["chosen"]:
                self.chosen(dict(parse_qsl(body)))
                return 200, f"<h1>Added {len(self.columns)}</h1>"
            case ["token"]:
                form = dict(parse_qsl(body))
                told = jwt.decode(form["client_assertion"], options={"verify_signature": False})
                if (told["aud"], told["sub"]) != (f"{self.url}/token", self.client_id):
                    return 400, {"error": "invalid_client"}
                return 200, self.configuration.get_access_token(form)
            case ["members"]:
                request["get_data"] = {"page": int(asked.get("page", 1)), "limit": PAGE_SIZE}
                url = f"{self.next_host or self.url}/members"
                reply = self._serve(_Roster, request, url, "handle_get_members")
                following = (reply.result or {}).pop("next", None)
                links = [("Link", f'<{url}>; rel="first", <{following}>; rel="next"')]
                return reply.code, reply.result, *(links if following else [])
            case ["columns"]:
                reply = self._serve(_Grades, request, self.url, "handle_get_lineitems")
                return reply.code, reply.result and reply.result["content"]
            case ["columns", column, "scores"] if asked == {"type_id": "1"}:
                request["json"] = score = json.loads(body)
                if refusal := self._refusal(column, score, headers):
                    return refusal
                reply = self._serve(_Grades, request, self.url, "handle_update_score", column)
                self.posted.append((column, score))
                return reply.code, {}
        return 404, {}

    def _serve(self, kind, request, url, handler, *arguments):
        service = kind(_Request(request), self.configuration, url)
        service.lms = self
        return service.handle_resp(lambda: getattr(service, handler)(*arguments))

    def _refusal(self, column, score, headers):
        whose, at = (column, score["userId"]), datetime.fromisoformat(score["timestamp"])
        if headers["content-type"] != "application/vnd.ims.lis.v1.score+json":
            return 400, {"error": "wrong media type"}
        if column not in self.columns:
            return 404, {}
        if column in self.unpublished:
            return 422, {"errors": {"message": "This assignment is still unpublished"}}
        if earlier := self.scores.get(whose):
            before = datetime.fromisoformat(earlier["timestamp"])
            if int(at.timestamp()) <= int(before.timestamp()):
                return 409, {"error": "Refusing score with an earlier timestamp"}
        if at > datetime.now(UTC) + timedelta(minutes=1):
            return 400, {"error": "in the future"}
        if score.get(CANVAS, {}).get("new_submission", True):
            if self.attempts.get(whose, 0) >= self.allowed_attempts:
                return 422, {"errors": {"message": "The maximum number of attempts is reached"}}
            self.attempts[whose] = self.attempts.get(whose, 0) + 1
        if score["gradingProgress"] != "FullyGraded":
            score.pop("scoreGiven", None)
        return None

    def chosen(self, form):
        reply = jwt.decode(form["JWT"], options={"verify_signature": False})
        assert (reply["iss"], reply["aud"]) == (self.client_id, self.url)
        assert reply["https://purl.imsglobal.org/spec/lti-dl/claim/data"] == "sample data"
        assert reply[CLAIM + "deployment_id"] == self.deployment
        for item in (items := self.configuration.validate_deeplinking_resp(form)):
            self.add_column(item["url"].partition("assignment=")[2], **item["lineItem"])
        return items

    def _launch_form(self, asked):
        fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
        assert (fixed | {"prompt": "none"}).items() <= asked.items()
        assert asked["redirect_uri"] == f"{self.tool}/lti/launch"
        member, hint = self.members[asked["login_hint"]], asked["lti_message_hint"]
        launch = _Launch(_Request({"get_data": asked}), self.configuration)
        roles = self.launch_roles.get(member["user_id"], member["roles"])
        launch.set_user_data(member["user_id"], roles, member.get("name"), member.get("email"))
        extra = {CLAIM + "lis": {"person_sourcedid": member.get("lis_person_sourcedid")}}
        if self.product:
            extra[CLAIM + "tool_platform"] = {"guid": "sample", "product_family_code": self.product}
        launch.set_extra_claims(extra)
        launch.set_launch_context_claim(self.context, context_title=self.title)
        launch.set_nrps(f"{self.url}/members")
        launch.set_ags(f"{self.url}/columns", self.columns.get(hint, {}).get("id"))
        if hint == "choose":
            launch.set_dl(f"{self.url}/chosen", extra_data="sample data")
        else:
            launch.set_resource_link_claim(f"link-{hint}")
        query = "" if hint == "-" else "?" + urlencode({"assignment": hint})
        form = launch.set_launch_url(f"{self.tool}/lti/launch{query}").lti_launch()
        return {"id_token": form["id_token"], "state": form["state"]}


def cause_of(reply):
    found = BeautifulSoup(reply.text, "html.parser").find(attrs={"data-error": True})
    assert found or reply.status_code < 400
    assert not (found and "session" in reply.cookies)
    return found and found["data-error"]


def who_is(reply):
    """The id and role of whoever that reply signed in."""
    assert reply.status_code == 303, reply.text
    headers = {"Cookie": f"session={reply.cookies['session']}"}
    page = loopback.get(reply.url.join("/account"), headers=headers)
    return tuple(parsed(page).select_one(".above").text.split(" · "))
