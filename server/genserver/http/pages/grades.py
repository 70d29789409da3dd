"""Home. For staff it is the grade table."""

import statistics
from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response

from genserver.features.policy_changes.policies import all_policies
from genserver.features.reports.by_outcome import outcome_table, outcomes_of
from genserver.features.reports.filters import RowFilter
from genserver.features.reports.grade_table import GradeRow, grade_table
from genserver.http.pages.assignments import assignments
from genserver.http.pages.auth import SignedIn, Staff
from genserver.http.pages.rendering import render
from genserver.ops.problems import problems

router = APIRouter()


class TableOptions(RowFilter):
    """Which rows to show. `sort` names a column, after a `-` for the largest first."""

    sort: str = ":id"  # No assignment's id has a colon.
    by: Literal["assignment", "outcome"] = "assignment"


@router.get("/")
def home(ctx: SignedIn, options: Annotated[TableOptions, Query()]) -> Response:
    return grades(ctx, options) if ctx.person.is_staff else assignments(ctx)


def grades(ctx: Staff, options: TableOptions) -> Response:
    database, catalog = ctx.database, ctx.catalog
    everyone, outcomes = grade_table(database, catalog), {}
    if options.by == "outcome":
        outcomes = {row.id: row.outcomes for row in outcome_table(database, catalog)}
    rows = [row for row in everyone if options.keeps(row)]
    rows.sort(key=_order(options.sort.lstrip("-"), outcomes), reverse=options.sort.startswith("-"))
    return render(
        ctx.request,
        "grades.html",
        options=options,
        rows=rows,
        students=len(everyone),
        sections=sorted({row.section for row in everyone} - {""}),
        listings=catalog,
        policies=all_policies(database, catalog),
        means={id: _mean([row.scores[id] for row in rows]) for id in catalog},
        mean_total=_mean([row.total for row in rows]),
        outcome_titles=outcomes_of(catalog),
        outcomes=outcomes,
        problems=problems(ctx.server),
    )


def _order(column: str, outcomes: dict[str, Any]) -> Callable[[GradeRow], Any]:
    def value(row: GradeRow) -> Any:
        if column in (":id", ":name", ":section"):
            return getattr(row, column[1:]).casefold()
        if column == ":total":
            return row.total
        shares = {f":{n}": each.points for n, each in outcomes.get(row.id, {}).items()}
        score = shares.get(column, row.scores.get(column))
        return -1 if score is None else score

    return value


def _mean(scores: list[float | None]) -> float | None:
    given = [score for score in scores if score is not None]
    return round(statistics.fmean(given), 1) if given else None
