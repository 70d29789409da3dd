"""Home. For staff it is the grade table."""

import statistics
from collections.abc import Callable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response

from genserver.features.appeals.reading import count_open
from genserver.features.policy_changes.policies import all_policies
from genserver.features.reports.by_outcome import outcome_table, outcomes_of
from genserver.features.reports.filters import RowFilter, kept_rows, score_in
from genserver.features.reports.grade_table import GradeRow, grade_table
from genserver.features.syllabus.columns import list_columns
from genserver.http.pages.assignments import assignments
from genserver.http.pages.auth import SignedIn, Staff
from genserver.http.pages.forms import MAX_FIELDS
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
    rows, imported = kept_rows(database, catalog, options, everyone), list_columns(database)
    imported = [each for each in imported if everyone and each.id in everyone[0].imported]
    categories = list(everyone[0].categories) if everyone else []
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
        imported=imported,
        categories=categories,
        more_means=[
            *(_mean([row.imported[each.id] for row in rows]) for each in imported),
            *(_mean([row.categories[name] for row in rows]) for name in categories),
        ],
        mean_percent=_mean([row.percent for row in rows]),
        most_recipients=MAX_FIELDS - 10,
        outcome_titles=outcomes_of(catalog),
        outcomes=outcomes,
        open_appeals=count_open(database),
        problems=problems(ctx.server),
    )


def _order(column: str, outcomes: dict[str, Any]) -> Callable[[GradeRow], Any]:
    def value(row: GradeRow) -> Any:
        if column in (":id", ":name", ":section"):
            return getattr(row, column[1:]).casefold()
        if column == ":total":
            return row.total
        shares = {f":{n}": each.points for n, each in outcomes.get(row.id, {}).items()}
        shares |= {f":%{name}": percent for name, percent in row.categories.items()}
        score = (shares | {":percent": row.percent}).get(column, score_in(row, column))
        return -1 if score is None else score

    return value


def _mean(scores: list[float | str | None]) -> float | None:
    given = [score for score in scores if isinstance(score, int | float)]
    return round(statistics.fmean(given), 1) if given else None
