"""A sample class in mid-term, with something to show on every page."""

from types import SimpleNamespace

from gengrader.assignments.key import Key
from gengrader.core.instance import StoredInstance, restore
from gengrader.core.pictures import render_png
from gengrader.verify.samples import examples, write_answers
from support.similar import original_and_copy
from support.term_work import from_now
from support.work import BIAS_VARIANCE, COURSE, HOEFFDING, LAB, right_work

NAMES = ["Sample Student A", "예시 학생 나", "Sample Student C", "예시 학생 라", "Sample Student E"]
NAMES += ["예시 학생 바", "Sample Student G", "예시 학생 아"]


def instance_of(student, id):
    files = student.handout(id)
    return StoredInstance(files["instance.json"].decode(), files["data.npz"])


def mistaken_work(student, id, mistake):
    assignment = COURSE[id]
    example = next(e for e in examples(assignment) if f"wrong:{mistake}" in e.expected.values())
    variant = next(v for v in assignment.variants if v.mistake.id == mistake)
    key = Key(assignment, restore(instance_of(student, id)))
    return example.files | write_answers(assignment, key.mistaken(variant))


def lab_work(student):
    stored = instance_of(student, LAB)
    figures = {q.file: render_png(q.reference, restore(stored)) for q in COURSE[LAB].marked[:2]}
    advice = b"A sample paragraph: the gap between the two curves is estimation error."
    return right_work(LAB, stored) | figures | {"outputs/conclusion.md": advice}


def stage_exam(instructor, finished, sitting):
    groups = [{"questions": [f"{HOEFFDING}:tail"]}]
    groups.append({"questions": [f"{BIAS_VARIANCE}:bias2,variance"], "pick": 1})
    new = {"title": "Sample midterm", "minutes": 600, "code": "tulip", "groups": groups}
    id = instructor.send("POST", "/exams", new)["id"]
    instructor.send("PATCH", f"/assignments/{id}/policy", {"hidden": False})
    for student in (finished, sitting):
        student.send("POST", f"/assignments/{id}/start", {"code": "tulip"})
    finished.submit(id, {"answers.yaml": b"tail: 0.5"})
    finished.send("POST", f"/assignments/{id}/finish")
    return id


def stage(course):
    course.serve()
    instructor = course.enrol("instructor", "Sample Instructor", password_hash="unused")
    instructor.send(
        "PATCH", "/course", {"name": "Machine Learning (sample)", "timezone": "Asia/Seoul"}
    )
    students = [
        course.enrol(name=name, section="AB"[n % 2], email=f"sample{n}@example.edu")
        for n, name in enumerate(NAMES)
    ]
    learner, copier, source, *others = students
    mistaken = learner.submit(HOEFFDING, mistaken_work(learner, HOEFFDING, "rounded-down"))
    learner.submit(HOEFFDING, learner.right_work(HOEFFDING))
    for student in (source, *others[:2]):
        student.submit(HOEFFDING, student.right_work(HOEFFDING))
    for again in range(4):
        copier.submit(HOEFFDING, source.right_work(HOEFFDING) | {"notes.py": b"#" * again})
    alike = [
        student.submit(HOEFFDING, student.right_work(HOEFFDING) | files)["id"]
        for student, files in zip(others[:2], original_and_copy(), strict=True)
    ]
    policy = {"due": from_now(), "late_penalty": 10, "closes": from_now(days=3)}
    instructor.send("PATCH", f"/assignments/{HOEFFDING}/policy", policy)
    latecomer = others[2]
    latecomer.submit(HOEFFDING, mistaken_work(latecomer, HOEFFDING, "rounded-down"))
    for n, student in enumerate(students[:6]):
        work = student.right_work(BIAS_VARIANCE)
        student.submit(BIAS_VARIANCE, work if n % 3 else {"solution.py": work["solution.py"]})
    labs = [student.submit(LAB, lab_work(student)) for student in students[:2]]
    for text, points in (("Complete and labelled", 7), ("A curve or a label is missing", 4)):
        item = {"text": text, "points": points}
        instructor.send("POST", f"/assignments/{LAB}/rubrics/validation_curves", item)
    instructor.send("PATCH", f"/assignments/{LAB}/policy", {"due": from_now(days=9), "weight": 2})
    instructor.send(
        "PATCH", "/assignments/learning-feasibility/policy", {"opens": from_now(days=7)}
    )
    learner.handout("vc-dimension")
    closed = {"due": from_now(), "closes": from_now(), "solutions": "after-close"}
    instructor.send("PATCH", "/assignments/vc-dimension/policy", closed)
    excusal = {"excused": True, "reason": "A sample reason"}
    instructor.send("PUT", f"/assignments/{HOEFFDING}/overrides/{students[-1].login}", excusal)
    extension = {"student": others[3].login, "until": from_now(days=2)}
    instructor.send("POST", f"/assignments/{HOEFFDING}/extensions", extension)
    exam = stage_exam(instructor, source, others[1])
    regrade = instructor.send("POST", f"/assignments/{BIAS_VARIANCE}/regrades")["id"]
    return SimpleNamespace(**locals())
