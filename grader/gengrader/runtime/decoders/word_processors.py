"""The text of Word's .docx, by docx2python, and of Hangul's .hwpx, by python-hwpx.

The first would read the fraction 1/2 as 12, and the second leaves equations out. So what is not
plain text is spelled out in the document before they read it.
"""

import io
import re
from collections.abc import Callable
from zipfile import ZipFile

from docx2python import docx2python
from hwpx.tools.exporter import export_text
from lxml import etree

from gengrader.runtime.decoders import archives
from gengrader.runtime.decoders.equations import as_line
from gengrader.runtime.decoders.worker import Decoded
from gengrader.sandbox.documents.protocol import DocumentError

_PICTURE = "\ufffc"  # Unicode's sign for an object in text.
_PREFIXES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
}
_W = f"{{{_PREFIXES['w']}}}"
# Word's "Strict Open XML" has the same elements, in namespaces of its own.
_STRICT = re.compile(rb"http://purl.oclc.org/ooxml/(wordprocessingml|officeDocument)/")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"
_HP = "{http://www.hancom.co.kr/hwpml/2011/paragraph}"
# How docx2python writes a note's number, in the text and before the note.
_NOTE = re.compile(r"----(?:foot|end)note(\d+)----|\t*(?:foot|end)note(\d+)\)\t*(?=\t)")
_RAISED = {"superscript": "^", "subscript": "_"}
# The font Symbol, by its codes. Word inserts Greek letters and signs from it.
_SYMBOLS = dict(
    zip(
        b"abgdezhqiklmnxprstufjcywDGQLPSFW\xa3\xb3\xb9\xbb\xb1\xb4\xa5\xac\xad\xae\xaf",
        "αβγδεζηθικλμνξπρστυφϕχψωΔΓΘΛΠΣΦΩ≤≥≠≈±×∞←↑→↓",
        strict=True,
    )
)


def decode(data: bytes) -> Decoded:
    archive = archives.opened(data)
    names = archive.namelist()
    if any(name.startswith("Contents/section") for name in names):
        text = _hangul(archive)
    elif "_rels/.rels" in names and any(name.startswith("word/") for name in names):
        text = _word(archive)
    else:
        raise DocumentError("damaged")
    words = text.replace(_PICTURE, "[▣]") if text.replace(_PICTURE, "").strip() else ""
    return Decoded(text=re.sub(r"\n{3,}", "\n\n", words), is_partial=_PICTURE in text)


def _hangul(archive: ZipFile) -> str:
    plain = _rewritten(archive, "Contents/section", _spell_out_hangul)
    return export_text(plain.getvalue(), list_labels=True, notes=True)


def _word(archive: ZipFile) -> str:
    plain = _rewritten(archive, "word/", _spell_out_word)
    document = docx2python(plain, duplicate_merged_cells=False)
    # It gives all text as tables, of which most have one cell.
    rows = (
        row for table in document.body + document.footnotes + document.endnotes for row in table
    )
    lines = ("\n".join(row[0]) if len(row) == 1 else "\t".join(map(" ".join, row)) for row in rows)
    return _NOTE.sub(r"[\1\2]", "\n".join(lines))


def _rewritten(
    archive: ZipFile, start: str, change: Callable[[etree._Element], None]
) -> io.BytesIO:
    file = io.BytesIO()
    with ZipFile(file, "w") as copy:
        for name in archive.namelist():
            content = archive.read(name)
            if name.startswith(start) and name.endswith(".xml"):
                root = etree.fromstring(
                    _STRICT.sub(_USUAL, content), etree.XMLParser(resolve_entities="internal")
                )
                change(root)
                content = etree.tostring(root, encoding="utf-8")
            copy.writestr(name, content)
    return file


def _spell_out_hangul(root: etree._Element) -> None:
    for equation in list(root.iter(f"{_HP}equation")):
        _replace(equation, f"{_HP}t", f" {equation.findtext(f'{_HP}script', '').strip()} ")
    for picture in list(root.iter(f"{_HP}pic", f"{_HP}ole", f"{_HP}chart")):
        picture.addprevious(_element(f"{_HP}t", _PICTURE))  # Its caption stays.


def _spell_out_word(root: etree._Element) -> None:
    # A text box is stored twice, and so is moved text while changes are tracked.
    etree.strip_elements(root, "{*}Fallback", f"{_W}moveFrom", f"{_W}del", with_tail=False)
    etree.strip_tags(root, f"{_W}hyperlink")
    for equation in list(root.iter("{*}oMath")):
        run = _element(f"{_W}r")
        run.append(_element(f"{_W}t", as_line(equation)))
        equation.getparent().replace(equation, run)
    for drawing in list(root.iter(f"{_W}drawing", f"{_W}object", f"{_W}pict")):
        if drawing.find(f".//{_W}t") is None:
            _replace(drawing, f"{_W}t", _PICTURE)
    for symbol in list(root.iter(f"{_W}sym")):
        known = _SYMBOLS if symbol.get(f"{_W}font") == "Symbol" else {}
        _replace(symbol, f"{_W}t", known.get(int(symbol.get(f"{_W}char", "0"), 16) % 256, _PICTURE))
    for height in root.iterfind(f".//{_W}r/{_W}rPr/{_W}vertAlign"):
        sign, text = _RAISED.get(height.get(f"{_W}val")), height.getparent().getnext()
        if sign and text is not None and text.text:
            text.text = sign + text.text
    # docx2python goes by the prefixes that Word writes.
    etree.cleanup_namespaces(root, top_nsmap=_PREFIXES, keep_ns_prefixes=list(_PREFIXES))


def _replace(old: etree._Element, tag: str, text: str) -> None:
    old.getparent().replace(old, _element(tag, text))


def _element(tag: str, text: str = "") -> etree._Element:
    element = etree.Element(tag)
    element.text = text
    return element
