"""An `.xls` that is really an HTML table, or Excel 2003's XML.

Read as a stream: such pages often leave `<td>` and `<tr>` open, which a tree nests without end.
"""

from html.parser import HTMLParser


def read_html_rows(page: str, max_cells: int) -> list[list[str]]:
    """The rows of all the page's tables in turn, since a long list is cut into one a page."""
    parser = _TableParser(max_cells)
    parser.feed(page)
    parser.close()
    return [
        ["".join(row.get(column, ())) for column in range(max(row, default=-1) + 1)]
        for row in parser.rows
    ]


class _TableParser(HTMLParser):
    def __init__(self, max_cells: int) -> None:
        super().__init__()
        self.rows: list[dict[int, list[str]]] = []
        self.cells_left = max_cells
        self.column = 0
        self.cell: list[str] | None = None
        self.hanging: dict[int, tuple[int, list[str]]] = {}  # By column: last row, and text.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        numbers = {name: int(value) for name, value in attrs if value and value.isdecimal()}
        if tag in ("tr", "row"):
            self._spend(1)
            here = len(self.rows)
            self.hanging = {at: span for at, span in self.hanging.items() if span[0] >= here}
            self.rows.append({at: text for at, (_, text) in self.hanging.items()})
            self.column, self.cell = 0, None
        elif tag in ("td", "th", "cell") and self.rows:
            column = numbers.get("ss:index", self.column + 1) - 1
            self._spend(max(column - self.column, 0))
            self.column = column
            self._start_cell(
                width=numbers.get("colspan") or numbers.get("ss:mergeacross", 0) + 1,
                height=numbers.get("rowspan") or numbers.get("ss:mergedown", 0) + 1,
            )
        elif tag in ("br", "p", "div"):
            self.handle_data(" ")

    def _spend(self, cells: int) -> None:
        self.cells_left -= cells
        if self.cells_left < 0:
            raise MemoryError

    def _start_cell(self, width: int, height: int) -> None:
        self._spend(width * height)
        while self.column in self.rows[-1]:
            self.column += 1
        self.cell = []
        for offset in range(width):
            text = self.rows[-1][self.column] = [] if offset else self.cell
            if height > 1:
                self.hanging[self.column] = (len(self.rows) + height - 2, text)
            self.column += 1

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "cell", "data", "tr", "row", "table"):
            self.cell = None
        if tag == "table":
            self.hanging = {}

    def handle_data(self, data: str) -> None:
        if self.cell is not None:
            self.cell.append(data)
