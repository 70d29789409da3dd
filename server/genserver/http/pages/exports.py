"""Every way of taking the grades out."""

import base64
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic_core import to_json

from genserver.features.reports import exports
from genserver.features.reports.filters import RowFilter, kept_ids
from genserver.features.reports.lms_export import into_lms_export
from genserver.http.backup_download import backup_download
from genserver.http.downloads import download, sheet
from genserver.http.pages.auth import Instructor, PageRequest, Staff
from genserver.http.pages.forms import Posted
from genserver.http.pages.rendering import page
from genserver.spreadsheets.lms import Filled

router = APIRouter()


class Export(RowFilter):
    by: exports.By = "assignment"
    format: Literal["csv", "xlsx", "json"] = "csv"


@router.get("/exports")
def export_choices(visit: Staff, wanted: Annotated[RowFilter, Query()]) -> Response:
    return _page(visit, wanted, filled=None)


@router.get("/exports/grades")
def export_grades(visit: Staff, export: Annotated[Export, Query()]) -> Response:
    name, ids = f"grades-by-{export.by}", kept_ids(visit.database, visit.catalog, export)
    name += "" if ids is None else "-filtered"
    if export.format == "json":
        table = exports.table_by(visit.database, visit.catalog, export.by)
        kept = [row for row in table if ids is None or row.id in ids]
        return download(to_json(kept, indent=2), f"{name}.json")
    header, *rows = exports.cells_by(visit.database, visit.catalog, export.by)
    return sheet(
        [header, *(row for row in rows if ids is None or row[0] in ids)], name, export.format
    )


@router.post("/exports")
def fill_lms_export(visit: Staff, form: Posted) -> Response:
    targets = {id: heading for id in visit.catalog if (heading := form[f"column:{id}"].strip())}
    export = form.file("export").content
    filled = into_lms_export(visit.database, visit.catalog, export, targets)
    return _page(visit, RowFilter(), filled=filled, link=as_link(filled))


@router.post("/exports/backup")
def download_backup(visit: Instructor) -> Response:
    return backup_download(visit.server, visit.person)


def as_link(filled: Filled) -> str:
    """The file travels inside the page that reports on it, so the server keeps no copy."""
    return f"data:application/octet-stream;base64,{base64.b64encode(filled.content).decode()}"


def _page(visit: PageRequest, wanted: RowFilter, **outcome: object) -> Response:
    shown = {
        "listings": visit.catalog,
        "filter": wanted.as_query(),
        "ids": kept_ids(visit.database, visit.catalog, wanted),
    }
    return page(visit.request, "exports.html", 200, **shown, **outcome)
