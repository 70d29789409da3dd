"""Sample workbooks, documents and figures, made by code."""

import io
import zipfile
import zlib

import pillow_heif
import xlsxwriter
from PIL import Image

_OFFICE = "http://schemas.openxmlformats.org"
WORD_SAMPLE = """
<w:p><w:r><w:t xml:space="preserve">과적합: a &lt; b at </w:t></w:r>
  <w:r><w:sym w:font="Symbol" w:char="F06C"/><w:t>=10</w:t></w:r>
  <w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>-3</w:t></w:r>
  <w:del><w:r><w:delText>struck out</w:delText></w:r></w:del></w:p>
<w:p><m:oMathPara><m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num>
  <m:den><m:r><m:t>2N</m:t></m:r></m:den></m:f><m:sSup><m:e><m:d><m:e><m:r><m:t>y-x</m:t></m:r>
  </m:e></m:d></m:e><m:sup><m:r><m:t>2</m:t></m:r></m:sup></m:sSup></m:oMath></m:oMathPara></w:p>
<w:tbl><w:tr><w:tc><w:p><w:r><w:t>degree</w:t></w:r></w:p></w:tc>
  <w:tc><w:p><w:r><w:t>0.25</w:t></w:r></w:p></w:tc></w:tr></w:tbl>
"""


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def word_line(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def docx(body, doctype="", is_strict=False):
    relationships = (
        f'<Relationships xmlns="{_OFFICE}/package/2006/relationships"><Relationship Id="r1" '
        f'Type="{_OFFICE}/officeDocument/2006/relationships/officeDocument" '
        'Target="word/document.xml"/></Relationships>'
    )
    document = (
        f'{doctype}<w:document xmlns:w="{_OFFICE}/wordprocessingml/2006/main" '
        f'xmlns:m="{_OFFICE}/officeDocument/2006/math"><w:body>{body}</w:body></w:document>'
    )
    if is_strict:
        document = document.replace(_OFFICE, "http://purl.oclc.org/ooxml").replace("/2006/", "/")
    return zipped({"_rels/.rels": relationships, "word/document.xml": document})


def hwpx(run):
    section = (
        '<hs:sec xmlns:hs="http://www.hancom.co.kr/hwpml/2011/section" '
        'xmlns:hp="http://www.hancom.co.kr/hwpml/2011/paragraph">'
        f"<hp:p><hp:run>{run}</hp:run></hp:p></hs:sec>"
    )
    return zipped({"mimetype": "application/hwp+zip", "Contents/section0.xml": section})


def pdf_drawing(*pages, options="", form=b""):
    """Each page is PDF's own commands. It may use `/Korean`, which is not embedded, and `/Form`."""

    def stream(commands, entries=""):
        packed = zlib.compress(commands)
        head = f"<<{entries}/Filter/FlateDecode/Length {len(packed)}>>stream\n"
        return head.encode() + packed + b"\nendstream"

    name = "/BaseFont/HYSMyeongJo-Medium"
    resources = (
        f"/Resources<</XObject<</Form 3 0 R>>/Font<</Korean<</Type/Font/Subtype/Type0{name}"
        f"/Encoding/UniKS-UCS2-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0{name}"
        "/CIDSystemInfo<</Registry(Adobe)/Ordering(Korea1)/Supplement 1>>>>]>>>>>>"
    )
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>".encode(),
        stream(form, "/Subtype/Form/BBox[0 0 400 100]"),
    ]
    for n, commands in enumerate(pages):
        page = f"/Type/Page/Parent 2 0 R/MediaBox[0 0 400 100]/Contents {5 + 2 * n} 0 R"
        objects += [f"<<{page}{resources}{options}>>".encode(), stream(commands)]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF"


def pdf(*texts):
    shown = (text.encode("utf-16-be").hex().encode() for text in texts)
    return pdf_drawing(*(b"BT /Korean 20 Tf 10 50 Td <%s> Tj ET" % text for text in shown))


def svg(body, doctype=""):
    return (
        f'{doctype}<svg xmlns="http://www.w3.org/2000/svg" '
        f'xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 200 40">{body}</svg>'
    ).encode()


ENDLESS_SVG = svg(
    '<filter id="f"><feTurbulence baseFrequency="0.1" numOctaves="200"/></filter>'
    + '<rect width="200" height="40" filter="url(#f)"/>' * 1000
)


def saved(picture, format, **options):
    file = io.BytesIO()
    picture.save(file, format, **options)
    return file.getvalue()


def heic(picture, **options):
    pillow_heif.register_heif_opener()
    return saved(picture, "heif", enc_params={"preset": "ultrafast"}, **options)


def flag(size=(128, 64)):
    """Red on the left, blue on the right."""
    picture = Image.new("RGB", size, "blue")
    picture.paste("red", (0, 0, size[0] // 2, size[1]))
    return picture


def xlsx(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"nan_inf_to_errors": True, "in_memory": True}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def ods(rows, repeats=1):
    cell = (
        '<table:table-cell office:value-type="float" office:value="{}" '
        f'table:number-columns-repeated="{repeats}"/>'
    )
    row = f'<table:table-row table:number-rows-repeated="{repeats}">{{}}</table:table-row>'
    body = "".join(row.format("".join(map(cell.format, cells))) for cells in rows)
    names = "urn:oasis:names:tc:opendocument:xmlns"
    content = (
        f'<office:document-content xmlns:office="{names}:office:1.0" xmlns:table="{names}:table:1.0">'
        f'<office:body><office:spreadsheet><table:table table:name="Sheet1">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})
