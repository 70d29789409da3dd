from fastapi import APIRouter

from genserver.features.marking import marks, rubrics
from genserver.features.marking.marks import MarkView, NewMark
from genserver.features.marking.rubrics import ItemChange, ItemView, NewItem
from genserver.features.marking.worklist import Task, worklists
from genserver.http.api.auth import Staff
from genserver.http.context import ServerDep

router = APIRouter()


@router.get("/assignments/{id}/marking")
def get_worklists(id: str, server: ServerDep, caller: Staff) -> dict[str, list[Task]]:
    """Staff: for each question, the submissions that are marked or still to mark."""
    return worklists(server.database, server.catalog, id)


@router.get("/assignments/{id}/rubrics/{question}")
def get_rubric(id: str, question: str, server: ServerDep, caller: Staff) -> list[ItemView]:
    """Staff: the question's rubric."""
    return rubrics.get_rubric(server.database, server.catalog, id, question)


@router.post("/assignments/{id}/rubrics/{question}", status_code=201)
def add_item(id: str, question: str, new: NewItem, server: ServerDep, caller: Staff) -> ItemView:
    """Staff: add an item to it."""
    return rubrics.add_item(server.database, server.catalog, caller, id, question, new)


@router.patch("/rubric-items/{id}")
def change_item(id: int, change: ItemChange, server: ServerDep, caller: Staff) -> ItemView:
    """Staff: change an item, and with it all work that was marked with it."""
    return rubrics.change_item(server.database, caller, id, change)


@router.delete("/rubric-items/{id}", status_code=204)
def delete_item(id: int, server: ServerDep, caller: Staff) -> None:
    """Staff: delete an item. Work that was marked with it stays marked."""
    rubrics.delete_item(server.database, caller, id)


@router.get("/submissions/{id}/marks/{question}")
def get_mark(id: int, question: str, server: ServerDep, caller: Staff) -> MarkView:
    """Staff: the mark of that submission's file. `version` is 0 while there is none."""
    return marks.get_mark(server.database, id, question)


@router.put("/submissions/{id}/marks/{question}")
def put_mark(id: int, question: str, new: NewMark, server: ServerDep, caller: Staff) -> MarkView:
    """Staff: mark it. Answers 409 unless `version` is that of the present mark."""
    return marks.save_mark(server.database, caller, id, question, new)
