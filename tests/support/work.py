"""The built-in course, and work to submit to it."""

import dataclasses
import functools
import textwrap
from pathlib import Path

from gengrader.assignments.issuing import issue
from gengrader.assignments.loading import load_assignment
from gengrader.core.instance import StoredInstance, restore, store
from gengrader.grading.submission import grade
from gengrader.sandbox.protocol import Calls, Job
from gengrader.verify.samples import honest_solutions, honest_submission
from genserver.features.catalog import course_folders, read_course

HOEFFDING = "hoeffding-bound"
LAB = "generalization-lab"
BIAS_VARIANCE = "bias-variance-decomposition"
COURSE = read_course(course_folders(None)).assignments


@functools.cache
def instance(id, seed=0):
    return store(issue(COURSE[id], seed))


def right_work(id, stored):
    solutions = honest_solutions(COURSE[id])
    plain = next(path for path in solutions if "scipy" not in path.read_text())
    return honest_submission(COURSE[id], plain, restore(stored))


def stored_in(folder):
    return StoredInstance(
        (folder / "instance.json").read_text(), (folder / "data.npz").read_bytes()
    )


def do_right_work(folder, id, stored=None):
    for name, content in right_work(id, stored or stored_in(folder)).items():
        (folder / name).write_bytes(content)


def checks_for(id, files, sandbox, seconds=None):
    assignment = COURSE[id]
    if seconds:
        hurried = [dataclasses.replace(f, seconds=seconds) for f in assignment.functions]
        assignment = dataclasses.replace(assignment, questions=hurried + assignment.answers)
    return {check.id: check for check in grade(assignment, instance(id), files, 0, sandbox).checks}


def call_in(sandbox, source, *arguments, seconds=5, seed=0, handout=None, **other_files):
    """The outcome of calling the source's `f` once."""
    sources = {"solution.py": textwrap.dedent(source)}
    sources |= {f"{name}.py": textwrap.dedent(text) for name, text in other_files.items()}
    files = {path: functools.partial(bytes, data) for path, data in (handout or {}).items()}
    job = Job("solution.py", sources, files, [Calls("f", [arguments], seconds)], seed)
    return sandbox.run(job)["f"]


RIDGE_FOLDER = Path(__file__).with_name("ridge") / "ridge"
RIDGE = """
import numpy as np
def ridge_fit(A, b, lam):
    return np.linalg.inv(A.T @ A + lam * np.eye(A.shape[1])) @ A.T @ b
def cv_error(X, y, lam, k):
    total = 0
    for fold in np.array_split(range(len(y)), k):
        w = ridge_fit(np.delete(X, fold, 0), np.delete(y, fold), lam)
        total += np.mean((y[fold] - X[fold] @ w) ** 2)
    return total / k
def shrink(rate): return 1 - rate / 2
def steps(rate): return int(np.log(0.001) / np.log(shrink(rate))) + 1
"""


def ridge_checks(source, sandbox, slice_seconds=None, folder=RIDGE_FOLDER):
    """For the sample assignment `ridge`, of which `RIDGE` is a right solution."""
    assignment = load_assignment(folder)
    stored, files = store(issue(assignment, 0)), {"solution.py": source.encode()}
    return {c.id: c for c in grade(assignment, stored, files, 0, sandbox, slice_seconds).checks}
