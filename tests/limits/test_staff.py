"""The limits on what staff send."""

import pytest

from support.extremes import text_row, workbook
from support.work import HOEFFDING, LAB

pytestmark = pytest.mark.slow


def table(rows, columns=1, cell=b",ab"):
    lines = (b"s%d" % row + cell * (columns - 1) for row in range(1, rows + 1))
    return b"\n".join([b"id" + b",x" * (columns - 1), *lines])


def page(cell):
    return b"<table><tr><td>id<tr><td>s1<td %s>" % cell


def sheet(rows_xml):
    return workbook(text_row("id", "name") + text_row("s1") + rows_xml)


def far_cell(at):
    return sheet(f'<row r="{at.lstrip("ABDFX")}"><c r="{at}" t="str"><v> </v></c></row>')


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))

# Just below; far above; what the refusal says.
ROSTERS = {
    "size": (lambda: table(200, 2, b"," + b"x" * 99_990), lambda: bytes(100_000_000), "20 MB"),
    "rows": (lambda: b"id" + b"\ns1" * 100_000, lambda: table(490_000), "100,000 rows"),
    "lines": (lambda: table(1) + b"\n" * 499_999, lambda: table(1) + b"\n" * 19_000_000, "500,000"),
    "columns": (lambda: table(1, 16_384), lambda: table(1, 3_000_000), "16,384 columns"),
    "cells": (lambda: table(1990, 1000), lambda: table(6000, 1000), "2,000,000 cells"),
    "empty cells": (
        lambda: table(125, 16_000, b""),
        lambda: table(90_000, 16_000, b""),
        "2,000,000",
    ),
    "a cell": (
        lambda: sheet(text_row("s2", "x" * 200)),
        lambda: sheet(text_row("s2", "ab " * 30_000_000)),
        "200 characters",
    ),
    "a far cell": (lambda: far_cell("B999999"), lambda: far_cell("XFD1048576"), "2,000,000 cells"),
    "unpacked": (lambda: sheet(" " * 99_000_000), lambda: sheet(" " * 300_000_000), "100 MB"),
    "a span": (
        lambda: page(b"colspan=1000 rowspan=1990"),
        lambda: page(b"colspan=99999 rowspan=99999"),
        "2,000,000 cells",
    ),
    "a gap": (lambda: page(b"ss:Index=16000"), lambda: page(b"ss:Index=999999999"), "2,000,000"),
}


def preview(capped, data):
    return capped.instructor.request("POST", "/roster?dry_run=true", content=data)


@pytest.mark.parametrize("what", ROSTERS)
def test_a_roster(capped, what):
    below, above, limit = ROSTERS[what]
    assert "s1" in preview(capped, below()).raise_for_status().text
    refused = preview(capped, above())
    assert refused.status_code in (400, 413) and limit in refused.json()["error"]["message"]


def test_entities_that_expand_a_billionfold_are_not_expanded(capped):
    doctype = f'<!DOCTYPE worksheet [<!ENTITY e0 "x">{ENTITIES}]>'
    refused = preview(capped, workbook(text_row("id") + text_row("&e10;"), doctype))
    assert refused.status_code == 400 and "cannot be read" in refused.text


POLICY, RUBRIC = f"/assignments/{LAB}/policy", f"/assignments/{LAB}/rubrics/learning_curves"
OVERRIDE = f"/assignments/{HOEFFDING}/overrides/{{student}}"


@pytest.mark.parametrize(
    ("method", "path", "others", "field", "most", "limit"),
    [
        ("PATCH", "/course", {}, "name", "x" * 200, "200 characters"),
        ("PUT", OVERRIDE, {"score": 1}, "reason", "x" * 4000, "4000 characters"),
        ("PUT", OVERRIDE, {"reason": "Sample", "above_maximum": True}, "score", 100_000, "100,000"),
        ("PATCH", POLICY, {}, "attempts", 10_000, "10,000"),
        ("PATCH", POLICY, {}, "weight", 1000, "1,000"),
        ("PATCH", POLICY, {}, "grace_minutes", 1440, "1,440"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_field(capped, method, path, others, field, most, limit):
    path = path.format(student=capped.enrol().login)
    capped.instructor.send(method, path, others | {field: most})
    refused = capped.instructor.send(method, path, others | {field: most * 20}, 400)
    assert limit in refused["error"]["message"]


def test_a_rubric(capped):
    item = {"text": "Sample", "points": 1}
    for _ in range(50):
        capped.instructor.send("POST", RUBRIC, item)
    assert "50" in capped.instructor.send("POST", RUBRIC, item, 400)["error"]["message"]


def test_a_page_of_the_audit_log(capped):
    capped.instructor.send("GET", "/audit?limit=1000")
    refused = capped.instructor.send("GET", f"/audit?limit={10**30}", status=400)
    assert "1,000" in refused["error"]["message"]
