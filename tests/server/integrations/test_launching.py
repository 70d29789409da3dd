"""A launch lets the right person in, and nothing else does."""

import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import loopback
from support.lms import (
    ASSISTANT,
    CLAIM,
    INSTRUCTOR,
    KEY,
    LEARNER,
    VOCABULARY,
    cause_of,
    new_key,
    sample_lms,
    who_is,
)
from support.pages import fields_of, parsed, signed_in
from support.server import SAMPLE_COURSE, Course, eventually

pytestmark = pytest.mark.slow


def test_the_public_key_is_there_before_any_platform_and_outlives_a_restart(course):
    published = []
    for _ in range(2):
        course.serve("--course", SAMPLE_COURSE)
        published.append(loopback.get(f"{course.url}/lti/jwks").json()["keys"])
        course.stop()
    ((key,), again) = published
    assert [key] == again and key.keys() == {"kty", "n", "e", "kid", "alg", "use"}


def test_a_launch_signs_a_student_in_and_opens_the_assignment(term, lms):
    student = term.enrol()
    reply = lms.launch(lms.add(number=student.login), "quiz")
    assert reply.headers["location"] == "/assignments/quiz"
    assert who_is(reply) == (student.login, "Student")


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        ([INSTRUCTOR], "Instructor"),
        (["Instructor"], "Instructor"),
        ([INSTRUCTOR, ASSISTANT], "TA"),
        ([INSTRUCTOR, ASSISTANT.replace("/Instructor#", "/instructor#")], "TA"),
        ([VOCABULARY + "membership#Mentor"], None),
        ([VOCABULARY + "institution/person#Instructor"], None),
        ([LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"], None),
    ],
)
def test_the_role_in_that_course_is_the_role_here(lms, roles, role):
    reply = lms.launch(lms.add(*roles))
    assert who_is(reply)[1] == role if role else cause_of(reply) == "no_role"


def test_teaching_elsewhere_on_the_campus_makes_no_one_staff(term, lms):
    roles = [LEARNER, VOCABULARY + "institution/person#Instructor"]
    user = lms.add(*roles, VOCABULARY + "system/person#Administrator", number=term.enrol().login)
    assert who_is(lms.launch(user))[1] == "Student"


def test_a_changed_role_is_followed_but_never_between_student_and_staff(term, lms):
    helper, student = lms.add(INSTRUCTOR), lms.add(number=term.enrol().login)
    for user in (helper, student):
        lms.launch(user)
        lms.members[user]["roles"] = [ASSISTANT]
    assert who_is(lms.launch(helper))[1] == "TA"
    assert cause_of(lms.launch(student)) == "unclear"
    lms.members[student]["roles"] = [LEARNER]
    assert who_is(lms.launch(student))[1] == "Student"


def test_only_a_linked_course_gets_in(term, lms):
    student, people = lms.add(number=term.enrol().login), term.instructor.send("GET", "/people")
    for user, id in ((student, "of-a-student"), (lms.teacher, "of-a-teacher")):
        assert cause_of(lms.launch(user, claims={CLAIM + "context": {"id": id}})) == "not_linked"
    assert term.instructor.send("GET", "/people") == people
    with signed_in(term.instructor) as staff:
        offered = staff.get("/lms").text
        assert "of-a-teacher" in offered and "of-a-student" not in offered
        staff.post(f"{lms.path}/unlink")
    assert cause_of(lms.launch(student)) == "not_linked"


def test_someone_who_was_dropped_stays_out(term, lms):
    student = term.enrol()
    term.instructor.send("POST", f"/people/{student.login}/drop")
    assert cause_of(lms.launch(lms.add(number=student.login))) == "dropped"


@pytest.mark.not_about_sql
def test_a_bad_launch_is_refused_with_its_cause(lms):
    now, ours = int(time.time()), lms.client_id
    for cause, words, change in [
        ("expired", "expired", {"exp": now - 120}),
        ("expired", "expired", {"iat": now - 3600}),
        ("too_early", "future", {"iat": now + 3600, "exp": now + 7200}),
        ("wrong_audience", "other-tool", {"aud": "other-tool", "azp": None}),
        ("wrong_audience", "other-tool", {"aud": "other-tool"}),
        ("wrong_audience", "other-tool", {"aud": [ours, "other-tool"], "azp": "other-tool"}),
        ("bad_claim", "azp", {"aud": [ours, "other-tool"], "azp": None}),
        ("wrong_issuer", "other.example", {"iss": "https://other.example"}),
        ("wrong_deployment", "elsewhere", {CLAIM + "deployment_id": "elsewhere"}),
        ("wrong_nonce", "nonce", {"nonce": "another"}),
        ("bad_claim", "nonce", {"nonce": None}),
        ("bad_claim", "exp", {"exp": None}),
        ("bad_claim", "sub", {"sub": None}),
        ("bad_claim", "version", {CLAIM + "version": "1.1"}),
        ("bad_claim", "message_type", {CLAIM + "message_type": "LtiSubmissionReviewRequest"}),
        ("bad_claim", "resource_link", {CLAIM + "resource_link": None}),
        ("bad_claim", "context", {CLAIM + "context": None}),
        ("bad_claim", "roles", {CLAIM + "roles": "Instructor"}),
    ]:
        reply = lms.launch(lms.teacher, claims=change)
        assert cause_of(reply) == cause and words in parsed(reply).main.text, change
    assert cause_of(lms.launch(lms.teacher, claims={"aud": ["other-tool", ours]})) is None


def test_no_claim_of_any_type_breaks_a_launch(lms):
    names = ["iss", "aud", "azp", "sub", "exp", "iat", "nbf", "nonce", "name", "email"]
    names += [CLAIM + name for name in ("roles", "context", "lis", "custom", "target_link_uri")]
    for name in [*names, "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"]:
        for value in ([], [[]], {"id": {}}, 1e300, True, "\0", "\ud800", "//[", "x" * 3000):
            assert lms.launch(lms.teacher, claims={name: value}).status_code < 500, (name, value)


@pytest.mark.not_about_sql
def test_only_the_platforms_own_signature_counts(lms):
    for signing in (
        {"key": new_key()},
        {"headers": {"kid": "unknown"}},
        {"key": "", "algorithm": "none"},
        {"key": "a shared secret of sufficient length", "algorithm": "HS256"},
    ):
        assert cause_of(lms.launch(lms.teacher, **signing)) == "wrong_signature", signing
    form, cookie = lms.begin(lms.teacher)
    for token in ("", "a.b.c", "e30.W10.", "é"):
        assert cause_of(lms.finish(form | {"id_token": token}, cookie)) == "malformed_token"
    refused = lms.finish({"error": "login_required", "state": form["state"]}, cookie)
    assert cause_of(refused) == "declined" and "login_required" in refused.text


@pytest.mark.not_about_sql
def test_a_new_key_of_the_platform_is_fetched(lms):
    lms.registration.use_key(new_key())
    eventually(lambda: cause_of(lms.launch(lms.teacher)) is None)
    assert lms.requests.count(("GET", "/keys")) == 2
    assert cause_of(lms.launch(lms.teacher, key=KEY)) == "wrong_signature"


def test_a_launch_works_once_and_only_in_the_browser_that_began_it(lms):
    (form, cookie), (_, others) = lms.begin(lms.teacher), lms.begin(lms.teacher)
    forged = f"{cookie.partition('=')[0]}={others.partition('=')[2]}"
    for wrong in ("a=b", others, forged):
        assert cause_of(lms.finish(form, wrong)) == "no_handshake"
    with ThreadPoolExecutor(4) as threads:
        causes = list(threads.map(lambda _: cause_of(lms.finish(form, cookie)), range(4)))
    assert (causes.count(None), causes.count("replayed")) == (1, 3)
    assert cause_of(lms.finish(form, "a=b")) == "replayed"


def test_a_login_from_an_unknown_platform_goes_nowhere(term, lms):
    for asked, cause in [
        ({"iss": "https://other.example"}, "wrong_issuer"),
        ({"iss": lms.url, "client_id": "other"}, "wrong_audience"),
        ({"iss": lms.url, "login_hint": "1"}, None),
    ]:
        assert cause_of(loopback.post(f"{term.url}/lti/login", data=asked)) == cause


@pytest.mark.not_about_sql
def test_an_address_must_be_encrypted(term, lms):
    with signed_in(term.instructor) as staff:
        for url in ("http://lms.example/keys", "javascript:1", "https://a.example\\@b.example"):
            reply = staff.post("/lms/platforms", data=lms.details | {"keys_url": url})
            assert reply.status_code == 400 and "keys_url" in reply.text


def test_someone_unclear_waits_until_an_instructor_says_who_they_are(term, lms):
    student = term.enrol(name="예시 학생")
    namesake, newcomer = lms.add(name="예시학생"), lms.add(name="Sample New", number="sample-late")
    for user in (namesake, newcomer):
        assert cause_of(lms.launch(user)) == "unclear"
    assert any("LMS" in each for each in term.ta.send("GET", "/problems"))
    with signed_in(term.instructor) as staff:
        first, second = (
            each["value"] for each in parsed(staff.get("/lms/people"))("input", {"name": "id"})
        )
        wrong = {f"answer:{first}": "match", f"login:{first}": term.ta.login}
        assert settle(staff, wrong).status_code == 400
        settle(staff, {f"answer:{second}": "add", "rest": "match"}).raise_for_status()
        assert who_is(lms.launch(namesake))[0] == student.login
        assert who_is(lms.launch(newcomer))[0] == "sample-late"

        assert cause_of(lms.launch(lms.add(number=student.login))) == "unclear"
        staff.post("/person/unmatch", data={"id": student.login}).raise_for_status()
        assert cause_of(lms.launch(namesake)) == "unclear"
        assert student.get("/me").status_code == 401


def settle(staff, answers):
    form = parsed(staff.get("/lms/people")).find("form", id="settle")
    ids = [each["value"] for each in form("input", {"name": "id"})]
    return staff.post("/lms/people", data=fields_of(form) | {"id": ids} | answers)


def test_without_a_roster_a_launch_enrols_and_gencli_needs_no_password(course):
    course.serve("--course", SAMPLE_COURSE, GENSERVER_PASSWORDS="false")
    instructor = course.enrol("instructor")
    with sample_lms(course.url, instructor) as lms:
        reply, anonymous = lms.launch(lms.add(number="00123")), lms.launch(lms.add())
    assert who_is(reply)[0] == "00123" and who_is(anonymous)[0].startswith("lms-")
    shown = loopback.post(f"{course.url}/account/tokens", cookies=reply.cookies).text
    token = re.search(r"--token (\w+)", shown)[1]
    me = loopback.get(f"{course.url}/api/v1/me", headers={"Authorization": f"Bearer {token}"})
    assert me.json()["id"] == "00123"
    assert instructor.send("POST", "/invitations", {"ids": []}) == []
    instructor.send("POST", "/people/00123/erase")
    assert course.sql("SELECT * FROM identity WHERE number = '00123'") == []


def test_an_instructor_chooses_assignments_even_where_cookies_are_blocked(term, lms):
    form, _ = lms.begin(lms.teacher, "choose")
    offer = lms.finish(form, "a=b")
    assert "session" not in offer.cookies
    assert cause_of(lms.finish(form, "a=b")) == "replayed"
    choice = {"ticket": fields_of(parsed(offer).form)["ticket"], "assignment": ["quiz", "report"]}
    back = parsed(loopback.post(f"{term.url}/lti/choose", data=choice)).form
    items = lms.chosen(reply := fields_of(back))
    assert back["action"] == f"{lms.url}/chosen"
    assert [(item["title"], item["lineItem"]["scoreMaximum"]) for item in items] == [
        ("Quiz (sample)", 100),
        ("Report (sample)", 100),
    ]
    for ticket in (choice["ticket"][:-8], reply["JWT"], ""):
        stale = loopback.post(f"{term.url}/lti/choose", data=choice | {"ticket": ticket})
        assert cause_of(stale) == "expired"
    assert cause_of(lms.launch(lms.add(), "choose")) == "no_role"
    term.clock.advance(hours=1, seconds=1)
    assert cause_of(loopback.post(f"{term.url}/lti/choose", data=choice)) == "expired"


@pytest.mark.not_about_sql
def test_nothing_of_the_extra_is_loaded_until_it_is_used(tmp_path):
    without = "import sys; sys.modules |= dict.fromkeys(['authlib', 'joserfc', 'httpx']); "
    command = (sys.executable, "-c", without + "from genserver.cli import main; main()")
    with Course(tmp_path / "data", command) as course:
        course.serve("--course", SAMPLE_COURSE)
        work = {"solution.py": b"def double(x): return x + x"}
        assert course.enrol().submit("doubling", work)["score"] == 60
        keys = loopback.get(f"{course.url}/lti/jwks")
        assert keys.status_code == 404 and "[lti]" in keys.text
