"""Signing in through OpenID Connect."""

import base64
import hashlib
import itertools
import re
import time
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
from lti1p3platform.registration import Registration

from support import loopback
from support.lms import KEY, answering, cause_of, new_key, who_is
from support.pages import signed_in
from support.provider import add_account, sample_provider, settings_for
from support.server import SAMPLE_COURSE, Course

pytestmark = pytest.mark.slow

_numbers = itertools.count()
browser = loopback.Client()


@pytest.fixture(scope="module")
def provider():
    with sample_provider() as url:
        yield url


@pytest.fixture(scope="module")
def campus(provider, tmp_path_factory):
    with Course(tmp_path_factory.mktemp("campus") / "data") as course:
        course.environment |= settings_for(provider, ID_CLAIM="student_number")
        course.serve("--course", SAMPLE_COURSE, until="/welcome/", GENSERVER_PASSWORDS="false")
        yield course


def begin(course):
    sent = browser.get(f"{course.url}/campus/sign-in?next=/assignments/doubling")
    return sent.headers["location"], {"Cookie": sent.headers["set-cookie"].partition(";")[0]}


def sign_in(course, provider, subject=None, **claims):
    subject = subject or f"subject-{next(_numbers)}"
    add_account(provider, subject, **claims)
    onward, cookie = begin(course)
    back = browser.post(onward, data={"sub": subject}).headers["location"]
    return browser.get(back, headers=cookie)


def test_a_verified_address_on_the_roster_gets_in_and_then_only_that_account(campus, provider):
    student = campus.enrol(email="First@example.edu")
    reply = sign_in(campus, provider, "first", email="first@example.edu", email_verified=True)
    assert reply.headers["location"] == "/assignments/doubling"
    assert who_is(reply) == (student.login, "Student")
    assert who_is(sign_in(campus, provider, "first", email="new@example.edu"))[0] == student.login
    heir = {"email": "first@example.edu", "email_verified": True}
    assert cause_of(sign_in(campus, provider, **heir)) == "taken"
    with signed_in(campus.enrol("ta")) as staff:
        assert "Active" in staff.get(f"/person?id={student.login}").text


def test_the_campuss_own_number_gets_in(campus, provider):
    student = campus.enrol()
    assert who_is(sign_in(campus, provider, student_number=student.login))[0] == student.login


def test_no_one_else_does(campus, provider):
    for address in ("listed", "twins", "twins"):
        campus.enrol(email=f"{address}@example.edu")
    campus.enrol(email="dropped@example.edu", is_active=False)
    before = campus.sql("SELECT count(*) FROM person")
    for cause, address, verified in [
        ("not_verified", "listed", {}),
        ("not_verified", "listed", {"email_verified": False}),
        ("not_verified", "listed", {"email_verified": "false"}),
        ("not_on_roster", "stranger", {"email_verified": True}),
        ("ambiguous", "twins", {"email_verified": True}),
        ("dropped", "dropped", {"email_verified": True}),
    ]:
        reply = sign_in(campus, provider, email=f"{address}@example.edu", **verified)
        assert cause_of(reply) == cause
    assert cause_of(sign_in(campus, provider, email_verified=True)) == "not_on_roster"
    assert campus.sql("SELECT count(*) FROM person") == before


def test_an_answer_works_once_and_only_in_the_browser_that_asked(campus, provider):
    add_account(provider, "once", student_number=campus.enrol().login)
    onward, cookie = begin(campus)
    back = browser.post(onward, data={"sub": "once"}).headers["location"]
    assert cause_of(browser.get(back, headers=begin(campus)[1])) == "no_handshake"
    assert cause_of(browser.get(back + "&iss=other", headers=cookie)) == "wrong_issuer"
    assert cause_of(browser.get(back, headers=cookie)) is None
    assert cause_of(browser.get(back, headers=cookie)) == "replayed"
    denied = browser.post(begin(campus)[0], data={"action": "deny"}).headers["location"]
    assert cause_of(browser.get(denied)) == "declined"


def test_with_passwords_off_none_is_taken_and_a_link_still_works(campus):
    assert 'name="password"' not in browser.get(f"{campus.url}/sign-in").text
    guess = {"id": "a", "login": "a", "password": "a sample password"}
    assert cause_of(browser.post(f"{campus.url}/sign-in", data=guess)) == "no_passwords"
    refused = browser.post(f"{campus.url}/api/v1/tokens", json=guess)
    assert refused.status_code == 403 and "token" in refused.json()["error"]["message"]
    link = re.search(r"http\S+/welcome/\w+", campus.log.read_text())[0]
    assert 'name="password"' not in browser.get(link).text
    form = {"login": "sample-first", "name": "Sample", "course": "Sample", "timezone": "UTC"}
    assert who_is(browser.post(link, data=form)) == ("sample-first", "Instructor")


def test_doctor_tries_the_provider(campus, provider):
    sign_in(campus, provider, student_number=campus.enrol().login)
    assert f"{provider} offers a sign-in" in campus.run("doctor").stdout
    wrong = campus.run("doctor", status=1, GENSERVER_OIDC_ISSUER=f"{provider}/wrong")
    assert "GENSERVER_OIDC_ISSUER" in wrong.stdout
    assert "OIDC_CLIENT_ID" in campus.run("doctor", status=1, GENSERVER_OIDC_CLIENT_ID="").stderr


@pytest.mark.not_about_sql
def test_entra_gets_in_by_xms_edov_and_doctor_tells_how_it_stands(course, provider):
    course.environment |= settings_for(provider)
    course.serve("--course", SAMPLE_COURSE)
    student, address = course.enrol(email="entra@example.edu"), "entra@example.edu"
    entra = {"tid": "sample-tenant", "email": address, "preferred_username": address}
    assert re.search(r"note .*no one has got in.*\n.*xms_edov", course.run("doctor").stdout)
    refused = sign_in(course, provider, **entra)
    assert cause_of(refused) == "not_verified" and "xms_edov" in refused.text
    assert re.search(
        r"FAIL .*No one has got in.*\n.*xms_edov", course.run("doctor", status=1).stdout
    )
    assert cause_of(sign_in(course, provider, **entra, xms_edov=False)) == "not_verified"
    assert who_is(sign_in(course, provider, **entra, xms_edov=True))[0] == student.login
    assert "offers a sign-in" in course.run("doctor").stdout
    assert "OIDC_SCOPES" in course.run("doctor", status=1, GENSERVER_OIDC_SCOPES="openid").stdout


@pytest.mark.not_about_sql
def test_doctor_names_entras_address_for_all_tenants(course):
    names = ("authorization_endpoint", "token_endpoint", "jwks_uri")
    with answering(lambda *_: (200, found)) as url:
        found = dict.fromkeys(names, url) | {"issuer": url + "/{tenantid}/v2.0"}
        said = course.run("doctor", status=1, **settings_for(f"{url}/common/v2.0")).stdout
    assert "all tenants" in said


@pytest.mark.not_about_sql
def test_a_bad_token_is_refused_with_its_cause(course):
    """The mock signs only good tokens, so this provider is written out. It keeps details apart."""
    jwk, told = Registration.get_jwk(KEY), {}
    details = {"sub": "1", "email": "listed@example.edu", "email_verified": True}

    def answer(method, path, headers, body):
        if path == "/token":
            hashed = hashlib.sha256(dict(parse_qsl(body))["code_verifier"].encode()).digest()
            assert base64.urlsafe_b64encode(hashed).decode().strip("=") == told["code_challenge"]
            assert dict(parse_qsl(body))["client_secret"] == "sample secret"
            return 200, {"id_token": told["token"], "access_token": "a"}
        names = ("authorization_endpoint", "token_endpoint", "jwks_uri", "userinfo_endpoint")
        found = {name: f"{url}/{name.partition('_')[0]}" for name in names} | {"issuer": url}
        found["token_endpoint_auth_methods_supported"] = ["client_secret_post"]
        return 200, {"/jwks": {"keys": [jwk]}, "/userinfo": details}.get(path, found)

    def cause_with(key=KEY, **changes):
        onward, cookie = begin(course)
        told.update(parse_qsl(urlsplit(onward).query))
        claims = {"iss": url, "aud": "sample-client", "sub": "1", "nonce": told["nonce"]}
        claims |= {"iat": int(time.time()), "exp": int(time.time()) + 300}
        told["token"] = jwt.encode(claims | changes, key, "RS256", {"kid": jwk["kid"]})
        back = f"{course.url}/campus/callback?code=c&state={told['state']}"
        return cause_of(browser.get(back, headers=cookie))

    with answering(answer) as url:
        course.serve("--course", SAMPLE_COURSE, **settings_for(url))
        course.enrol(email="listed@example.edu")
        assert cause_with(exp=int(time.time()) - 120) == "expired"
        assert cause_with(aud="other") == "wrong_audience"
        assert cause_with(iss="https://other.example") == "wrong_issuer"
        assert cause_with(nonce="other") == "wrong_nonce"
        assert cause_with(key=new_key()) == "wrong_signature"
        assert cause_with(sub="2") == "bad_claim"
        assert cause_with() is None
    assert cause_of(browser.get(f"{course.url}/campus/sign-in")) == "call_failed"
