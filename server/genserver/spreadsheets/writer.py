"""Tables as files for a spreadsheet. No one's text becomes a formula."""

import csv
import io
from collections.abc import Sequence

Cells = Sequence[Sequence[str | float | None]]


def to_csv(rows: Cells) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(
        [escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def escape_formula(text: str) -> str:
    return f"'{text}" if text.startswith(tuple("=+-@\t\r＝＋－＠")) else text


def to_xlsx(rows: Cells) -> bytes:
    import xlsxwriter  # Slow to import, and most commands write no workbook.

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        sheet.set_row(0, None, workbook.add_format({"bold": True}))
        sheet.freeze_panes(1, 2)
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if isinstance(cell, str):
                    sheet.write_string(row, column, cell)
                elif cell is not None:
                    sheet.write_number(row, column, cell)
        sheet.autofit()
    return file.getvalue()


def to_file(rows: Cells, format: str) -> bytes:
    # Without the byte-order mark, Korean Excel takes a CSV file for CP949.
    return to_xlsx(rows) if format == "xlsx" else to_csv(rows).encode("utf-8-sig")
