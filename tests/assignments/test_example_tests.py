"""`pytest` in a handout, on a computer that has only pytest and NumPy."""

import ast
import json
import sys

import pytest

from gengrader.handout.files import handout_files
from gengrader.handout.offline.discovery import candidates
from gengrader.matching.code import find_code
from gengrader.matching.deliverables import Deliverables
from gengrader.matching.selection import with_chosen
from support.server import run
from support.work import COURSE, HOEFFDING, instance, right_work

HANDOUT = handout_files(COURSE[HOEFFDING], instance(HOEFFDING), "en")
RIGHT = right_work(HOEFFDING, instance(HOEFFDING))["solution.py"].decode()
FUNCTIONS = [function.id for function in COURSE[HOEFFDING].functions]
FIRST, ALL_PASS = FUNCTIONS[0], f"{len(FUNCTIONS)} passed"
# What a student's computer may lack, Windows' included.
BARE = """
import signal, sys, pytest
sys.modules |= dict.fromkeys(["gengrader", "bs4", "resource", "IPython", *sys.argv[1:]])
del signal.setitimer, signal.SIGPROF, signal.SIGALRM
sys.exit(pytest.main(["-q", "-p", "no:cacheprovider"]))
"""


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


@pytest.fixture
def pytest_with(tmp_path):
    def printed(files, status=0, without=("pandas", "sympy", "scipy", "matplotlib")):
        (tmp_path / "outputs").mkdir()
        for name, content in (HANDOUT | files).items():
            if not name.endswith("/"):
                data = content.encode() if isinstance(content, str) else content
                (tmp_path / name).write_bytes(data)
        alone = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-B", "-c", BARE, *without]
        return run(command, status=status, cwd=tmp_path, env=alone).stdout

    return printed


def test_a_colab_notebook_is_tested_and_its_experiments_harm_nothing(pytest_with, tmp_path):
    work = notebook(
        "!pip install tqdm\n%matplotlib inline\nimport matplotlib.pyplot as plt",
        "from google.colab import drive\ndrive.mount('/content/drive')",
        "%%writefile helper.py\nwhile True: pass\ndef same(x):\n    return x",
        "def unfinished(:\n    print(f'{x}')",
        "import helper, json\nstate = [json.load(open('instance.json'))]",
        "%%time\n" + RIGHT,
        f"plain = {FIRST}\ndef {FIRST}(*given):\n"
        "    open('outputs/table.csv', 'w').write(str(state[0]))\n    return helper.same(plain(*given))",
        "state.append(input('How many?'))",
        "with open('outputs/table.csv', 'w') as table:\n    while True: state.reverse()",
        "plt.plot([1])\nplt.show()\nwhile True: pass",
    )
    printed = pytest_with({"Untitled3.ipynb": work, "outputs/table.csv": "1,2"})
    assert ALL_PASS in printed and "These tests ran Untitled3.ipynb." in printed
    assert "code cell 4, line 1: SyntaxError" in printed
    assert "code cell 8, line 1: EOFError" in printed
    assert "code cell 9, line 2: it takes too long" in printed
    assert (tmp_path / "outputs/table.csv").read_text() == "1,2"


def test_a_failure_shows_the_students_own_line(pytest_with):
    work = notebook(RIGHT, f"def {FIRST}(*given):\n    return 1 / 0  # Here.")
    printed = pytest_with({"solution.ipynb": work}, status=1)
    assert "return 1 / 0  # Here." in printed and "These tests ran solution.ipynb." in printed


def test_a_series_and_a_sympy_number_are_answers_in_a_script_from_windows(pytest_with):
    wrappers = ["pd.Series([{}], index=['답'])", "pd.DataFrame([[{}]])", "sympy.sympify({})"]
    work = RIGHT + "\nimport pandas as pd, sympy\n"
    for name, wrapper in zip(FUNCTIONS, wrappers, strict=False):
        work += f"{name} = lambda *given, f={name}: {wrapper.format('f(*given)')}\n"
    saved = work.replace("\n", "\r\n").encode("cp949", "replace")
    printed = pytest_with({"outputs/hw3 (2).py": saved}, without=())
    assert ALL_PASS in printed and "These tests ran outputs/hw3 (2).py." in printed


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (
            {"a.py": RIGHT + "x = 1", "b.ipynb": notebook(RIGHT)},
            "holds your work: a.py, b.ipynb. Keep",
        ),
        ({"solution.py": "x = 1\ndef f(:"}, "solution.py, line 2: SyntaxError"),
        ({"solution.ipynb": "<html>"}, "solution.ipynb is damaged"),
    ],
    ids=["two files", "a syntax error", "no notebook"],
)
def test_what_cannot_be_tested_is_said_in_a_line(pytest_with, files, said):
    printed = pytest_with(files, status=2)
    assert said in printed and "load_solution.py" not in printed


STUB, WORK = "def f(x):\n    raise NotImplementedError", "def f(x):\n    return x"
OTHER = WORK.replace("x", "y")


@pytest.mark.parametrize(
    ("files", "meant"),
    [
        ({}, ["solution.py"]),
        ({"solution.py": WORK, "a.py": OTHER, "a.ipynb": notebook(OTHER)}, ["solution.py"]),
        ({"solution.ipynb": notebook(STUB, WORK), "hw3.py": WORK}, ["solution.ipynb"]),
        ({"hw3.py": WORK, "plots.py": "import hw3", "notes.ipynb": "?"}, ["hw3.py"]),
        ({"solution.py": "from mine import *", "mine.py": WORK}, ["solution.py"]),
        ({"solution.py": WORK, "plots.ipynb": notebook("import solution")}, ["solution.py"]),
        (
            {"solution.py": WORK, "a.ipynb": notebook("%%writefile solution.py\n" + WORK)},
            ["a.ipynb"],
        ),
        (
            {"solution.py": WORK, "solution.ipynb": notebook(OTHER)},
            ["solution.ipynb", "solution.py"],
        ),
        ({"solution.py": WORK, "solution (2).py": OTHER}, ["solution (2).py", "solution.py"]),
        ({"solution.py": WORK, "solution (2).py": WORK}, ["solution.py"]),
        ({"hw3/Untitled3.ipynb": notebook(WORK)}, ["hw3/Untitled3.ipynb"]),
        ({"solution.py": "def f(x):\n    pass", "hw3.py.txt": WORK}, ["hw3.py.txt"]),
        ({"hw3.py": "def f(x):\n    return ("}, ["hw3.py"]),
    ],
)
def test_the_file_that_is_tested_is_the_one_that_is_graded(files, meant):
    files = {"solution.py": STUB} | files
    assert candidates(files, ["f"]) == meant
    sent = with_chosen({path: text.encode() for path, text in files.items()}, [])
    match = find_code(Deliverables(functions=["f"]), sent)
    assert ([match.path] if match.path else match.rivals) == meant


def test_the_loader_needs_only_numpy_pytest_and_python_3_10():
    tree = ast.parse(HANDOUT["load_solution.py"], feature_version=(3, 10))
    modules = {n.module for n in ast.walk(tree) if isinstance(n, ast.ImportFrom)}
    modules |= {a.name for n in ast.walk(tree) if isinstance(n, ast.Import) for a in n.names}
    assert {name.split(".")[0] for name in modules} - sys.stdlib_module_names == {"numpy", "pytest"}
