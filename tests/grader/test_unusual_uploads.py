"""Shared workbooks, first tries, and files whose endings were not asked for."""

import dataclasses

import pytest

from gengrader import Figure
from gengrader.grading import grade
from gengrader.handout.offline.finding import candidates
from gengrader.matching.names import as_meant, is_clutter, stem_of
from gengrader.matching.parts import match_files
from gengrader.matching.settling import with_chosen
from gengrader.matching.wanted import Wanted, wanted_by
from support.documents import xlsx
from support.work import COURSE, HOEFFDING, LAB, instance, right_work
from support.zips import notebook_of

WORK = right_work(LAB, instance(LAB))
TRAIN, VAL = (
    [line.split(",") for line in WORK[f"outputs/{id}.csv"].decode().split()]
    for id in ("train_mse", "val_mse")
)


def found(wanted, files):
    matches = match_files(wanted, with_chosen(files, []))
    return {part: match.path or match.rivals for part, match in matches.items()}


def tables_from(sandbox, files):
    result = grade(COURSE[LAB], instance(LAB), with_chosen(files, []), 0, sandbox)
    return [check for check in result.checks if check.id in ("train_mse", "val_mse")]


def test_only_so_many_suffixes_are_taken_off_a_name():
    assert stem_of("Copy of Copy of solution - Copy (2) (1).py") == "solution"
    assert as_meant("f" + " 1" * 95) == "f" + " 1" * 89
    assert is_clutter("hw/Icon\r")


@pytest.mark.parametrize(
    ("name", "sheets"),
    [
        ("results.xlsx", {"val_mse": VAL, "train_mse": TRAIN}),
        ("train_mse_val_mse.xlsx", {"Train": TRAIN, "Validation": VAL}),
        ("outputs/train_mse.xlsx", {"Sheet1": TRAIN, "Val MSE": VAL}),
    ],
)
def test_one_workbook_holds_both_tables(sandbox, name, sheets):
    checks = tables_from(sandbox, {name: xlsx(**sheets)})
    assert [check.verdict for check in checks] == ["correct", "correct"]


def test_a_sheet_is_never_graded_as_another_table(sandbox):
    train, val = tables_from(sandbox, {"train_mse.xlsx": xlsx(Sheet1=TRAIN)})
    assert (train.verdict, val.verdict) == ("correct", "missing")
    train, val = tables_from(sandbox, {"val_mse.xlsx": xlsx(train_mse=TRAIN)})
    assert (train.verdict, val.verdict) == ("correct", "malformed")
    assert "val_mse.xlsx" in val.message.en and "named for another question" in val.message.en


BEGUN = "def f(x):\n    return 0\ndef g(x):\n    raise NotImplementedError\n"
WHOLE = "def f(x):\n    return x\ndef g(x):\n    return x\n"


@pytest.mark.parametrize(
    ("files", "meant"),
    [
        ({"hw3.ipynb": notebook_of(WHOLE).decode()}, ["hw3.ipynb", "solution.py"]),
        ({"solution_final.py": WHOLE}, ["solution.py", "solution_final.py"]),
        ({"solution.py": WHOLE, "solution_old.py": BEGUN}, ["solution.py"]),
        ({"solution.py": "", "solution.txt": WHOLE}, ["solution.txt"]),
        ({"solution.py": "", "hw3.v2": notebook_of(WHOLE).decode()}, ["hw3.v2"]),
    ],
)
def test_a_first_try_does_not_beat_finished_code(files, meant):
    files = {"solution.py": BEGUN} | files
    assert candidates(files, ["f", "g"]) == meant
    wanted = Wanted({"solution.py": ["solution.py", "solution.ipynb"]}, ["f", "g"])
    sent = {path: text.encode() for path, text in files.items()}
    assert found(wanted, sent)["solution.py"] == (meant if meant[1:] else meant[0])
    if files["solution.py"]:  # Stored work that was never asked about.
        assert match_files(wanted, sent)["solution.py"].path == "solution.py"


def test_a_first_try_does_not_beat_a_full_answer_sheet():
    wanted = Wanted({"answers.yaml": ["answers.yaml"]}, typed=["a", "b"])
    files = {"answers.yaml": b"a: 1\nb:", "answers_2026001.yaml": b"a: 1\nb: 2"}
    assert found(wanted, files)["answers.yaml"] == list(files)
    assert match_files(wanted, files)["answers.yaml"].path == "answers.yaml"
    assert found(wanted, files | {"answers.yaml": b"a: 3\nb: 4"})["answers.yaml"] == "answers.yaml"


def test_code_and_answers_are_graded_under_other_endings(sandbox):
    work = right_work(HOEFFDING, instance(HOEFFDING))
    files = {"solution.txt": work["solution.py"], "hw3_answers.md": work["answers.yaml"]}
    assert grade(COURSE[HOEFFDING], instance(HOEFFDING), files, 0, sandbox).score == 100_000


@pytest.mark.parametrize(
    "names",
    [
        {"val_mse": "hw3_val_mse.txt", "learning_curves": "learning_curves"},
        {"learning_curves": "learning_curves.jfif", "validation_curves": "validation_curves.eps"},
        {"validation_curves": "validation_curves.docx", "conclusion": "conclusion.odt"},
        {"conclusion": "conclusion.hwp", "val_mse": "val_mse.numbers"},
        {"train_mse": "train.csv", "val_mse": "val.csv"},
        {"train_mse": "mse_train.csv", "val_mse": "mse_val.csv"},
    ],
)
def test_a_file_goes_to_the_question_that_it_is_named_for(names):
    files = {name: name.encode() for name in names.values()}
    parts = found(wanted_by(COURSE[LAB]), files | {"outputs/conclusion.md": b"<!-- Write. -->"})
    assert {id: parts[id] for id in names} == names


def test_another_ending_displaces_nothing_and_a_programs_numbering_tells_nothing():
    figures = [Figure("plot1", 1, ""), Figure("plot2", 1, "")]
    wanted = wanted_by(dataclasses.replace(COURSE[HOEFFDING], questions=figures))
    assert found(wanted, {"plot1.png": b"a", "plot1.npy": b"b"})["plot1"] == "plot1.png"
    assert found(wanted, {"Figure_1.png": b"a"})["plot1"] == ["Figure_1.png"]
