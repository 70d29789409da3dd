"""Exams for tests."""


def make_timed(course, assignment, minutes=30, code=""):
    """Any assignment is sat as an exam once its policy has minutes. That is quicker than making one."""
    course.run("policy", assignment, "--attempts", "0", "--practice", "off")
    course.sql(
        f"UPDATE policy SET minutes = {minutes}, code = '{code}' WHERE assignment = '{assignment}'"
    )


def start(user, exam, code=None, status=None):
    return user.send("POST", f"/assignments/{exam}/start", {"code": code}, status)


def clock_of(user, exam):
    return user.send("GET", f"/assignments/{exam}/sitting")
