"""`gencli` sends what the server would find in a zip of the same folder."""

import pytest

from gencli.handout import Manifest
from gencli.submission_files import collect
from support.documents import xlsx
from support.zips import notebook_of

SEND = [["solution.py", "solution.ipynb"], ["answers.yaml"], ["outputs/learning_curves.png"]]
SEND += [["outputs/val_mse.csv", "outputs/val_mse.xlsx"], ["outputs/conclusion.md"]]
MANIFEST = Manifest("lab", "1", SEND, ["f"], {}, 100, 100_000, 10_000, False, ["a", "b"])
CODE = "import mine\ndef f(x):\n    return x"
PRIVATE = {"diary.odt": b"Dear", "settings": b"{}", "budget.xlsx": xlsx(Rent=[[1]])}
PRIVATE |= {"learning.png": b"selfie", "conclusion.zip": b"PK", "val_mse.npy": bytes(10_001)}


@pytest.mark.parametrize(
    "work",
    [
        {"solution.py": b"def f(x): return 0", "hw3.ipynb": notebook_of(CODE)},
        {"answers.yaml": b"a: 1", "answers_2026001.yaml": b"a: 1\nb: 2"},
        {"solution.txt": CODE.encode(), "hw3_answers.md": b"a: 1"},
        {"hw/과제3": notebook_of(CODE), "hw/mine.py": b"x = 1", "hw3.v2": notebook_of(CODE)},
        {"learning_curve.png": b"picture", "results.xlsx": xlsx(val_mse=[[1]])},
        {"learning_curves": b"picture", "val_mse.numbers": b"table", "conclusion.odt": b"text"},
    ],
)
def test_work_is_sent_under_any_ending_and_nothing_private(tmp_path, work):
    (tmp_path / "hw").mkdir()
    for name, content in (work | PRIVATE).items():
        (tmp_path / name).write_bytes(content)
    assert collect(tmp_path.resolve(), MANIFEST, [], [], {}) == work
