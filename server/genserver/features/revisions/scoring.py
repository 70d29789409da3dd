"""Bringing a grader's checks to a revision's questions and points. It is pure."""

import dataclasses
from collections.abc import Collection, Sequence
from typing import Any

from gengrader.core.text import Text
from genserver.core.points import share
from genserver.features.revisions.outlines import Outline

Check = dict[str, Any]  # As a result stores it.

_VOIDED = Text(
    "The instructor has voided this question, so everyone gets its points.",
    "담당 교수자가 이 문항을 무효로 처리해 모두에게 점수를 줍니다.",
)
_CREDITED = Text(
    "This question was not in your handout when you submitted. It earns the same share of its "
    "points as the rest of your work.",
    "제출할 때 받은 문제에 없던 문항입니다. 나머지 문항의 득점 비율만큼 점수를 줍니다.",
)
_BLANK: Check = {"verdict": "missing", "points": 0, "max_points": 1}
_BLANK |= dict.fromkeys(("mistake", "message", "read_as", "explanation", "file"))


def score_checks(
    graded: Sequence[Check], outline: Outline, seen: Collection[str], *, is_graded: bool
) -> list[Check]:
    """One check for each question of the outline. `seen` are the ids that the student was asked.

    Work in which nothing could be graded gets no credit, since it uses no attempt.
    """
    given = {check["id"]: check for check in graded}
    outline = outline.for_student(given)
    asked = outline.for_places({id: [it["drawn"]] for id, it in given.items() if "drawn" in it})
    checks = {
        id: _rescaled(given.get(id, _BLANK | {"id": id}), question.points)
        for id, question in asked.items()
    }
    if not is_graded:
        return list(checks.values())
    for id, question in asked.items():
        if question.is_voided or checks[id].get("drawn") in outline.voided_in_bank:
            checks[id] = _at_least(checks[id], question.points, "voided", _VOIDED)
    unseen = {id for id in checks if id not in seen or id not in given}
    rest = [check for id, check in checks.items() if id not in unseen]
    rest = rest or [check for check in graded if check["id"] in seen] or list(graded)
    # What is not known yet counts as full, so that it cannot leave the student worse off.
    earned = sum(check["max_points"] if _is_open(check) else check["points"] for check in rest)
    possible = sum(check["max_points"] for check in rest) or 1
    for id in unseen:
        if not _is_open(checks[id]) and checks[id]["verdict"] != "voided":
            credit = -(-checks[id]["max_points"] * earned // possible)
            checks[id] = _at_least(checks[id], credit, "credited", _CREDITED)
    return list(checks.values())


def _rescaled(check: Check, full: int) -> Check:
    if check["max_points"] == full:
        return check
    is_half = check["points"] == check["max_points"] // 2 and check["verdict"] == "partial"
    points = full // 2 if is_half else share(full, check["points"], check["max_points"])
    if sealed := check.get("sealed"):
        check = check | {
            "sealed": sealed | {"points": share(full, sealed["points"], check["max_points"])}
        }
    return check | {"points": points, "max_points": full}


def _is_open(check: Check) -> bool:
    return bool(check["file"] or check.get("sealed"))


def _at_least(check: Check, points: int, verdict: str, why: Text) -> Check:
    if check["points"] and check["points"] >= points:
        return check
    kept = {name: check[name] for name in ("id", "max_points", "read_as", "drawn") if name in check}
    return (
        _BLANK | kept | {"verdict": verdict, "points": points, "message": dataclasses.asdict(why)}
    )
