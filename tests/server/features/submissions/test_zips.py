"""A zip of the folder, as each system makes it, and the limits on one."""

import stat
import struct
import tracemalloc
import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gengrader.matching.deliverables import Deliverables
from genserver.core.errors import AppError
from genserver.core.limits import MAX_FILES, MAX_UPLOAD_BYTES, MAX_ZIP_ENTRIES
from genserver.features.submissions.zips import unpack_zips
from support.zips import with_entry_changed, without_the_utf8_flag, zip_of

PARTS = {"solution.py": ["solution.py", "solution.ipynb"], "answers.yaml": ["answers.yaml"]}
PARTS |= {"essay": ["outputs/essay.md", "outputs/essay.docx"], "plot": ["outputs/plot.png"]}
WANTED = Deliverables(PARTS, ["f"], ["x"])
DOCUMENT = zip_of({"word/document.xml": "<w/>", "solution.py": "inside a document"})
WORK = {"과제.py": b"def f(): ...", "answers.yaml": b"x: 1", "outputs/essay.docx": DOCUMENT}
PLAIN = zip_of({"solution.py": "x = 1\n" * 50, "answers.yaml": "x: 1"})
FLAGS, METHOD, UNPACKED_SIZE, OFFSET = 8, 10, 24, 42  # Fields of an entry.


def inside(folder, files):
    return {folder + name: content for name, content in files.items()}


def opened(data, **beside):
    return unpack_zips(WANTED, {"work.zip": data} | beside)


def refusal_of(data, name="work.zip"):
    with pytest.raises(AppError) as caught:
        unpack_zips(WANTED, {name: data})
    return caught.value.status, caught.value.message.en


def test_each_systems_zip_gives_the_same_files():
    clutter = ["__MACOSX/과제/._과제.py", "과제/.DS_Store", "과제/.ipynb_checkpoints/a.ipynb"]
    clutter += ["과제/__pycache__/a.py", "과제/env/pyvenv.cfg", "과제/env/bin/activate_this.py"]
    clutter += [
        "과제/README.md",
        "과제/test_examples.py",
        "과제/data.npz",
        "과제/handout.zip",
        "과제/",
    ]
    folder = inside("과제/", WORK) | dict.fromkeys(clutter, b"")
    mac = {unicodedata.normalize("NFD", name): content for name, content in folder.items()}
    windows = {name.replace("/", "\\"): content for name, content in folder.items()}
    for data in (
        zip_of(WORK, zipfile.ZIP_STORED),
        zip_of(inside("Drive-001/HW 3:4/", WORK)),
        zip_of(inside("C:/Users/sample/", WORK)),
        zip_of(mac),
        without_the_utf8_flag(mac, "utf-8"),
        without_the_utf8_flag(folder, "cp949"),
        without_the_utf8_flag(windows, "cp949"),
    ):
        assert opened(data) == WORK


def test_documents_stay_whole_and_nothing_replaces_a_file_of_the_same_name():
    assert unpack_zips(WANTED, WORK | {"data.npz": DOCUMENT}) == WORK | {"data.npz": DOCUMENT}
    assert opened(zip_of({"a.py": "zipped"}), **{"a.py": b"loose"}) == {
        "a.py": b"loose",
        "work_zip/a.py": b"zipped",
    }
    twice = zip_of({"a.py": "1", "b.py": "2"}).replace(b"b.py", b"a.py")
    assert opened(twice) == {"a.py": b"1", "a (2).py": b"2"}


def test_a_link_is_not_a_file():
    link = zipfile.ZipInfo("answers.yaml")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    assert opened(zip_of({link: "elsewhere", "a.py": "1"})) == {"a.py": b"1"}


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (PLAIN[:-30], "damaged"),
        (PLAIN[:45] + b"\xff\xff" + PLAIN[47:], "damaged"),
        (with_entry_changed(PLAIN, FLAGS, b"\x01"), "password"),
        (with_entry_changed(PLAIN, METHOD, b"\x09"), "unusual"),
        (zip_of({"a.py": "1"}, zipfile.ZIP_BZIP2), "unusual"),
        (with_entry_changed(PLAIN, OFFSET, bytes(4), number=1), "damaged"),
        (zip_of({"inner.zip": PLAIN}), "another archive"),
        (zip_of({"slides.pptx": "1"}), "none of the files"),
        (zip_of({}), "none of the files"),
        (zip_of({"../a.py": "1"}), "not a plain path"),
        (zip_of({"hw/../../a.py": "1", "hw/b.py": "2"}), "not a plain path"),
        (b"7z\xbc\xaf\x27\x1c", "not a zip"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_zip_is_refused_with_its_cause(data, words):
    status, message = refusal_of(data)
    assert status == 400 and words in message


def test_another_kind_of_archive_is_named_as_such():
    assert "`과제.egg` is not a zip" in refusal_of(b"EGGA", "과제.egg")[1]


def test_the_limits_hold_exactly_and_spare_what_is_not_work():
    assert len(opened(zip_of({"a.py": bytes(MAX_UPLOAD_BYTES)}))["a.py"]) == MAX_UPLOAD_BYTES
    assert refusal_of(zip_of({"a.py": bytes(MAX_UPLOAD_BYTES + 1)}))[0] == 413
    modules = {f"m{n}.py": b"" for n in range(MAX_FILES)}
    frames = {f"frame{n}.png": b"" for n in range(MAX_FILES)}
    assert opened(zip_of(modules | frames)) == modules
    assert refusal_of(zip_of(modules | {"a.py": ""}))[0] == 413
    full = {f".venv/{n}": b"" for n in range(MAX_ZIP_ENTRIES - 1)} | {"a.py": b"1"}
    assert opened(zip_of(full)) == {"a.py": b"1"}
    assert "10,000 files and folders" in refusal_of(zip_of(full | {"b.py": ""}))[1]


def test_a_bomb_is_never_inflated_whatever_size_it_declares():
    bomb = zip_of({"a.py": bytes(30_000_000)})
    lying = with_entry_changed(bomb, UNPACKED_SIZE, struct.pack("<I", 10))
    tracemalloc.start()
    refusals = [refusal_of(bomb)[0], refusal_of(lying)[0]]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert refusals == [413, 400] and peak < 1_000_000


@given(st.dictionaries(st.integers(0, len(PLAIN) - 1), st.integers(0, 255), max_size=4))
def test_a_damaged_zip_is_refused_or_gives_only_what_was_put_in(damage):
    try:
        files = opened(bytes(damage.get(n, byte) for n, byte in enumerate(PLAIN)))
    except AppError as refusal:
        assert refusal.status in (400, 413)
    else:
        assert set(files.values()) <= set(opened(PLAIN).values())
