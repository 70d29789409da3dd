"""Insight, flags and the audit log."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response

from genserver.core.validation import RowId
from genserver.features import audit
from genserver.features.reports.flags import flags_in, in_odds
from genserver.features.reports.insights import STUCK_AFTER, insight
from genserver.features.submissions.summaries import latest_assignment
from genserver.http.pages import charts
from genserver.http.pages.auth import Instructor, Staff
from genserver.http.pages.rendering import page

_ENTRIES_A_PAGE = 100
_MISTAKES_SHOWN = 8

router = APIRouter()


@router.get("/insight")
def show_insight(visit: Staff, assignment: str = "") -> Response:
    working = {id: listing for id, listing in visit.catalog.items() if not listing.fault}
    latest = latest_assignment(visit.database)
    id = assignment or (latest if latest in working else next(iter(working), ""))
    report = insight(visit.database, visit.catalog, id, visit.language)
    asked = [question for question in report.questions if question.share_right is not None]
    mistakes = [(question.id, each) for question in report.questions for each in question.mistakes]
    return page(
        visit.request,
        "insight.html",
        listings=working,
        listing=working[id],
        report=report,
        scores=charts.by_score(report.scores, report.max_score),
        days=charts.by_day(report.submissions_by_day),
        questions=sorted(asked, key=lambda question: question.share_right or 0),
        mistakes=sorted(mistakes, key=lambda pair: -pair[1].students)[:_MISTAKES_SHOWN],
        flags=flags_in(visit.database, visit.catalog, id),
        in_odds=in_odds,
        stuck_after=STUCK_AFTER,
    )


@router.get("/audit")
def audit_log(
    visit: Instructor, person: str = "", assignment: str = "", before: Annotated[RowId, Query()] = 0
) -> Response:
    entries = audit.entries(
        visit.database,
        search=person,
        assignment=assignment,
        before_id=before,
        limit=_ENTRIES_A_PAGE + 1,
    )
    return page(
        visit.request,
        "audit.html",
        entries=entries[:_ENTRIES_A_PAGE],
        has_more=len(entries) > _ENTRIES_A_PAGE,
        options={"person": person, "assignment": assignment},
        listings=visit.catalog,
        moment=datetime.fromisoformat,
    )
