"""The leading zeros that an XLSX cell shows only through a format such as `00000000`.

calamine gives the bare number and not its format.
"""

import re
from xml.etree.ElementTree import fromstring, iterparse
from zipfile import ZipFile

Widths = dict[tuple[int, int], int]  # Digits shown, by row and column from 0.

_STYLES, _WORKBOOK, _RELATIONS = "xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"


def zero_padding_widths(archive: ZipFile) -> dict[str, Widths] | None:
    """By sheet name. None for another kind of workbook."""
    if not {_STYLES, _WORKBOOK, _RELATIONS} <= set(archive.namelist()):
        return None
    styles = _padded_styles(archive)
    if not styles:
        return {}
    parts = {
        link.get("Id"): link.get("Target", "") for link in fromstring(archive.read(_RELATIONS))
    }
    return {
        sheet.get("name", ""): _widths(archive, parts[value], styles)
        for sheet in fromstring(archive.read(_WORKBOOK)).iterfind("{*}sheets/{*}sheet")
        for attribute, value in sheet.items()
        if attribute.endswith("}id") and parts.get(value)
    }


def _padded_styles(archive: ZipFile) -> dict[str, int]:
    root = fromstring(archive.read(_STYLES))
    digits = {
        number_format.get("numFmtId"): len(zeros[1])
        for number_format in root.iterfind("{*}numFmts/{*}numFmt")
        if (zeros := re.fullmatch(r"(0{2,30})(_.)?(;.*)?", number_format.get("formatCode", "")))
    }
    return {
        str(index): digits[style.get("numFmtId")]
        for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in digits
    }


def _widths(archive: ZipFile, part: str, styles: dict[str, int]) -> Widths:
    widths, row = {}, 0
    for _, element in iterparse(archive.open(part[1:] if part[0] == "/" else f"xl/{part}")):
        if element.tag.endswith("}row"):
            # A row or cell that does not say where it is follows the one before it.
            row, column = int(element.get("r", row + 1)), 0
            for cell in element:
                column = _column_number(cell.get("r", "")) or column + 1
                if width := styles.get(cell.get("s", "0")):
                    widths[row - 1, column - 1] = width
            element.clear()
    return widths


def _column_number(reference: str) -> int:
    letters = reversed(reference.rstrip("0123456789"))
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(letters))
