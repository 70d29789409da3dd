"""Staff get the role that the LMS means, keep one that was set by hand, and leave with the LMS."""

import pytest

from support import loopback
from support.lms import ASSISTANT, INSTRUCTOR, LEARNER, cause_of, sample_lms, who_is
from support.pages import parsed, signed_in
from support.server import SAMPLE_COURSE
from support.term_work import quiz, x_of

pytestmark = pytest.mark.slow


def state_of(instructor, login):
    (found,) = (each for each in instructor.send("GET", "/people") if each["id"] == login)
    return found["role"] if found["active"] else "dropped"


def set_by_hand(instructor, login, role):
    instructor.send("POST", "/staff", {"id": login, "name": "Sample", "role": role})


@pytest.mark.parametrize("product", ["moodle", None])
@pytest.mark.parametrize("first", ["launch", "roster"])
def test_moodles_non_editing_teacher_is_a_ta_whichever_comes_first(term, lms, first, product):
    user = lms.add_non_editing_teacher()
    lms.product = product
    if first == "roster":
        lms.synchronize(term.instructor)
    login, role = who_is(lms.launch(user))
    lms.synchronize(term.instructor)
    assert (role, state_of(term.instructor, login)) == ("TA", "ta")
    assert who_is(lms.launch(user)) == (login, "TA")
    assert who_is(lms.launch(lms.teacher))[1] == "Instructor"
    lms.members[user]["roles"] = [INSTRUCTOR]
    assert who_is(lms.launch(user)) == (login, "Instructor")


def test_one_who_was_listed_as_a_student_becomes_a_ta_unless_work_is_at_stake(term, lms):
    idle, working = term.enrol(), term.enrol()
    working.submit("quiz", quiz(x_of(working, "quiz")))
    users = [lms.add_non_editing_teacher(number=each.login) for each in (idle, working)]
    lms.synchronize(term.instructor)
    assert who_is(lms.launch(users[0])) == (idle.login, "TA")
    assert idle.get("/me").status_code == 401  # A student's token does not become a TA's.
    assert cause_of(lms.launch(users[1])) == "unclear"
    assert state_of(term.instructor, working.login) == "student"


def test_without_its_roster_moodle_makes_no_new_instructor_and_unmakes_none(lms):
    user = lms.add_non_editing_teacher()
    lms.launch(lms.teacher)
    lms.meddle = lambda _, path, respond: (503, {}) if path == "/members" else respond()
    assert [who_is(lms.launch(each))[1] for each in (user, lms.teacher)] == ["TA", "Instructor"]


def test_a_role_set_by_hand_stays(term, lms):
    helper = lms.add_non_editing_teacher()
    for user, role, shown in ((lms.teacher, "ta", "TA"), (helper, "instructor", "Instructor")):
        login, _ = who_is(lms.launch(user))
        set_by_hand(term.instructor, login, role)
        for roles in ([ASSISTANT], [INSTRUCTOR], [LEARNER if user == helper else INSTRUCTOR]):
            lms.members[user]["roles"] = roles
            lms.synchronize(term.instructor)
            assert state_of(term.instructor, login) == role
            assert who_is(lms.launch(user)) == (login, shown)


def test_staff_who_leave_the_lms_course_lose_access_and_come_back_with_it(term, lms):
    lms.product = "canvas"
    users = [lms.add(role) for role in (ASSISTANT, INSTRUCTOR, ASSISTANT, ASSISTANT)]
    launches = list(map(lms.launch, users))
    logins = [who_is(each)[0] for each in launches]
    assert ("GET", "/members") not in lms.requests  # Canvas's launch says all.
    removed = lms.members.pop(users[0])
    lms.members[users[1]]["status"] = "Inactive"
    lms.members[users[2]]["roles"] = [LEARNER]
    term.instructor.send("POST", f"/people/{logins[3]}/drop")
    with signed_in(term.instructor) as staff:
        assert "Dropped: 3" in parsed(staff.post(f"{lms.path}/roster")).text
    lms.synchronize(term.instructor)
    assert {state_of(term.instructor, login) for login in logins} == {"dropped"}
    for launch in launches:
        assert loopback.get(f"{term.url}/account", cookies=launch.cookies).status_code == 303
    assert state_of(term.instructor, term.ta.login) == "ta"  # Never came from the LMS.
    lms.members[users[0]] = removed
    lms.synchronize(term.instructor)
    assert [state_of(term.instructor, login) for login in logins] == ["ta", *["dropped"] * 3]


def test_the_last_instructor_stays_and_an_empty_list_drops_no_one(course):
    course.serve("--course", SAMPLE_COURSE)
    instructor = course.enrol("instructor")
    with sample_lms(course.url, instructor) as lms:
        own = lms.add(INSTRUCTOR, number=instructor.login)
        colleague, _ = who_is(lms.launch(lms.teacher))
        assert who_is(lms.launch(own))[0] == instructor.login
        lms.members.clear()
        with signed_in(instructor) as staff:
            assert staff.post(f"{lms.path}/roster").status_code == 400
        lms.add()
        lms.synchronize(instructor).raise_for_status()
    assert [state_of(instructor, it) for it in (instructor.login, colleague)] == [
        "instructor",
        "dropped",
    ]


def test_staff_of_another_linked_course_keep_their_access_and_their_higher_role(term, lms):
    login, _ = who_is(lms.launch(lms.teacher))
    first, lms.context = lms.path, "sample-second-section"
    lms.link(term.instructor)
    lms.members[lms.teacher]["roles"] = [ASSISTANT]
    assert who_is(lms.launch(lms.teacher)) == (login, "Instructor")
    del lms.members[lms.teacher]
    lms.add()
    lms.synchronize(term.instructor)
    assert state_of(term.instructor, login) == "instructor"
    with signed_in(term.instructor) as staff:
        staff.post(f"{first}/unlink")
