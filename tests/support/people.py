"""Looking at people, and giving them what no route gives."""

import contextlib

from sqlmodel import select

from genserver.db.connect import connect
from genserver.db.models import Draft, Instance
from genserver.features.people import accounts
from support import loopback
from support.pages import fields_of, parsed

PASSWORD = "a sample password"


def listed(term, login):
    """None if no one has the id."""
    return next((each for each in term.ta.send("GET", "/people") if each["id"] == login), None)


def link_for(staff, person):
    return staff.send("POST", "/invitations", {"ids": [person.login]})[0]["link"]


def set_password(staff, person, password=PASSWORD):
    assert loopback.post(link_for(staff, person), data={"password": password}).status_code == 303


def sign_in(person, password=PASSWORD):
    return person.request("POST", "/tokens", json={"id": person.login, "password": password})


def imported(term, text, query="", status=None):
    return term.instructor.send("POST", f"/roster?{query}", content=text, status=status)


def add_draft(term, student, field, content, file_name=""):
    student.handout("quiz")
    with contextlib.closing(connect(term.settings)) as database, database.writing() as session:
        person = accounts.require(session, student.login)
        graded = select(Instance.id).filter_by(person_id=person.id, assignment="quiz", number=0)
        whose = {"person_id": person.id, "instance_id": session.exec(graded).one()}
        session.add(Draft(field=field, file_name=file_name, content=content, **whose))


def form_on(reply, id):
    """Where it goes and what it would send, with its lists as they stand."""
    form = parsed(reply).find("form", id=id)
    chosen = {
        each["name"]: (each.find("option", selected=True) or each.option)["value"]
        for each in form("select")
    }
    return form["action"], fields_of(form) | chosen


def press(browser, reply, id, /, **typed):
    """A value of None unticks a box."""
    action, fields = form_on(reply, id)
    sent = {name: value for name, value in (fields | typed).items() if value is not None}
    return browser.post(action, data=sent)
