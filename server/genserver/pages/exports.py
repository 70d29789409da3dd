"""Every way of taking the grades out."""

import base64
from typing import Literal

from fastapi import APIRouter, Response
from pydantic_core import to_json

from genserver.gradebook import exports
from genserver.gradebook.lms_export import into_lms_export
from genserver.operations.download import backup_download
from genserver.pages.forms import Posted
from genserver.pages.rendering import page
from genserver.pages.visits import Instructor, Staff
from genserver.sheets.lms import Filled
from genserver.web.downloads import download, sheet

router = APIRouter()


@router.get("/exports")
def export_choices(visit: Staff) -> Response:
    return page(visit.request, "exports.html", listings=visit.catalog, filled=None)


@router.get("/exports/grades")
def export_grades(
    visit: Staff, by: exports.By = "assignment", format: Literal["csv", "xlsx", "json"] = "csv"
) -> Response:
    name = f"grades-by-{by}"
    if format == "json":
        return download(
            to_json(exports.table_by(visit.database, visit.catalog, by), indent=2), f"{name}.json"
        )
    return sheet(exports.cells_by(visit.database, visit.catalog, by), name, format)


@router.post("/exports")
def fill_lms_export(visit: Staff, form: Posted) -> Response:
    targets = {id: heading for id in visit.catalog if (heading := form[f"column:{id}"].strip())}
    export = form.file("export").content
    filled = into_lms_export(visit.database, visit.catalog, export, targets)
    return page(
        visit.request, "exports.html", listings=visit.catalog, filled=filled, link=as_link(filled)
    )


@router.post("/exports/backup")
def download_backup(visit: Instructor) -> Response:
    return backup_download(visit.server, visit.person)


def as_link(filled: Filled) -> str:
    """The file travels inside the page that reports on it, so the server keeps no copy."""
    return f"data:application/octet-stream;base64,{base64.b64encode(filled.content).decode()}"
