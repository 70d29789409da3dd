"""Workbooks, figures and paragraphs in the formats that students upload, opened in the sandbox."""

import io
import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure as Plot
from PIL import ExifTags, Image

from gengrader import Assignment, Figure, Paragraph, Table
from gengrader.assignments.key import Key
from gengrader.core.instance import as_issued
from gengrader.grading.answers import judge_answers
from gengrader.grading.marked import receive
from gengrader.kinds.base.answer import AnswerSources
from gengrader.parsing.files import open_paragraph
from gengrader.parsing.reading import Unreadable
from gengrader.parsing.sheet import Sheet, read_sheet
from gengrader.parsing.tables import Grid
from gengrader.sandbox.documents import opener as opening
from gengrader.sandbox.documents.opener import Opener
from gengrader.sandbox.documents.protocol import LENGTH, DocumentError
from gengrader.sandbox.protocol import SandboxError
from gengrader.sandbox.replies import OutOfSlice
from gengrader.sandbox.runner import Sandbox
from support import documents
from support.documents import docx, flag, heic, hwpx, pdf, pdf_drawing, saved, svg, word_line, xlsx
from support.needs import needed

PLOT, ESSAY = Figure("plot", 1, "Draw."), Paragraph("essay", 1, "Write.")
ERRORS = Table("errors", 1, "Tabulate.", row_name="degree", rows=[1, 3], columns=[10, 20, 40, 80])
VALUES = [[0.5, 0.25, 0.125, 4e-7], [1.5, 2.5, 3.5, 4.5]]
LABELLED = [["degree", 10, 20, 40, 80], [1, *VALUES[0]], [3, *VALUES[1]]]
OTHER = [*LABELLED[:2], [3, 9, 9, 9, 9]]
RED, BLUE = (255, 0, 0), (0, 0, 255)


@pytest.fixture
def opener(either_sandbox):
    return Opener(either_sandbox)


def received(opener, question, **by_ending):
    files = {f"outputs/{question.id}.{ending}": data for ending, data in by_ending.items()}
    return receive(question, files, opener)


def shown(opener, data):
    return Image.open(io.BytesIO(opener.open("figure", data).pixels.as_png()))


def colours(picture, *places):
    """The nearest pure colour at each share of the width and height."""
    found = (picture.getpixel((x * picture.width, y * picture.height)) for x, y in places)
    return [tuple(255 * (part > 127) for part in colour) for colour in found]


def table_from(opener, table=ERRORS, **by_ending):
    key = Grid(tuple((1.0,) * len(table.columns) for _ in table.rows))
    files = {f"outputs/errors.{ending}": data for ending, data in by_ending.items()}
    return table.read(AnswerSources([table], Sheet(), files, opener), key)


def as_csv(rows):
    return "\n".join(",".join(map(str, row)) for row in rows).encode()


def cells(reading):
    return [list(row) for row in reading.value.cells]


WORKBOOKS = {
    "plain": lambda: xlsx(Sheet1=LABELLED),
    "title, gaps and a note": lambda: xlsx(
        Sheet1=[["Table 1, 2026"], [], *([None, None, *row] for row in LABELLED), [], ["n=30"]]
    ),
    "a note beside a row": lambda: xlsx(Sheet1=[*LABELLED[:2], [*LABELLED[2], None, "best"]]),
    "a later sheet": lambda: xlsx(Cover=[["Sample"]], Scratch=[[7, 8, 9, 6]], 결과=LABELLED),
    "beside much raw data": lambda: xlsx(Raw=[[1], *[[]] * 60_000, [1]], Sheet2=LABELLED),
    "the sheet of its name": lambda: xlsx(training=OTHER, Errors=LABELLED),
    "numbers as text": lambda: xlsx(Sheet1=[[f" {cell}\xa0" for cell in row] for row in LABELLED]),
    "CSV in one column": lambda: xlsx(
        Sheet1=[[line] for line in as_csv(LABELLED).decode().split()]
    ),
    "transposed": lambda: xlsx(Sheet1=zip(*LABELLED, strict=True)),
    "bare, under a title": lambda: xlsx(Sheet1=[["Errors"], *([None, *row] for row in VALUES)]),
    "bare and transposed": lambda: xlsx(Sheet1=zip(*VALUES, strict=True)),
    "ods": lambda: documents.ods(VALUES),
}


@pytest.mark.parametrize("kind", WORKBOOKS)
def test_a_workbook_is_read_whatever_its_name(opener, kind):
    assert cells(table_from(opener, csv=WORKBOOKS[kind]())) == VALUES


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: xlsx(a=LABELLED, b=OTHER), "sheets `a`, `b`. Keep one, or name the right one"),
        (lambda: xlsx(a=[["Sample"]]), "errors.xlsx should have the header"),
        (lambda: xlsx(a=LABELLED)[:-100], "Save it as CSV"),
        (lambda: docx(word_line("1")), "Save it as CSV"),
        (lambda: xlsx(a=[*LABELLED, *[[]] * 20_000, [1]]), "50,000 cells"),
        (lambda: documents.zipped({"content.xml": bytes(51_000_000)}), "50 MB"),
        (lambda: documents.ods([[1]], repeats=9000), "512 MB"),
    ],
)
def test_a_faulty_workbook_names_its_cause(sandbox, make, words):
    with pytest.raises(Unreadable, match=words):
        table_from(Opener(sandbox), xlsx=make())


@pytest.mark.parametrize("rows", range(2, 6))
@pytest.mark.parametrize("columns", range(2, 6))
def test_only_the_shape_of_bare_numbers_says_that_they_are_transposed(rows, columns):
    labels = {"rows": range(11, 11 + rows), "columns": range(21, 21 + columns)}
    table = Table("errors", 1, "Tabulate.", row_name="degree", **labels)
    values = np.random.default_rng(0).random((rows, columns)).round(6)
    upright, turned = (table_from(None, table, csv=as_csv(each)) for each in (values, values.T))
    assert cells(upright) == values.tolist()
    assert cells(turned) == (values.T if rows == columns else values).tolist()
    assert bool(turned.doubt) == (rows == columns)
    for down, body in ((table.rows, values), (table.columns, values.T)):
        labelled = table_from(None, table, csv=as_csv(np.column_stack([down, body])))
        assert cells(labelled) == values.tolist() and not labelled.doubt


def test_the_verdict_says_how_a_table_was_taken(sandbox):
    labels = {"row_name": "degree", "rows": [1, 3], "columns": [10, 20]}
    assignment = Assignment(
        title="Sample",
        draw=lambda rng: {},
        solve=lambda instance: {"errors": np.array([[0.5, 0.25], [1.5, 2.5]])},
        questions=[Table("errors", 1, "Tabulate.", **labels)],
    )

    def judged(data):
        key, files = Key(assignment, as_issued({})), {"outputs/errors.csv": data}
        return judge_answers(key, read_sheet(None, []), files, opener=Opener(sandbox))[0]

    turned = judged(b"0.5,1.5\n0.25,2.5")
    assert turned.verdict == "wrong" and "square and has no labels" in turned.message.en
    named = judged(xlsx(other=[[7, 8], [9, 6]], errors=[[0.5, 0.25], [1.5, 2.5]]))
    assert (named.verdict, named.message.en) == ("correct", "The sheet `errors` was used.")


HALVES = b"1 0 0 rg 0 0 200 100 re f 0 0 1 rg 200 0 200 100 re f"
FIGURES = {
    **{
        format: lambda format=format: saved(flag(), format)
        for format in ("png", "jpeg", "webp", "avif", "gif", "bmp", "tiff", "pdf")
    },
    "a phone's two JPEGs": lambda: saved(flag(), "mpo", save_all=True, append_images=[flag()]),
    "compressed TIFF": lambda: saved(flag(), "tiff", compression="tiff_lzw"),
    "heic": lambda: heic(flag()),
    "heic in tiles": lambda: heic(flag(), tile_size=64),
    "drawn pdf": lambda: pdf_drawing(HALVES),
    "svg": lambda: svg(
        '<path d="M0 0h100v40H0" fill="red"/><path d="M100 0h99v40h-99" fill="blue"/>'
    ),
}


@pytest.mark.parametrize("kind", FIGURES)
def test_a_figure_is_shown_whatever_its_name(opener, kind):
    data = FIGURES[kind]()
    check = received(opener, PLOT, png=data)
    assert (check.verdict, check.message) == ("pending", None)
    assert colours(shown(opener, data), (0.25, 0.5), (0.75, 0.5)) == [RED, BLUE]


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_a_transparent_figure_is_shown_on_white(sandbox, mode):
    picture = Image.new("RGBA", (8, 8))
    picture.paste((90, 90, 90, 255), (0, 0, 4, 8))
    on_white = shown(Opener(sandbox), saved(picture.convert(mode), "png"))
    assert [on_white.getpixel((x, 0)) for x in (0, 7)] == [(90,) * 3, (255,) * 3]


def test_a_figure_is_turned_upright(opener):
    picture, exif = flag(), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    turned = [heic(picture, exif=exif.tobytes()), pdf_drawing(HALVES, options="/Rotate 90")]
    turned += [
        saved(picture, each, exif=exif.tobytes()) for each in ("jpeg", "webp", "tiff", "avif")
    ]
    for data in turned:
        assert colours(shown(opener, data), (0.25, 0.25), (0.25, 0.75)) == [RED, BLUE]


def test_every_page_is_shown(opener):
    for format in ("pdf", "tiff"):
        data = saved(flag(), format, save_all=True, append_images=[flag().rotate(180)])
        assert colours(shown(opener, data), (0.25, 0.25), (0.25, 0.75)) == [RED, BLUE]
    film = saved(flag(), "gif", save_all=True, append_images=[flag().rotate(180)])
    assert "later frames" in received(opener, PLOT, gif=film).message.en


@pytest.mark.parametrize(
    "write",
    [
        lambda text: svg(f'<text y="30">{text}</text>'),
        lambda text: svg(
            f'<text y="30" font-family="Malgun Gothic" font-weight="bold">{text}</text>'
        ),
        lambda text: svg(f'<text y="30" style="font: italic 20px \'Arial\';">{text}</text>'),
        lambda text: svg(
            f'<style>text {{ font-family: Calibri }}</style><text y="30">{text}</text>'
        ),
        pdf,
    ],
)
def test_text_is_drawn_without_the_font_that_it_names(sandbox_without_landlock, write):
    """A missing letter would be blank, or the same box as any other."""
    opener = Opener(sandbox_without_landlock)
    assert len({opener.open("figure", write(text)).pixels.rgb for text in "학습λa"}) == 4


@pytest.mark.parametrize("format", ["pdf", "svg"])
def test_a_drawing_by_matplotlib_looks_as_its_png_does(sandbox_without_landlock, format):
    plot, files = Plot(), {"png": io.BytesIO(), format: io.BytesIO()}
    plot.subplots().plot([0, 1], [0, 1], [0, 1], [1, 0], linewidth=9)
    for ending, file in files.items():
        plot.savefig(file, format=ending)
    pictures = [shown(Opener(sandbox_without_landlock), file.getvalue()) for file in files.values()]
    one, other = (np.asarray(picture.resize((16, 12)), int) for picture in pictures)
    assert np.abs(one - other).max() < 12 < np.ptp(one)


def nested(levels):
    groups = (f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 10 + "</g>" for n in range(levels))
    return svg(
        f'<defs><path id="g0" d="M0 0h9v9"/>{"".join(groups)}</defs><use href="#g{levels}"/>'
    )


LAUGHS = "<!DOCTYPE x [<!ENTITY e0 'ha'>{}]>".format(
    "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * 10}'>" for n in range(10))
)


@pytest.mark.parametrize(
    ("question", "make", "words"),
    [
        (PLOT, lambda: pdf_drawing(*[HALVES] * 11), "10 pages"),
        (PLOT, lambda: pdf_drawing(b""), "is blank"),
        (PLOT, lambda: svg(""), "is blank"),
        (PLOT, lambda: pdf_drawing(HALVES)[:60], "not a whole"),
        (PLOT, lambda: heic(flag())[:-40], "not a whole"),
        (PLOT, lambda: b"<html><script>alert(1)</script></html>", "not a whole"),
        (PLOT, lambda: svg("<text>&e10;</text>", LAUGHS), "not a whole"),
        (PLOT, lambda: nested(9), "Save it"),
        (ESSAY, lambda: docx(word_line("&e10;"), LAUGHS), "is damaged"),
        (ESSAY, lambda: docx(" " * 51_000_000), "50 MB"),
        (ESSAY, lambda: docx("<w:p><w:r><w:drawing/></w:r></w:p>"), "Save it as PDF"),
        (ESSAY, lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "Save it as .docx, .hwpx, PDF"),
        (ESSAY, lambda: b"{\\rtf1 Sample}", "Save it as .docx, .hwpx, PDF"),
        (ESSAY, lambda: documents.zipped({"Index/Document.iwa": ""}), "Save it as .docx"),
        (ESSAY, lambda: saved(flag(), "png"), "Save it as .docx"),
    ],
)
def test_a_faulty_file_names_its_cause(sandbox, question, make, words):
    check = received(Opener(sandbox), question, pdf=make())
    assert check.verdict == "malformed" and words in check.message.en


def test_an_endless_file_gives_way_and_then_meets_its_limit(either_sandbox):
    with pytest.raises(OutOfSlice):
        received(Opener(either_sandbox, slice_seconds=0.05), PLOT, svg=documents.ENDLESS_SVG)
    opener = Opener(either_sandbox, seconds=0.3)
    assert "longer than the limit" in received(opener, PLOT, svg=documents.ENDLESS_SVG).message.en
    assert received(opener, PLOT, png=saved(flag(), "png")).verdict == "pending"


def test_a_file_reads_no_other_even_with_no_sandbox(tmp_path):
    """So that it does not rest on the sandbox alone, which the other tests have."""
    flag().save(tmp_path / "secret.png")
    (tmp_path / "secret.txt").write_text("secret")
    link = f'<image width="200" height="40" xlink:href="{tmp_path}/secret.png"/>'
    inner = svg(link).decode().replace("<", "%3C").replace('"', "%22")
    inside = f'<image width="200" height="40" href="data:image/svg+xml,{inner}"/>'
    entity = f'<!DOCTYPE x [<!ENTITY e SYSTEM "file://{tmp_path}/secret.txt">]>'
    with Sandbox("unsafe") as unconfined:
        opener = Opener(unconfined)
        assert "linked pictures" in received(opener, PLOT, svg=svg(link)).message.en
        assert opener.open("figure", svg(inside)).pixels is None
        text = svg('<text y="30">&e;</text>', entity)
        assert received(opener, PLOT, svg=text).verdict == "malformed"
        assert received(opener, ESSAY, docx=docx(word_line("&e;"), entity)).verdict == "malformed"


HANGUL_SAMPLE = (
    "<hp:t>과적합</hp:t><hp:equation><hp:script>1 over 2</hp:script></hp:equation>"
    "<hp:tbl><hp:tr>{0}차수{1}{0}0.25{1}</hp:tr></hp:tbl>"
).format("<hp:tc><hp:subList><hp:p><hp:run><hp:t>", "</hp:t></hp:run></hp:p></hp:subList></hp:tc>")


@pytest.mark.parametrize(
    ("make", "text"),
    [
        (
            lambda: docx(documents.WORD_SAMPLE),
            "과적합: a < b at λ=10^-3\n(1/(2N))(y-x)^2\ndegree\t0.25",
        ),
        (lambda: docx(word_line("strict"), is_strict=True), "strict"),
        (lambda: hwpx(HANGUL_SAMPLE), "과적합 1 over 2 \n차수\t0.25"),
        (lambda: pdf("첫째", "둘째"), "첫째\n\n둘째"),
        (lambda: "결론".encode("utf-16"), "결론"),
    ],
)
def test_a_paragraph_keeps_its_tables_and_equations(opener, make, text):
    check = received(opener, ESSAY, txt=make())
    assert (check.verdict, check.message) == ("pending", None)
    assert open_paragraph(opener, make()).text == text


def test_what_is_not_text_in_a_paragraph_does_not_vanish(sandbox):
    opener, scan = Opener(sandbox), saved(flag(), "pdf")
    assert received(opener, ESSAY, pdf=scan).verdict == "pending"
    assert open_paragraph(opener, scan).pixels
    word = docx("<w:p><w:r><w:t>See</w:t><w:drawing/></w:r></w:p>")
    for data in (word, hwpx("<hp:t>See</hp:t><hp:pic/>")):
        assert "not its pictures" in received(opener, ESSAY, docx=data).message.en
        assert open_paragraph(opener, data).text == "See[▣]"


def test_a_document_with_only_the_prompt_is_not_written_yet(sandbox):
    for data in (docx("<w:p/>"), docx(word_line("&lt;!-- Write. --&gt;")), pdf_drawing(b"")):
        assert received(Opener(sandbox), ESSAY, docx=data).verdict == "missing"


@pytest.mark.slow
def test_files_open_where_no_thread_can_start(tmp_path):
    runsc = needed(shutil.which("runsc"), "gVisor's runsc")
    for kind, make in FIGURES.items():
        (tmp_path / f"{kind}.figure").write_bytes(make())
    code = f"""
from pathlib import Path
from gengrader.sandbox.documents.opener import Opener
from gengrader.sandbox.runner import Sandbox
with Sandbox("seccomp") as sandbox:
    files = Path({str(tmp_path)!r}).glob("*.figure")
    print(sum(bool(Opener(sandbox).open("figure", file.read_bytes()).pixels) for file in files))
"""
    options = ["--root", tmp_path / "root", "--network=none", "--ignore-cgroups", "--rootless"]
    command = [runsc, *options, "do", sys.executable, "-c", code]
    assert int(subprocess.check_output(command, timeout=120)) == len(FIGURES)


def test_a_child_that_is_killed_is_our_fault(sandbox, monkeypatch):
    hand_over = opening._hand_over

    def and_kill(child, *others):
        hand_over(child, *others)
        os.kill(child.pid, signal.SIGKILL)

    monkeypatch.setattr(opening, "_hand_over", and_kill)
    with pytest.raises(SandboxError):
        received(Opener(sandbox), PLOT, svg=documents.ENDLESS_SVG)


@pytest.mark.parametrize(
    "forged",
    [
        {"size": [1601, 1]},
        {"size": [1, 10**9]},
        {"size": [-1, -1]},
        {"sheets": {"a": [[1]]}},
        {"sheets": {"a": [[]] * 1000 + [[""] * 1000]}},
        {"text": None},
        {"fault": "another"},
    ],
)
def test_a_forged_reply_is_a_damaged_file(forged):
    sound = (
        {} if "fault" in forged else {"size": None, "text": "", "sheets": {}, "is_partial": False}
    )
    header = json.dumps(sound | forged).encode()

    class Replies:
        exactly = io.BytesIO(LENGTH.pack(len(header)) + header).read

    with pytest.raises(DocumentError):
        opening._read_contents(Replies())


def test_no_decoder_is_loaded_outside_the_sandbox():
    code = (
        "import sys, gengrader.grading.submission, genserver.workers.page_jobs\n"
        "from gengrader import *\n"
        "print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"PIL", "pypdfium2", "resvg", "hwpx", "docx2python", "python_calamine"}
