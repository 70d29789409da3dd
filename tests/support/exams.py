"""Exams for tests."""

from support.pages import fields_of, parsed
from support.server import eventually

CODE = "Blue Fox"
DOUBLING = """
from gengrader import Assignment, Count, Function, Mistake


def double(x):
    return 2 * x


assignment = Assignment(
    title="Doubling (sample)",
    statement="Your x is {{ x }}.",
    draw=lambda rng: {"x": rng.integers(1000, 10**6)},
    solve=lambda instance: {"twice": double(instance.x), "thrice": 3 * instance.x},
    questions=[
        Function(double, 50, "Twice x.", cases=lambda rng: [(3,), (7,)], seconds=1),
        Count("twice", 20, "Twice your x.", exposes=["squared"]),
        Count("thrice", 10, "Three times your x.", after=["twice"]),
    ],
    mistakes=[Mistake("squared", "Twice is not squared.", double=lambda x: x * x)],
)
"""
RIGHT_CODE, WRONG_CODE = "def double(x):\n    return x + x\n", "def double(x):\n    return x * x\n"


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


def sitting_of(course, user, exam, columns):
    """Those columns of their current sitting."""
    ((*found,),) = course.sql(
        f"SELECT {columns} FROM sitting JOIN person ON person.id = person_id "
        f"WHERE login = '{user.login}' AND assignment = '{exam}' AND is_current"
    )
    return found


def settled(course, user, exam):
    """Their submissions, once their sitting has been handed in and all is graded."""
    eventually(lambda: not sitting_of(course, user, exam, "is_open")[0])
    ids = [it["id"] for it in user.send("GET", f"/submissions?assignment={exam}")]
    return [user.send("GET", f"/submissions/{id}?wait=60") for id in ids]


def type_in(client, exam, files=None, **texts):
    """Saves a draft as the page's script does. `code` is the editor's text."""
    form = fields_of(parsed(client.get(f"/assignments/{exam}/answer")).find("form", id="answers"))
    names = {name: "solution.py" if name == "code" else name for name in texts}
    fields = {name: form[name] for name in ("instance", "earlier")}
    for name, text in texts.items():
        fields |= {
            f"typed:{names[name]}": text,
            f"known:{names[name]}": form[f"typed:{names[name]}"],
        }
    return client.post(f"/assignments/{exam}/draft", data=fields, files=files)
