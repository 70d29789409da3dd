"""Every route, who may use it, and a request that succeeds for them.

`{name}` is an attribute of `support.things.Things`. A body is JSON for the API and a form for a page,
where bytes are a file. Bytes alone are the body itself.
"""

from typing import NamedTuple

from support.exports import MOODLE

STRANGER, OTHER, OWNER, TA, INSTRUCTOR = ROLES = ("stranger", "other", "owner", "ta", "instructor")

ANYONE = frozenset(ROLES)
MEMBERS = ANYONE - {STRANGER}
OWNER_AND_STAFF = MEMBERS - {OTHER}
OWNER_ALONE = frozenset([OWNER])
STAFF = frozenset([TA, INSTRUCTOR])
INSTRUCTORS = frozenset([INSTRUCTOR])


class Entry(NamedTuple):
    request: str
    who: frozenset[str]
    body: dict | bytes | None = None
    refusal: int = 404  # For members who may not.


EXPORT = MOODLE.encode()
ROSTER = b"id,name\nsample-listed,Sample Listed\n"
SCORES = b"id,score\n007,5\n"
CATEGORY = {"weight": 30, "drop_lowest": 1}
WORK = {"files": b"tail: 7"}
ITEM = {"text": "{markup}", "points": 1}
SIGN_IN = {"password": "{password}"}
NEW_PASSWORD = {"current": "{password}", "new": "{password}"}
POLICY = {"opens": "2001-01-01T00:00", "due": "2900-01-01T00:00", "closes": "2901-01-01T00:00"}
POLICY |= {"attempts": 0, "weight": 1, "late_penalty": 5, "grace_minutes": 1}
EXTENSION = {"student": "{owner}", "until": "2902-01-01T00:00", "extra_attempts": 1}
EXTENSION |= {"reason": "{markup}"}
OVERRIDE = {"score": 5, "reason": "{markup}"}
MARK = {"adjustment": 1, "comment": "{markup}", "version": "{mark_version}"}
COMMENT = {"file": "solution.py", "line": 1, "text": "{markup}"}
COURSE = {"name": "Sample", "timezone": "Asia/Seoul", "outcome_percent": 70}
NEW_TA = {"id": "{new_id}", "name": "Sample", "role": "ta", "email": "sample@example.edu"}
PLATFORM = {"issuer": "{markup}", "client_id": "{new_id}", "deployments": "{markup}"}
PLATFORM |= {f"{name}_url": "{lms_url}/unused" for name in ("sign_in", "token", "keys")}
LOGIN = {"iss": "{lms_url}", "login_hint": "{markup}", "target_link_uri": "/"}
DRAFT = {"typed:solution.py": "{markup}", "earlier": "", "unchoose": "none"}
VOID = {"question": "best_degree", "reason": "{markup}"}
ACCOMMODATION = {"days": 1, "reason": "{markup}"}
REISSUE = {"student": "{started}", "reason": "{markup}"}
NOTICE = {"text": "{markup} {new_id}", "text_ko": "{markup}", "assignment": "{quiz}"}
EXAM = {"id": "{new_id}", "title": "{markup}", "minutes": 30, "code": "{markup}"}
SITTER = {"student": "{sitter}", "reason": "{markup}"}
BACK = {"back": "/marking"}

OPEN = [
    Entry("GET /healthz", ANYONE),
    Entry("GET /openapi.json", ANYONE),
    Entry("GET /metrics", frozenset()),  # It has a token of its own.
    Entry("GET /client", ANYONE),
    Entry("GET /calendar/{feed}.ics", ANYONE),
    Entry("GET /client/{wheel}", ANYONE),
    Entry("GET /static/{stylesheet}", ANYONE),
]

API = [
    Entry("POST /api/v1/tokens", ANYONE, SIGN_IN | {"id": "{classmate}"}),
    Entry("GET /api/v1/tokens", MEMBERS),
    Entry("DELETE /api/v1/tokens/current", MEMBERS),
    Entry("DELETE /api/v1/tokens/{token}", OWNER_ALONE),
    Entry("GET /api/v1/me", MEMBERS),
    Entry("PUT /api/v1/me/password", MEMBERS, NEW_PASSWORD),
    Entry("GET /api/v1/assignments", MEMBERS),
    Entry("GET /api/v1/assignments/{quiz}/handout", MEMBERS),
    Entry("GET /api/v1/assignments/{hidden}/handout", STAFF),
    Entry("GET /api/v1/assignments/{quiz}/notebook", MEMBERS),
    Entry("GET /api/v1/assignments/{hidden}/notebook", STAFF),
    Entry("POST /api/v1/assignments/{lab}/runs", MEMBERS, WORK),
    Entry("DELETE /api/v1/runs/current", MEMBERS),
    Entry("POST /api/v1/assignments/{quiz}/practice", MEMBERS),
    Entry("POST /api/v1/assignments/{hidden}/practice", STAFF),
    Entry("POST /api/v1/assignments/{quiz}/submissions?wait=60", MEMBERS, WORK),
    Entry("POST /api/v1/assignments/{hidden}/submissions?wait=60", STAFF, WORK),
    Entry(
        "POST /api/v1/assignments/{lab}/submissions",
        OWNER_ALONE,
        WORK | {"instance": "{practice}"},
        409,
    ),
    Entry("POST /api/v1/assignments/{sat}/start", MEMBERS, {"code": "{markup}"}),
    Entry("GET /api/v1/assignments/{sat}/sitting", MEMBERS),
    Entry("POST /api/v1/assignments/{sat}/finish", MEMBERS),
    Entry("GET /api/v1/submissions?assignment={lab}", MEMBERS),
    Entry("GET /api/v1/submissions/{submission}", OWNER_AND_STAFF),
    Entry("GET /api/v1/submissions/{submission}/files", OWNER_AND_STAFF),
    Entry("GET /api/v1/grades", STAFF),
    Entry("GET /api/v1/grades/questions", STAFF),
    Entry("GET /api/v1/grades/outcomes", STAFF),
    Entry("GET /api/v1/grades/export?by=question&format=xlsx", STAFF),
    Entry("POST /api/v1/grades/lms?column={lab}=Lab One", STAFF, EXPORT),
    Entry("GET /api/v1/me/grade", MEMBERS),
    Entry("GET /api/v1/people/{owner}/grade", STAFF),
    Entry("GET /api/v1/categories", STAFF),
    Entry("PUT /api/v1/categories/{category}", INSTRUCTORS, CATEGORY),
    Entry("DELETE /api/v1/categories/{category}", INSTRUCTORS),
    Entry("GET /api/v1/columns", STAFF),
    Entry("GET /api/v1/columns/{column}", STAFF),
    Entry("POST /api/v1/columns/{column}?max_score=10", INSTRUCTORS, SCORES),
    Entry("PATCH /api/v1/columns/{column}", INSTRUCTORS, {"title": "{markup}", "hidden": False}),
    Entry("PUT /api/v1/columns/{column}/scores/{owner}", INSTRUCTORS, OVERRIDE),
    Entry("DELETE /api/v1/columns/{column}", INSTRUCTORS),
    Entry("GET /api/v1/people", STAFF),
    Entry("GET /api/v1/people/{owner}/assignments", STAFF),
    Entry("GET /api/v1/people/{owner}/submissions?assignment={lab}", STAFF),
    Entry("POST /api/v1/roster?column=id=1", INSTRUCTORS, ROSTER),
    Entry("POST /api/v1/staff", INSTRUCTORS, NEW_TA),
    Entry("POST /api/v1/invitations", STAFF, {"ids": ["{newcomer}"]}),
    Entry("POST /api/v1/invitations", INSTRUCTORS, {"ids": ["{colleague}"]}),
    Entry("POST /api/v1/invitations/mail", STAFF, {"ids": ["{newcomer}"]}),
    Entry("POST /api/v1/invitations/mail", INSTRUCTORS, {"ids": ["{colleague}"]}),
    Entry("GET /api/v1/invitations/mail", STAFF),
    Entry("DELETE /api/v1/invitations/mail", STAFF),
    Entry("POST /api/v1/invitations/lms", STAFF, EXPORT),
    Entry("GET /api/v1/announcements?unread=false", MEMBERS),
    Entry("POST /api/v1/announcements", INSTRUCTORS, NOTICE | {"section": "{markup}"}),
    Entry("POST /api/v1/announcements/read", MEMBERS, {"ids": ["{notice}"]}),
    Entry("POST /api/v1/announcements/{notice}/mail", INSTRUCTORS),
    Entry("DELETE /api/v1/announcements/{notice}", INSTRUCTORS),
    Entry("POST /api/v1/me/calendar", MEMBERS),
    Entry("DELETE /api/v1/me/calendar", MEMBERS),
    Entry("POST /api/v1/people/{newcomer}/rename", INSTRUCTORS, {"id": "{new_id}-right"}),
    Entry("POST /api/v1/people/{newcomer}/drop", INSTRUCTORS),
    Entry("POST /api/v1/people/{newcomer}/revoke", INSTRUCTORS),
    Entry("POST /api/v1/people/{owner}/export", INSTRUCTORS),
    Entry("POST /api/v1/people/{newcomer}/erase", INSTRUCTORS),
    Entry("GET /api/v1/course", STAFF),
    Entry("PATCH /api/v1/course", INSTRUCTORS, COURSE),
    Entry("GET /api/v1/assignments/{lab}/policy", STAFF),
    Entry("PATCH /api/v1/assignments/{spare}/policy", INSTRUCTORS, POLICY),
    Entry("GET /api/v1/assignments/{spare}/extensions", STAFF),
    Entry("POST /api/v1/assignments/{spare}/extensions", INSTRUCTORS, EXTENSION),
    Entry("PUT /api/v1/assignments/{spare}/overrides/{owner}", INSTRUCTORS, OVERRIDE),
    Entry("GET /api/v1/assignments/{lab}/marking", STAFF),
    Entry("GET /api/v1/assignments/{lab}/rubrics/{paragraph}", STAFF),
    Entry("POST /api/v1/assignments/{lab}/rubrics/{paragraph}", STAFF, ITEM),
    Entry("PATCH /api/v1/rubric-items/{item}", STAFF, ITEM),
    Entry("DELETE /api/v1/rubric-items/{item}", STAFF),
    Entry("GET /api/v1/submissions/{submission}/marks/{paragraph}", STAFF),
    Entry("PUT /api/v1/submissions/{submission}/marks/{paragraph}", STAFF, MARK),
    Entry("DELETE /api/v1/submissions/{submission}/marks/{marked}", STAFF),
    Entry("GET /api/v1/submissions/{submission}/comments", STAFF),
    Entry("POST /api/v1/submissions/{submission}/comments", STAFF, COMMENT),
    Entry("DELETE /api/v1/comments/{comment}", STAFF),
    Entry("GET /api/v1/assignments/{lab}/work", STAFF),
    Entry("GET /api/v1/assignments/{quiz}/solutions", STAFF, refusal=409),
    Entry("GET /api/v1/people/{owner}/accommodation", STAFF),
    Entry("PATCH /api/v1/people/{started}/accommodation", INSTRUCTORS, ACCOMMODATION),
    Entry("GET /api/v1/assignments/{quiz}/changes?since=1", MEMBERS),
    Entry("GET /api/v1/assignments/{hidden}/changes?since=1", STAFF),
    Entry("GET /api/v1/assignments/{spare}/revisions", STAFF),
    Entry("GET /api/v1/assignments/{spare}/revisions/{first}/key?seed=1", STAFF),
    Entry("GET /api/v1/assignments/{spare}/revisions/{first}/files", INSTRUCTORS),
    Entry(
        "POST /api/v1/assignments/{spare}/revisions", INSTRUCTORS, {"adjustments": {"note": "A"}}
    ),
    Entry("POST /api/v1/assignments/{spare}/void", INSTRUCTORS, VOID),
    Entry("POST /api/v1/assignments/{quiz}/reissue", INSTRUCTORS, REISSUE),
    Entry("POST /api/v1/assignments/{spare}/regrades", INSTRUCTORS),
    Entry("GET /api/v1/regrades/{regrade}", INSTRUCTORS),
    Entry("GET /api/v1/regrades/{regrade}/key?seed=1", INSTRUCTORS),
    Entry("POST /api/v1/regrades/{regrade}/apply", INSTRUCTORS),
    Entry("DELETE /api/v1/regrades/{regrade}", INSTRUCTORS),
    Entry("GET /api/v1/assignments/{lab}/insight", STAFF),
    Entry("GET /api/v1/assignments/{lab}/flags", STAFF),
    Entry("GET /api/v1/exams", STAFF),
    Entry("POST /api/v1/exams", INSTRUCTORS, EXAM | {"groups": [{"questions": ["{quiz}:tail"]}]}),
    Entry("GET /api/v1/exams/{exam}", STAFF),
    Entry("PATCH /api/v1/exams/{unsat}", INSTRUCTORS, {"title": "Sample"}),
    Entry("DELETE /api/v1/exams/{unsat}", INSTRUCTORS),
    Entry("GET /api/v1/exams/{exam}/sittings", STAFF),
    Entry("POST /api/v1/exams/{exam}/time", INSTRUCTORS, SITTER | {"minutes": 1}),
    Entry("POST /api/v1/exams/{exam}/end", INSTRUCTORS, SITTER),
    Entry("POST /api/v1/exams/{exam}/retake", INSTRUCTORS, {"student": "{newcomer}"}),
    Entry("POST /api/v1/exams/{exam}/retake/withdraw", INSTRUCTORS, {"student": "{retaker}"}),
    Entry("DELETE /api/v1/exams/{exam}/trial", STAFF),
    Entry("GET /api/v1/exams/{exam}/gap", STAFF),
    Entry("GET /api/v1/problems", STAFF),
    Entry("GET /api/v1/backup", INSTRUCTORS),
    Entry("POST /api/v1/next-term", INSTRUCTORS, {"shift_days": 182}),
    Entry("GET /api/v1/audit?person={owner}&assignment={lab}&before=0", INSTRUCTORS),
]

PAGES = [
    Entry("GET /sign-in?next=/account", ANYONE),
    Entry("POST /sign-in", ANYONE, SIGN_IN | {"login": "{classmate}", "token": "", "next": "/"}),
    Entry("POST /sign-out", ANYONE),
    Entry("GET /welcome/{link}", ANYONE),
    Entry("POST /welcome/{link}", ANYONE, SIGN_IN),
    Entry("GET /?q=&section=&state=&assignment={lab}&sort=-:total&by=outcome", MEMBERS),
    Entry("GET /account", MEMBERS),
    Entry("POST /account/tokens", MEMBERS),
    Entry("POST /account/tokens/{token}/revoke", OWNER_ALONE),
    Entry("POST /account/password", MEMBERS, NEW_PASSWORD),
    Entry("POST /account/calendar", MEMBERS),
    Entry("POST /account/calendar/revoke", MEMBERS),
    Entry("GET /notices", MEMBERS),
    Entry("GET /notices?as={owner}", STAFF),
    Entry("GET /notices/compose", INSTRUCTORS),
    Entry("POST /notices/compose", INSTRUCTORS, {"student": "{owner}"}),
    Entry("POST /notices", INSTRUCTORS, NOTICE),
    Entry("POST /notices/{notice}/mail", INSTRUCTORS),
    Entry("POST /notices/{notice}/remove", INSTRUCTORS),
    Entry("GET /assignments", MEMBERS),
    Entry("GET /assignments?as={owner}", STAFF),
    Entry("GET /assignments/{quiz}", MEMBERS),
    Entry("GET /assignments/{hidden}", STAFF),
    Entry("GET /assignments/{lab}?as={owner}", STAFF),
    Entry("GET /assignments/{lab}?practice={practice}", OWNER_ALONE, refusal=409),
    Entry("GET /assignments/{quiz}/history", MEMBERS),
    Entry("GET /assignments/{lab}/history?as={owner}", STAFF),
    Entry("GET /assignments/{lab}/answer", MEMBERS),
    Entry("GET /assignments/{hidden}/answer", STAFF),
    Entry("GET /assignments/{lab}/answer?as={owner}", STAFF),
    Entry(
        "POST /assignments/{quiz}/answer",
        MEMBERS,
        {"typed:tail": "7", "file:none": b"", "instance": ""},
    ),
    Entry("POST /assignments/{hidden}/answer", STAFF, {"typed:solution.py": "x = 1"}),
    Entry("POST /assignments/{quiz}/answer", OWNER_AND_STAFF, {"earlier": "{submission}"}),
    Entry("POST /assignments/{lab}/draft", OWNER_ALONE, DRAFT | {"instance": "{instance}"}, 409),
    Entry("POST /assignments/{lab}/run", OWNER_ALONE, {"instance": "{instance}"}, 409),
    Entry("GET /assignments/{lab}/run", MEMBERS),
    Entry("POST /assignments/{lab}/run/stop", MEMBERS),
    Entry("POST /assignments/{lab}/choice", OWNER_ALONE, {"instance": "{instance}"}, 409),
    Entry("POST /assignments/{quiz}/practice", MEMBERS),
    Entry("GET /sitting", MEMBERS),
    Entry("GET /sitting?as={owner}", STAFF),
    Entry("POST /assignments/{sat}/start", MEMBERS, {"code": "{markup}"}),
    Entry("GET /assignments/{sat}/clock", MEMBERS),
    Entry("GET /assignments/{sat}/clock?as={owner}", STAFF),
    Entry("GET /assignments/{sat}/answer?as={owner}", STAFF),
    Entry("POST /assignments/{sat}/leave", OWNER_ALONE, {"instance": "{sat_instance}"}, 409),
    Entry("GET /assignments/{sat}/finish", MEMBERS),
    Entry("POST /assignments/{sat}/finish", MEMBERS),
    Entry("GET /submissions/{submission}", OWNER_AND_STAFF),
    Entry("GET /submissions/{submission}?as={owner}", STAFF),
    Entry("GET /submissions/{submission}/files", OWNER_AND_STAFF),
    Entry("GET /submissions/{submission}/figures/{figure}", OWNER_AND_STAFF),
    Entry("GET /instances/{instance}/handout", OWNER_AND_STAFF),
    Entry("GET /instances/{instance}/notebook", OWNER_AND_STAFF),
    Entry("GET /instances/{instance}/draft/{draft_file}", OWNER_AND_STAFF),
    Entry("GET /instances/{pictured}/pictures/{picture}", OWNER_AND_STAFF),
    Entry("GET /instances/{pictured}/files/{given}", OWNER_AND_STAFF),
    Entry("POST /assignments/{lab}/typeset", MEMBERS, {"question": "variance_20", "text": "1"}),
    Entry("GET /instances/{instance}/references/{figure}", STAFF),
    Entry("GET /exports?q=sample&section=&state=&assignment=", STAFF),
    Entry("GET /exports/grades?by=outcome&format=json&q=sample", STAFF),
    Entry("GET /grade", MEMBERS),
    Entry("GET /syllabus", STAFF),
    Entry("POST /syllabus", INSTRUCTORS, CATEGORY | {"name": "{category}", "was:weight": "40"}),
    Entry("POST /columns", INSTRUCTORS, {"id": "{column}", "max_score": 10, "file": SCORES}),
    Entry("GET /columns/{column}?student={owner}", STAFF),
    Entry("POST /columns/{column}", INSTRUCTORS, {"title": "{markup}", "max_score": 10}),
    Entry("POST /columns/{column}/scores", INSTRUCTORS, OVERRIDE | {"student": "{owner}"}),
    Entry("POST /exports/backup", INSTRUCTORS),
    Entry("POST /exports/next-term", INSTRUCTORS, {"shift_days": 182}),
    Entry("POST /exports", STAFF, {"export": EXPORT, "column:hoeffding-bound": "Lab One"}),
    Entry("GET /work/{lab}?student={owner}&submission={submission}", STAFF),
    Entry(
        "POST /work/{spare}/override",
        INSTRUCTORS,
        OVERRIDE | {"student": "{owner}", "kind": "score"},
    ),
    Entry("GET /marking", STAFF),
    Entry("POST /marking/names", STAFF, BACK | {"names": "shown"}),
    Entry("GET /marking/{lab}/{paragraph}", STAFF),
    Entry("GET /mark/{submission}/{paragraph}", STAFF),
    Entry("POST /mark/{submission}/{paragraph}", STAFF, MARK | {"item": "{item}"}),
    Entry("POST /mark/{submission}/{marked}/undo", STAFF, {"version": "{marked_version}"}),
    Entry("POST /submissions/{submission}/comments", STAFF, BACK | COMMENT),
    Entry("POST /comments/{comment}/delete", STAFF, BACK),
    Entry("GET /work/{lab}/zip", STAFF),
    Entry("POST /rubrics/{lab}/{figure}", STAFF, BACK | ITEM),
    Entry("POST /rubric-items/{item}", STAFF, BACK | ITEM),
    Entry("POST /rubric-items/{item}/delete", STAFF, BACK),
    Entry("GET /insight?assignment={lab}", STAFF),
    Entry("GET /audit?person={owner}&assignment=&before=0", INSTRUCTORS),
    Entry("GET /policy", STAFF),
    Entry("POST /course", INSTRUCTORS, COURSE),
    Entry("GET /policy/{spare}", STAFF),
    Entry("POST /policy/{spare}", INSTRUCTORS, POLICY),
    Entry("POST /policy/{lab}/release", INSTRUCTORS, {"release": "on"}),
    Entry("POST /policy/{spare}/extensions", INSTRUCTORS, BACK | EXTENSION),
    Entry("GET /assignments/{quiz}/solutions", STAFF, refusal=409),
    Entry("POST /person/accommodation", INSTRUCTORS, ACCOMMODATION | {"id": "{started}"}),
    Entry("GET /revisions/{spare}", STAFF),
    Entry("GET /revisions/{spare}/{first}/key?seed=1", STAFF),
    Entry("GET /revisions/{spare}/{first}/key/file?seed=1&name={given}", STAFF),
    Entry("GET /revisions/{spare}/{first}/files", INSTRUCTORS),
    Entry("POST /revisions/{spare}/adjust", INSTRUCTORS, {"note": "{markup}", "points:bias2": 3}),
    Entry("POST /revisions/{spare}/void", INSTRUCTORS, VOID),
    Entry("POST /revisions/{voided}/publish", INSTRUCTORS, {"revision": 1}),
    Entry("POST /work/{quiz}/reissue", INSTRUCTORS, REISSUE),
    Entry("POST /policy/{spare}/regrade", INSTRUCTORS),
    Entry("GET /regrades/{regrade}", INSTRUCTORS),
    Entry("GET /regrades/{regrade}/key?seed=1", INSTRUCTORS),
    Entry("GET /regrades/{regrade}/key/file?seed=1&name={given}", INSTRUCTORS),
    Entry("POST /regrades/{regrade}", INSTRUCTORS, {"apply": "on"}),
    Entry("GET /exams", STAFF),
    Entry("GET /new-exam", INSTRUCTORS),
    Entry("POST /new-exam", INSTRUCTORS, EXAM | {"question": "{quiz}:tail"}),
    Entry("GET /exams/{exam}", STAFF),
    Entry("GET /exams/{exam}/questions", INSTRUCTORS),
    Entry("POST /exams/{unsat}/questions", INSTRUCTORS, {"question": "{quiz}:tail"}),
    Entry("POST /exams/{unsat}/delete", INSTRUCTORS),
    Entry("GET /exams/{exam}/proctor?q=&section=&state=", STAFF),
    Entry("GET /exams/{exam}/sitting?student={owner}", STAFF),
    Entry("POST /exams/{exam}/time", INSTRUCTORS, SITTER | {"minutes": 1}),
    Entry("POST /exams/{exam}/end", INSTRUCTORS, SITTER),
    Entry("POST /exams/{exam}/retake", INSTRUCTORS, {"student": "{newcomer}"}),
    Entry("POST /exams/{exam}/retake/withdraw", INSTRUCTORS, {"student": "{retaker}"}),
    Entry("POST /exams/{exam}/again", STAFF),
    Entry("GET /exams/{exam}/gap?q=&section=&sort=gap", STAFF),
    Entry("GET /exams/{exam}/gap?student={owner}", STAFF),
    Entry("GET /people?q=sample", STAFF),
    Entry("GET /person?id={owner}", STAFF),
    Entry("POST /person", INSTRUCTORS, NEW_TA),
    Entry("POST /person", INSTRUCTORS, NEW_TA | {"role": "student", "section": "A"}),
    Entry("POST /person/link", STAFF, {"id": "{newcomer}"}),
    Entry("POST /person/link", INSTRUCTORS, {"id": "{colleague}"}),
    Entry(
        "POST /person/details", INSTRUCTORS, {"id": "{newcomer}", "section": "A", "was:section": ""}
    ),
    Entry("POST /person/rename", INSTRUCTORS, {"id": "{newcomer}", "new_id": "{new_id}-b"}),
    Entry("POST /person/restore", INSTRUCTORS, {"id": "{newcomer}"}),
    Entry("POST /person/drop", INSTRUCTORS, {"id": "{newcomer}"}),
    Entry("POST /person/revoke", INSTRUCTORS, {"id": "{newcomer}"}),
    Entry("POST /person/export", INSTRUCTORS, {"id": "{owner}"}),
    Entry("POST /person/erase", INSTRUCTORS, {"id": "{newcomer}", "confirmation": "{newcomer}"}),
    Entry("POST /person/unmatch", INSTRUCTORS, {"id": "{newcomer}"}),
    Entry("GET /lms", STAFF),
    Entry("POST /lms/platforms", INSTRUCTORS, PLATFORM),
    Entry("POST /lms/platforms/{platform}/remove", INSTRUCTORS),
    Entry("POST /lms/courses/{unlinked}/link", INSTRUCTORS),
    Entry("POST /lms/courses/{unlinked}/zeros", INSTRUCTORS),
    Entry("POST /lms/courses/{unlinked}/unlink", INSTRUCTORS),
    Entry("POST /lms/courses/{linked}/roster", INSTRUCTORS, {"previewed": "", "apply": "yes"}),
    Entry("GET /lms/people", INSTRUCTORS),
    Entry("POST /lms/people", INSTRUCTORS, {"id": "{unclear}", "rest": "match"}),
    Entry("POST /lms/excusals", INSTRUCTORS, {"done:1:1": "excused"}),
    Entry("POST /lms/retry", STAFF),
    Entry("GET /roster", INSTRUCTORS),
    Entry("POST /roster", INSTRUCTORS, {"file": ROSTER, "id": "1", "name": "name"}),
    Entry("GET /invitations", STAFF),
    Entry("POST /invitations/mail", STAFF),
    Entry("POST /invitations/file", STAFF, {"format": "xlsx"}),
    Entry("POST /invitations/lms", STAFF, {"export": EXPORT}),
]

# Another site sends the browser to these. What it brings counts, and no session does.
ARRIVALS = [
    Entry("GET /lti/jwks", ANYONE),
    Entry("GET /lti/login?iss={lms_url}&login_hint=a&client_id=", ANYONE),
    Entry("POST /lti/login", ANYONE, LOGIN),
    Entry("POST /lti/launch", ANYONE, {"id_token": "{id_token}", "state": "{launch_state}"}),
    Entry("POST /lti/launch", frozenset(), {"id_token": "", "state": ""}, 401),
    Entry("POST /lti/choose", ANYONE, {"ticket": "{ticket}", "assignment": "{quiz}"}),
    Entry("POST /lti/choose", frozenset(), {"ticket": "", "assignment": "{quiz}"}, 403),
    Entry("GET /campus/sign-in?next=/account", ANYONE),
    Entry("GET /campus/callback?state=a&code=b&iss=", frozenset(), refusal=401),
]

ENTRIES = [*OPEN, *API, *PAGES, *ARRIVALS]
