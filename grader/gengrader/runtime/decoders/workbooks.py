"""Excel's and LibreOffice's workbooks, by calamine."""

import io

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gengrader.runtime.decoders import archives
from gengrader.runtime.decoders.worker import Decoded
from gengrader.sandbox.documents.protocol import (
    MAX_SHEETS,
    MAX_WORKBOOK_CELLS,
    DocumentError,
    is_zip,
)

_LONGEST_CELL = 1000


def decode(data: bytes) -> Decoded:
    """A sheet that is too large, as one of raw data may be, is passed over."""
    if is_zip(data):
        archives.opened(data)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if len(workbook.sheets_metadata) > MAX_SHEETS:
        raise DocumentError("cells")
    visible = [
        workbook.get_sheet_by_name(about.name)
        for about in workbook.sheets_metadata
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
    ]
    sheets, room = {}, MAX_WORKBOOK_CELLS
    for sheet in sorted(visible, key=lambda sheet: sheet.height * sheet.width):
        if (room := room - sheet.height * sheet.width) < 0:
            break
        rows = sheet.to_python()
        sheets[sheet.name] = [[str(value)[:_LONGEST_CELL] for value in row] for row in rows]
    return Decoded(sheets=sheets, is_partial=room < 0)
