"""Editing a rubric, from the page on which it is used."""

from fastapi import APIRouter, Response

from gengrader.core.text import Text
from genserver.core.validation import change_from
from genserver.features.marking import rubrics
from genserver.features.marking.rubrics import ItemChange, NewItem
from genserver.http.pages.auth import Staff
from genserver.http.pages.formats import local_path
from genserver.http.pages.forms import Posted
from genserver.http.pages.rendering import go_to

_CHANGED = Text(
    "The item is changed, in all work that was marked with it.",
    "기준을 고쳤습니다. 이 기준으로 채점한 모든 답안에 반영했습니다.",
)
_DELETED = Text("The item is deleted.", "기준을 삭제했습니다.")

router = APIRouter()


@router.post("/rubrics/{id}/{question}")
def add_items(id: str, question: str, visit: Staff, form: Posted) -> Response:
    if "starter" in form:
        rubrics.start_rubric(visit.database, visit.catalog, visit.person, id, question)
    else:
        new = form.change(NewItem)
        rubrics.add_item(visit.database, visit.catalog, visit.person, id, question, new)
    return go_to(visit.request, local_path(form["back"]))


@router.post("/rubric-items/{id}")
def change_item(id: int, visit: Staff, form: Posted) -> Response:
    edits = form.edits()
    change = change_from(ItemChange, form.edited(ItemChange))
    rubrics.change_item(visit.database, visit.person, id, change, edits, visit.language)
    return go_to(visit.request, local_path(form["back"]), _CHANGED)


@router.post("/rubric-items/{id}/delete")
def delete_item(id: int, visit: Staff, form: Posted) -> Response:
    seen = form.relying_on("text", "points")
    rubrics.delete_item(visit.database, visit.person, id, seen, visit.language)
    return go_to(visit.request, local_path(form["back"]), _DELETED)
